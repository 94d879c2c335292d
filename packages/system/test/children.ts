import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** Starts a program in a group of its own and waits for its first line. The group ends with the test. */
export async function start(program, args, options = {}) {
  const child = spawn(program, args, { detached: true, cwd: "/", ...options });
  onTestFinished(() => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  });
  const exited = once(child, "exit");
  const [line] = await once(child.stdout, "data");
  return { child, exited, pid: child.pid, line: `${line}`.trim() };
}

export const startShell = (script, options = {}) => start("sh", ["-c", script], options);

/** Node's arguments for a script that has the built package as `system`. */
export const nodeArgs = (script) => [
  "--input-type=module",
  "-e",
  `import * as system from ${JSON.stringify(join(import.meta.dirname, "../dist/index.js"))}; ${script}`,
];
