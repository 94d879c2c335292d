import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createRepository } from "@treelease/fixtures";
import { conformanceCases } from "@treelease/resource-contract/conformance";
import { connectProvider } from "@treelease/resource-contract/protocol";
import { describe, it } from "vitest";
import { createGitProvider } from "../src/index.js";

const SERVE = `
  import { serveProvider } from "@treelease/resource-contract/protocol";
  import { createGitProvider } from "./dist/index.js";
  await serveProvider(createGitProvider);`;

const outOfProcess = (context) =>
  connectProvider({
    command: process.execPath,
    args: ["--input-type=module", "-e", SERVE],
    cwd: join(import.meta.dirname, ".."),
    env: { GIT_CONFIG_NOSYSTEM: "1" },
    context,
  });

async function prepare() {
  const { checkout } = await createRepository();
  return ({ setup, retainSeconds }) => ({ checkout, setup, retainFailedSeconds: retainSeconds });
}

/** Somebody else's process in the workspace, which is never signalled. */
async function obstruct({ dir }) {
  const visitor = spawn("sleep", ["600"], { cwd: dir });
  await once(visitor, "spawn");
  return () => {
    visitor.kill();
    return once(visitor, "exit");
  };
}

describe.concurrent.each([
  ["fresh", "in process", createGitProvider],
  ["clone", "in process", createGitProvider],
  ["work", "out of process", outOfProcess],
])("%s mode, %s", (mode, _where, open) => {
  const ownedBy = mode === "fresh" ? "execution" : "work";
  const layout = { ledger: "leases", workspaces: "workspaces" };
  for (const { name, run } of conformanceCases({ open, prepare, mode, ownedBy, layout, obstruct })) it(name, run);
});
