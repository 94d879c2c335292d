// Takes several owners through their rounds at once, and prints each directory that one of them was given.
import assert from "node:assert/strict";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git, sh } from "@treelease/fixtures";
import { createHost, type HostOptions } from "@treelease/host";
import { allFinished, pathExists } from "@treelease/system";
import { pick } from "../pool-plan.js";

export interface WorkerInput {
  options: HostOptions;
  remote: string;
  names: string[];
  rounds: number;
  seed: number;
}

const MODES = ["fresh", "fresh", "fresh", "work", "work", "clone", "shared"];
const { options, remote, names, rounds, seed }: WorkerInput = JSON.parse(process.argv[2] ?? "");
const host = await createHost(options);

async function takeTurn(workId: string): Promise<void> {
  const mode = MODES[pick([seed, workId], MODES.length)];
  const head = await git(remote, "rev-parse", "main");
  const { dir, owner } = await host.acquire({ mode, workId });
  if (mode !== "shared") {
    console.log(dir);
    const claim = join(dir, "node_modules", "owner");
    await mkdir(join(dir, "node_modules"));
    await writeFile(claim, workId, { flag: "wx" });
    const use = mode === "fresh" ? `git merge-base --is-ancestor ${head} HEAD` : "echo $0 > f; git commit -qam Work";
    assert.equal(await sh(dir, `git status --porcelain; ${use}`), "", `${dir} is not as checked out.`);
    assert.equal(await readFile(claim, "utf8"), workId, `${dir} has another owner.`);
  }
  const fates = await host.finish(owner, { execution: "completed", work: "completed" });
  // Another process's background pass may have come first, and then there is no fate left to tell.
  assert.deepEqual(
    fates.filter(({ fate, rescueId }) => rescueId || (fate !== "released" && fate !== "removed")),
    [],
  );
  assert.equal(await pathExists(dir), mode === "shared", `${dir} was not released.`);
}

await allFinished(
  names.map(async (name) => {
    for (let round = 0; round < rounds; round++) await takeTurn(`${name}-${round}`);
  }),
);
await host.close();
