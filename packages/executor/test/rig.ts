import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { createFolderProvider, isRunning, tempDir } from "@treelease/fixtures";
import { bindResources } from "@treelease/resource-contract";
import { vi } from "vitest";
import { createExecutor } from "../src/index.js";

export const HOST = join(import.meta.dirname, "host.mjs");
export const owner = { scopeId: "s", workId: "w", executionId: "e" };
export const sh = (script) => ["sh", "-c", script];
export const until = (check) => vi.waitUntil(check, { timeout: 30_000, interval: 20 });
export const untilGone = (pid) => until(async () => !(await isRunning(pid)));
export const logOf = ({ logPath }) => readFile(logPath, "utf8");

export async function createRig() {
  const root = await tempDir();
  const stateDir = join(root, "executor");
  const executor = createExecutor({ stateDir });
  const provider = createFolderProvider({ stateDir: join(root, "provider") });
  const brokerWith = (config = {}) => bindResources(provider, owner, config);
  const read = (name) => readFile(join(root, name), "utf8").catch(() => "");
  return {
    root,
    stateDir,
    executor,
    brokerWith,
    read,
    /** Runs in a workspace, with `$ROOT` for files that the test reads. */
    run: (command, request = {}) =>
      executor.run({ owner, command, broker: brokerWith(), env: { ROOT: root }, ...request }),
    pidIn: async (name) => Number(await until(() => read(name))),
    /** The arguments with which a host in another process runs the same request. */
    hostArgs: (command, request = {}, config = {}) => [
      HOST,
      JSON.stringify({ root, config, request: { owner, command, env: { ROOT: root }, ...request } }),
    ],
    async recordPath() {
      return join(
        stateDir,
        "runs",
        (await readdir(join(stateDir, "runs"))).find((name) => name.endsWith(".json")),
      );
    },
  };
}
