import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { createRepository } from "@treelease/fixtures";
import { onTestFinished } from "vitest";
import { createHost, openHost } from "../src/index.js";

export const DONE = { execution: "completed", work: "completed" } as const;
export const FAILED = { execution: "failed", work: "failed" } as const;
export const DAY_MS = 86_400_000;

export function ownerOf(workId = "w", executionId = "e", scopeId = "s") {
  return { scopeId, workId, executionId };
}

export async function closing(pending) {
  const host = await pending;
  onTestFinished(() => host.close());
  return host;
}

/** A repository, a clock, and hosts on them. A second `start` plays the restart. */
export async function setUp(config = {}, binding = {}) {
  const repo = await createRepository();
  const clock = { aheadMs: 0 };
  const resource = {
    provider: "git",
    ...binding.resource,
    config: { checkout: repo.checkout, warm: { spares: 0 }, ...config },
  };
  const options = { stateDir: repo.stateDir, bindings: { default: { ...binding, resource } }, background: false };
  const start = (more = {}) => closing(createHost({ ...options, now: () => Date.now() + clock.aheadMs, ...more }));
  const open = (more = {}) => closing(openHost({ cwd: repo.checkout, stateDir: repo.stateDir, ...more }));
  return { ...repo, clock, options, start, open };
}

export async function writeJson(path, value) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, typeof value === "string" || Buffer.isBuffer(value) ? value : JSON.stringify(value));
  return path;
}

/** Runs a script against the built package, which it has as `treelease`. `line` gives its next line of output. */
export function startScript(script) {
  const entry = JSON.stringify(new URL("../dist/index.js", import.meta.url).href);
  const source = `import * as treelease from ${entry};\n${script}`;
  const child = spawn(process.execPath, ["--input-type=module"], { stdio: ["pipe", "pipe", "inherit"] });
  child.stdin.end(source);
  const exited = once(child, "exit");
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const kill = async (signal = "SIGKILL") => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(async () => void (await kill()));
  return { exited, kill, line: async () => (await lines.next()).value };
}

/** A provider whose leases are a list, and which reports each one's status as its reason. */
export function listProvider() {
  const owners = [];
  const requests = [];
  const resourceOf = ({ executionId }) => ({
    kind: "list",
    ref: executionId,
    dir: "/",
    env: {},
    data: {},
    summary: "",
  });
  const provider = {
    async acquire(request) {
      requests.push(request);
      owners.push(request.owner);
      return resourceOf(request.owner);
    },
    lookup: async ({ owner }) => resourceOf(owner),
    async reconcile(request) {
      requests.push(request);
      const leases = [];
      for (const owner of owners.filter(
        ({ executionId }) => (request.owner?.executionId ?? executionId) === executionId,
      )) {
        const status = await request.status(owner).catch(() => ({ execution: "threw" }));
        leases.push({ ref: owner.executionId, owner, fate: "live", reason: `${status?.execution}/${status?.work}` });
      }
      return { leases };
    },
  };
  return {
    provider,
    owners,
    requests,
    options: { providers: { list: provider }, bindings: { default: { resource: { provider: "list" } } } },
  };
}
