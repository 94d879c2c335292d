import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { git, type RepositoryFixture, sh } from "@treelease/fixtures";
import type { Host } from "@treelease/host";
import type { Resource } from "@treelease/resource-contract";
import { sleep } from "@treelease/system";
import type { Round } from "./plan.js";

/** What was put in a workspace before its worker was killed. */
export interface Planted {
  content: string;
  /** Held by the Work's branch, and by nothing but the workspace. */
  onBranch: string | undefined;
  detached: string | undefined;
}

const COMPLETED = { execution: "completed", work: "completed" } as const;
const LOOSE_FILES = ["f", "notes", "scratch/ignored"];
const RECOVERY_MS = 30_000;

/** Acquires, and checks that the workspace is whole, and holds nothing of anybody else's. */
export async function acquireWhole(host: Host, { owner, binding, mode }: Round): Promise<Resource> {
  const workspace = await host.bind(owner, { binding })?.acquire({ mode });
  assert.ok(workspace);
  const extras = mode === "shared" ? "!! .env" : binding === "furnished" ? "!! .env\n!! scratch/" : "";
  const state = await sh(workspace.dir, "git status --porcelain --ignored; find src -type f | wc -l");
  assert.equal(state.replace(/^ +/m, ""), `${extras}\n100`.trim(), "A half-made workspace was handed out.");
  return workspace;
}

/** A tree that is to be recycled gets only what is no work, or what its branch keeps. */
export async function plant({ dir }: Resource, { phase, mode, owner }: Round): Promise<Planted> {
  const commit = (name: string): string =>
    `echo "$CONTENT" > ${name}; git add ${name}; git commit -qm ${name}; git rev-parse HEAD`;
  const content = `planted by ${owner.workId}`;
  const script = `mkdir -p node_modules/a scratch; touch node_modules/a/b src/1/1.txt
    ${mode === "fresh" ? "echo" : commit("kept")}
    ${phase === "recycle" ? "exit" : `git checkout -q --detach; ${commit("lost")}`}
    echo "$CONTENT" | tee ${LOOSE_FILES.join(" ")} >/dev/null`;
  const [onBranch, detached] = (await sh(dir, script, { CONTENT: content })).split("\n");
  return { content, onBranch: onBranch || undefined, detached };
}

/** What a restarted runtime does: it reconciles, and perhaps makes the attempt again. */
export async function recover(host: Host, round: Round): Promise<void> {
  if (round.phase === "acquire") {
    if (round.chance("reconcile first", 2)) {
      await host.reconcile();
      assert.ok(
        (await host.list()).every(({ state }) => state === "active"),
        "A half-made lease is left.",
      );
    }
    if (round.chance("try again", 2)) {
      const { dir } = await acquireWhole(host, round);
      assert.equal((await acquireWhole(host, round)).dir, dir, "One owner got two workspaces.");
    }
    await host.finish(round.owner, COMPLETED);
  }
  // A child that outlived the worker, such as `find`, keeps the workspace in use until it ends.
  for (const deadline = performance.now() + RECOVERY_MS; ; await sleep(20)) {
    const { leases, failures } = await host.reconcile();
    const left = leases.filter(({ fate }) => fate !== "removed" && fate !== "released");
    if (left.some(({ reason }) => reason === "in_use") && performance.now() < deadline) continue;
    return assert.deepEqual([...left, ...failures], []);
  }
}

/** Checks that all that was planted is in the checkout or in one rescue, and then drops that. */
export async function assertSaved(
  host: Host,
  { checkout }: RepositoryFixture,
  round: Round,
  planted?: Planted,
): Promise<void> {
  const rescues = await host.rescues({ onDamaged: ({ message }) => assert.fail(message) });
  assert.equal(rescues.length, planted?.detached ? 1 : 0, "The rescues are not as planted.");
  const branch = `agent/work-${round.owner.workId}`;
  if (round.chance("gc", 8)) await git(checkout, "gc", "-q", "--prune=now");
  if (planted?.onBranch) assert.equal(await git(checkout, "rev-parse", branch), planted.onBranch);
  for (const { id, dir } of rescues) {
    const restored = round.chance("restore", 8) ? await host.rescues.restore(id) : undefined;
    const head = restored
      ? git(restored.dir, "rev-parse", "HEAD")
      : git(checkout, "rev-parse", `refs/treelease/rescued/${id}/head`);
    assert.equal(await head, planted?.detached, "A commit is lost.");
    for (const file of LOOSE_FILES)
      assert.equal(await readFile(join(restored?.dir ?? join(dir, "files"), file), "utf8"), `${planted?.content}\n`);
    const fates = restored ? await host.finish(restored.owner, COMPLETED) : [];
    for (const dropped of [id, ...fates.flatMap(({ rescueId }) => rescueId ?? [])]) await host.rescues.drop(dropped);
  }
  if (round.mode === "work" || round.mode === "clone") await git(checkout, "update-ref", "-d", `refs/heads/${branch}`);
}
