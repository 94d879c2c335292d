import { readFile } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { messageOf, TreeleaseError } from "../errors.js";
import { fieldsOf, isListOf, isObject, isString } from "./shapes.js";

/** Spread it into `connectProvider`, with a context. */
export interface DeclaredProvider {
  /** The provider's type, as a binding names it. */
  name: string;
  command: string;
  args: string[];
  cwd: string;
}

/** It becomes the name of the provider's state folder. */
const NAME = /^[a-z][a-z0-9-]{0,63}$/;

/** The providers that an installed package declares. Nothing of the package is run. */
export async function readManifest(packageDir: string): Promise<DeclaredProvider[]> {
  let manifest: unknown;
  try {
    manifest = JSON.parse(new TextDecoder().decode(await readFile(join(packageDir, "package.json"))));
  } catch (error) {
    throw invalid(packageDir, [error instanceof SyntaxError ? "it is not JSON" : messageOf(error)]);
  }
  return parseManifest(manifest, packageDir);
}

/** Checks the `treelease.providers` field of a parsed package.json, and names every fault at once. */
export function parseManifest(manifest: unknown, packageDir: string): DeclaredProvider[] {
  const cwd = resolve(packageDir);
  const { providers } = fieldsOf(fieldsOf(manifest).treelease);
  if (!isObject(providers) || Object.keys(providers).length === 0) {
    throw invalid(cwd, ["treelease.providers must be an object that declares a provider"]);
  }
  const faults: string[] = [];
  const declared = Object.entries(providers).flatMap(([name, entry]) => {
    const at = `treelease.providers[${JSON.stringify(name)}]`;
    const { command, args = [], ...unknown } = fieldsOf(entry);
    const program = isWord(command) ? programOf(command, cwd) : undefined;
    if (!NAME.test(name)) faults.push(`${at} must be named with at most 64 small letters, digits and dashes`);
    if (!program) faults.push(`${at}.command must be a program on PATH, or a relative path inside the package`);
    if (!isListOf(args, isWord)) faults.push(`${at}.args must be a list of strings`);
    for (const field of Object.keys(unknown)) faults.push(`${at} has the unknown field ${JSON.stringify(field)}`);
    return program && isListOf(args, isWord) ? [{ name, command: program, args, cwd }] : [];
  });
  if (faults.length > 0) throw invalid(cwd, faults);
  return declared;
}

function programOf(command: string, packageDir: string): string | undefined {
  if (command === "node") return process.execPath;
  if (!command.includes("/")) return command;
  const path = resolve(packageDir, command);
  return !isAbsolute(command) && path.startsWith(`${packageDir}/`) ? path : undefined;
}

function isWord(value: unknown): value is string {
  return isString(value) && !value.includes("\0");
}

function invalid(packageDir: string, faults: string[]): TreeleaseError {
  const message = `${join(packageDir, "package.json")} is not a provider's manifest: ${faults.join("; ")}.`;
  return new TreeleaseError("resource_invalid", message, {
    hint: 'Declare "treelease": { "providers": { "NAME": { "command": "node", "args": ["./serve.js"] } } }.',
    reason: "manifest",
  });
}
