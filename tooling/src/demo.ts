// Usage: pnpm demo [PATH]    runs several jobs at once in workspaces of a repository, by default this one
import { appendFile, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { git, tempDir } from "@treelease/fixtures";
import { createHost, type Host } from "@treelease/host";
import { messageOf, throwIfAborted } from "@treelease/resource-contract";
import { allFinished, removeTree } from "@treelease/system";
import { ROOT } from "./workspace.js";

const NOTES = "treelease-demo-notes.txt";
const JOBS: Record<string, (dir: string) => Promise<string>> = {
  count: async (dir) => `counted ${(await git(dir, "ls-files", "-z")).split("\0").length - 1} files`,
  log: async (dir) => `counted ${await git(dir, "rev-list", "--count", "HEAD")} commits`,
  status: async (dir) => `found ${(await git(dir, "status", "--porcelain")) ? "changes" : "a clean tree"}`,
  careless: async (dir) => {
    await appendFile(join(dir, NOTES), "An hour of thinking.\n");
    return `wrote ${NOTES} and did not commit it`;
  },
};

const interruption = new AbortController();
const { signal } = interruption;
for (const name of ["SIGINT", "SIGTERM"]) process.on(name, () => interruption.abort(name));
process.stdout.on("error", () => interruption.abort("the output was closed"));

// pnpm runs scripts in the root, and says where it was called.
const repository = process.argv[2] ? resolve(process.env.INIT_CWD ?? ".", process.argv[2]) : resolve(ROOT);
const scratch = await tempDir("treelease-demo-");
try {
  await demo();
} catch (error) {
  console.error(`The demo stopped: ${messageOf(error)}`);
  process.exitCode = 1;
} finally {
  await removeTree(scratch, { within: tmpdir() });
}

async function demo(): Promise<void> {
  console.log(`Workspaces of ${repository}, through a throw-away clone, so that nothing in it changes.`);
  const checkout = await cloneWithLocalRemote();
  const config = { checkout, submodules: false, warm: { spares: Object.keys(JOBS).length } };
  const host = await createHost({
    stateDir: join(scratch, "state"),
    bindings: { default: { resource: { provider: "git", config, passEnv: ["GIT_LFS_SKIP_SMUDGE"] } } },
  });
  try {
    heading(`${config.warm.spares} spare workspaces are made ahead of time`);
    console.log(`   ready after ${(await timed(() => host.warm({ signal }))).took}`);

    heading("Jobs run at once, each in its own workspace at the remote's head");
    await allFinished(Object.entries(JOBS).map(([name, job]) => runJob(host, name, job)));

    heading("Nothing was lost: the rescue comes back as a workspace");
    for (const { id } of await host.rescues.list()) {
      const { dir, ref } = await host.rescues.restore(id, { signal });
      console.log(`   ${NOTES}: ${(await readFile(join(dir, NOTES), "utf8")).trim()}`);
      await host.finishLease(ref);
    }
    console.log(`   Leases left: ${(await host.list()).length}`);

    heading("One workspace through its first git status, against plain git");
    await host.warm({ signal });
    await compareWithGit(host, checkout);
  } finally {
    await host.close();
  }
}

/** The clone gets a remote of its own, which is always in reach and whose main branch is the repository's HEAD. */
async function cloneWithLocalRemote(): Promise<string> {
  const [remote, checkout] = [join(scratch, "remote.git"), join(scratch, "checkout")];
  // That remote has no LFS content to give.
  process.env.GIT_LFS_SKIP_SMUDGE = "1";
  const head = await git(repository, "rev-parse", "--verify", "-q", "HEAD").catch(() => {
    throw new Error(`${repository} is not a git repository with a commit. Name one: pnpm demo PATH`);
  });
  const gitDir = await git(repository, "rev-parse", "--path-format=absolute", "--git-common-dir");
  await git(scratch, "clone", "-q", "--bare", "--shared", gitDir, remote);
  await git(remote, "update-ref", "refs/heads/main", head);
  await git(remote, "symbolic-ref", "HEAD", "refs/heads/main");
  await git(scratch, "clone", "-q", "--origin=origin", remote, checkout);
  return checkout;
}

async function runJob(host: Host, name: string, job: (dir: string) => Promise<string>): Promise<void> {
  const { value: workspace, took } = await timed(() => host.acquire({ mode: "fresh", signal }));
  const did = await job(workspace.dir);
  const finish = await timed(() => host.finish(workspace.owner, { execution: "completed", work: "completed" }));
  const fates = finish.value.map(({ fate, rescueId }) => (rescueId ? `rescued, then ${fate}` : fate));
  console.log(`   ${name.padEnd(9)} acquired in ${took}; ${did}; ${fates.join(", ")} in ${finish.took}`);
}

async function compareWithGit(host: Host, checkout: string): Promise<void> {
  const plain = await timed(async () => {
    await git(checkout, "fetch", "-q");
    await git(checkout, "worktree", "add", "-q", "--detach", join(scratch, "plain"), "origin/main");
    await git(join(scratch, "plain"), "status");
  });
  const ours = await timed(async () => git((await host.acquire({ mode: "fresh", signal })).dir, "status"));
  console.log(`   git fetch, git worktree add: ${plain.took}\n   treelease:                   ${ours.took}`);
  console.log("   Git's time grows with the repository. To try a large one: pnpm demo PATH");
}

function heading(text: string): void {
  throwIfAborted(signal);
  console.log(`\n${text}`);
}

async function timed<T>(task: () => Promise<T>): Promise<{ value: T; took: string }> {
  const start = performance.now();
  return { value: await task(), took: `${Math.round(performance.now() - start)} ms` };
}
