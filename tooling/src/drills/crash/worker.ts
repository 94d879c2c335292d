// Acquires or finishes one owner, and is killed on the way. It watches its own writes and processes to tell which phase
// it is in, and prints each phase as it enters it, with the number of steps since the one that it aims at began.
import { subscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { createHost } from "@treelease/host";
import type { Phase, WorkerInput } from "./plan.js";

const input: WorkerInput = JSON.parse(process.argv[2] ?? "");
const WRITES = ["copyFile", "link", "mkdir", "open", "rename", "rm", "rmdir", "symlink", "unlink", "writeFile"];
const children = new Set<number>();
let [current, steps] = ["", -1];

function enter(phase: Phase | "inspect" | "done"): void {
  if (phase === current) return;
  current = phase;
  if (phase === input.phase) steps = Math.max(steps, 0);
  fs.writeSync(1, `${phase} ${steps}\n`);
}

function die(): void {
  for (const pid of input.withChildren ? children : []) {
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // Each child leads a group of its own. This one ended in this very tick.
    }
  }
  process.kill(process.pid, "SIGKILL");
}

function step(name: string, path: string): void {
  if (input.phase !== "acquire") {
    if (current === "inspect" && path.includes("/locks/rescue-")) enter("rescue");
    if (name === "rename" && /\/workspaces\/[^/]+$/.test(path)) enter("removal");
    // A root is deleted through a descriptor of its folder.
    if (name === "open" && path === `${input.options.pool?.path}/workspaces`) enter("removal");
    if (name === "rename" && path.endsWith("/treelease-index")) enter("recycle");
  }
  if (steps < 0 || steps++ !== input.step) return;
  if (input.delayMs === 0) die();
  else setTimeout(die, input.delayMs);
}

subscribe("treelease:process", (message) => {
  const { program, pid, exited } = message as { program: string; pid: number; exited: Promise<unknown> };
  children.add(pid);
  void exited.then(() => children.delete(pid));
  step("spawn", program);
});
for (const name of WRITES) {
  const original: (...args: unknown[]) => unknown = Reflect.get(fs.promises, name);
  Reflect.set(fs.promises, name, (...args: unknown[]) => {
    step(name, String(args[0]));
    return original(...args);
  });
}
syncBuiltinESMExports();

const host = await createHost(input.options);
const { owner, binding, mode } = input;
if (input.phase === "acquire") {
  enter("acquire");
  await host.bind(owner, { binding })?.acquire({ mode });
} else {
  enter("inspect");
  await host.finish(owner, { execution: "completed", work: "completed" });
}
enter("done");
die();
