import { readFile } from "node:fs/promises";
import { TreeleaseError } from "@treelease/resource-contract";
import { runProcess, unlessMissing } from "@treelease/system";
import { assertBtrfsPlatform } from "../kernel/calls.js";

const SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** Runs one of the system's administration tools, and returns what it printed. */
export async function tool(program: string, args: string[], hint: string): Promise<string> {
  const env = { PATH: [SYSTEM_PATH, process.env.PATH].filter(Boolean).join(":"), LC_ALL: "C" };
  const { exitCode, stdout, stderr } = await runProcess(program, args, { cwd: "/", env, timeoutMs: 300_000 }).catch(
    (error: TreeleaseError) => {
      throw new TreeleaseError(error.code, error.message, { hint, reason: error.reason, cause: error });
    },
  );
  if (exitCode === 0) return stdout.toString().trim();
  throw new TreeleaseError("resource_unavailable", `${program} failed: ${stderr.trim().split("\n")[0]}`, { hint });
}

export function assertRoot(command: string): void {
  assertBtrfsPlatform();
  if (process.geteuid?.() === 0) return;
  throw new TreeleaseError("resource_unsupported", `Only root can ${command} a pool.`, {
    hint: `Run sudo treelease pool ${command === "make" ? "init" : command}.`,
    reason: "needs_root",
  });
}

export function fstabField(text: string): string {
  return text.replace(/[ \t\n\\]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`);
}

export async function isInFstab(mountPoint: string): Promise<boolean> {
  const lines = ((await unlessMissing(readFile("/etc/fstab", "utf8"))) ?? "").split("\n");
  return lines.some((line) => /^\s*[^#\s]\S*\s+(\S+)/.exec(line)?.[1] === fstabField(mountPoint));
}
