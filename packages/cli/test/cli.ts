import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createRepository } from "@treelease/fixtures";
import { expect, onTestFinished, vi } from "vitest";

export const BIN = fileURLToPath(new URL("../bin/treelease.cjs", import.meta.url));

/** The built command, run as a real process in `cwd`. */
export function commandIn(cwd, baseEnv = {}) {
  function start(args, { env = {}, input = "", cwd: dir = cwd } = {}) {
    const child = spawn(process.execPath, [BIN, ...args], {
      cwd: dir,
      env: { ...process.env, FORCE_COLOR: undefined, NO_COLOR: undefined, ...baseEnv, ...env },
      detached: true,
    });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.on("error", () => {}).end(input);
    const exit = new Promise((resolve) => child.once("exit", (status, signal) => resolve({ status, signal })));
    const streams = [child.stdout, child.stderr].map((stream) => text(stream).catch(() => ""));
    const ended = Promise.all([exit, ...streams]).then(([how, stdout, stderr]) => ({ ...how, stdout, stderr }));
    return { child, exit, ended };
  }
  const run = (...args) => start(args).ended;
  /** What a command that must succeed prints. */
  async function ok(...args) {
    const result = await run(...args);
    expect(result).toMatchObject({ status: 0 });
    return result.stdout;
  }
  const json = async (...args) => JSON.parse(await ok(...withJson(args)));
  /** The JSON of a command that must fail. */
  async function failure(...args) {
    const { status, stdout } = await run(...withJson(args));
    expect(status).toBeGreaterThan(0);
    return JSON.parse(stdout);
  }
  return { start, run, ok, json, failure };
}

function withJson(args) {
  return args.toSpliced(args.includes("--") ? args.indexOf("--") : args.length, 0, "--json");
}

/** A repository, and the command standing in it with XDG folders of its own. */
export async function setUp() {
  const repository = await createRepository();
  const { root, checkout } = repository;
  const env = { XDG_STATE_HOME: join(root, "xdg-state"), XDG_CONFIG_HOME: join(root, "xdg-config") };
  /** Writes an operator's config whose default binding is this repository, and returns the option that names it. */
  async function configure(config, rest = {}) {
    const file = join(root, "config.json");
    const bindings = { default: { resource: { provider: "git", config: { checkout, ...config } } } };
    await writeFile(file, JSON.stringify({ bindings, ...rest }));
    return `--config=${file}`;
  }
  return { ...repository, ...commandIn(checkout, env), env, configure };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 50 });
export const appears = (path) => eventually(() => expect(existsSync(path), path).toBe(true));
export const disappears = (path) => eventually(() => expect(existsSync(path), path).toBe(false));
