import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { createRepository, type Files, git, type RepositoryFixture } from "@treelease/fixtures";
import type { HostOptions } from "@treelease/host";
import { baselineEnv } from "@treelease/resource-contract";
import { removeTree, runProcess, unlessMissing } from "@treelease/system";

export interface DrillOptions {
  rounds: number;
  seed: number;
  log?: ((line: string) => void) | undefined;
}

const WORKER_TIMEOUT_MS = 30 * 60_000;

/** Runs `use` on a repository of a hundred files. After a violation it is left in place, to be looked at. */
export async function withRepository<T>(use: (repo: RepositoryFixture) => Promise<T>, more: Files = {}): Promise<T> {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`src/${n % 10}/${n}.txt`, `${n}\n`]));
  const repo = await createRepository({ files: { ...files, ...more } });
  const result = await use(repo);
  await removeTree(repo.root, { within: dirname(repo.root) });
  return result;
}

/** A binding of the repository that makes spares only when asked, so that a drill knows what is on the disk. */
export function bindingOf({ checkout }: Pick<RepositoryFixture, "checkout">, config: object = {}) {
  return { resource: { provider: "git", config: { checkout, warm: { idleSeconds: 3600 }, ...config } } };
}

export function hostOptionsOf(repo: Pick<RepositoryFixture, "checkout" | "stateDir">): HostOptions {
  return { stateDir: repo.stateDir, background: false, bindings: { default: bindingOf(repo) } };
}

/** Adds a commit to the remote's main branch, in one process. */
export async function moveRemote({ remote }: RepositoryFixture, step: number): Promise<void> {
  const input = `commit refs/heads/main
committer Drill <drill@example.com> ${1_700_000_000 + step} +0000
data 0
from refs/heads/main^0
M 644 inline src/${step % 10}/${step % 100}.txt
data <<END
moved ${step}
END
`;
  const { exitCode, stderr } = await runProcess("git", ["fast-import", "--quiet"], {
    cwd: remote,
    env: baselineEnv(),
    input,
  });
  assert.equal(exitCode, 0, stderr);
}

/** Runs a built worker, and gives what it printed and how it ended. */
export async function runWorker(
  path: string,
  input: unknown,
): Promise<{ lines: string[]; ending: string; stderr: string }> {
  const program = fileURLToPath(new URL(`../../dist/drills/${path}`, import.meta.url));
  const child = spawn(process.execPath, [program, JSON.stringify(input)], {
    stdio: ["ignore", "pipe", "pipe"],
    timeout: WORKER_TIMEOUT_MS,
  });
  const [stdout, stderr, [code, signal]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return { lines: stdout.split("\n").filter(Boolean), ending: String(signal ?? code), stderr };
}

/** Checks that the disk and the repository hold what `liveDirs`, the rescues and the spares account for, and no more. */
export async function assertNothingLeft(
  { stateDir, checkout }: Pick<RepositoryFixture, "checkout" | "stateDir">,
  liveDirs: string[],
  poolPath?: string,
): Promise<void> {
  const state = join(stateDir, "resources", "git");
  const list = async (...path: string[]): Promise<string[]> =>
    ((await unlessMissing(readdir(join(...path)))) ?? []).filter((name) => !name.startsWith(".")).sort();
  const idsIn = (names: string[]): string[] => names.map((name) => /(\w{12})(\.json)?$/.exec(name)?.[1] ?? name).sort();
  const live = idsIn(liveDirs);
  const spares = idsIn(await list(state, "spares"));
  // On a pool, spares and templates stand among the workspaces.
  const dirs = poolPath === undefined ? live : [...live, ...spares].sort();
  assert.deepEqual(idsIn(await list(poolPath ?? state, "workspaces")), dirs, "A directory is left.");
  assert.deepEqual(idsIn(await list(checkout, ".git", "worktrees")), live, "A registration is left.");
  assert.deepEqual(await list(checkout, ".git", "treelease"), [], "Half a registration is left.");
  assert.deepEqual(await list(state, "scratch"), spares, "Scratch is left.");
  assert.deepEqual(await list(state, "placed"), [], "A list of copies is left.");
  assert.deepEqual(await list(state, "rescues"), [], "Part of a rescue is left.");
  assert.equal((await list(state, "leases")).length, live.length, "A lease is left.");
  assert.equal((await list(state, "ports")).length, live.length, "A block of ports is left.");
  assert.equal(await git(checkout, "for-each-ref", "refs/treelease"), "", "A rescue's ref is left.");
  await git(checkout, "fsck", "--no-dangling");
}
