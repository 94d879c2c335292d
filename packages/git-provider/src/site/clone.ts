import { appendFile, cp, lstat, readFile, realpath, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import {
  formatConfig,
  type GitSetting,
  installLfsHooks,
  moveIndex,
  readRemoteUrls,
  resolveConfigPath,
  withoutCredentials,
  writeGitFiles,
} from "@treelease/git";
import { type SandboxNeeds, TreeleaseError } from "@treelease/resource-contract";
import { allFinished, makeDir, pathExists, unlessMissing } from "@treelease/system";
import { type Facts, readText, userGitFile } from "../checkout/facts.js";
import { type Job, markedGit } from "../job.js";
import type { Blueprint } from "./blueprint.js";
import type { Site } from "./site.js";
import { indexOf, type Tree } from "./tree.js";
import { upstreamOf } from "./worktree.js";

/** How commits are made and files are read. Their effective values are copied, as a conditional include would not match the clone. */
const CARRIED =
  /^((user|author|committer)\.(name|email)|user\.signingkey|gpg\.format|(commit|tag)\.gpgsign|core\.(autocrlf|eol|safecrlf|filemode|symlinks)|filter\.lfs\..+)$/;
/** These name programs, keys or servers, and can hold secrets: a sandbox gets none of them. */
const CARRIED_OUTSIDE_SANDBOX = /^(filter\.(?!lfs\.).+|core\.sshcommand|gpg\.(.+\.)?program)$/;

/** Makes a written tree, whose `.git` has its objects, a clone of the real remote. */
export async function attachClone(
  job: Job,
  tree: Tree,
  blueprint: Blueprint,
  branch: string | undefined,
): Promise<void> {
  const { facts, clone, sparse } = blueprint;
  const { commonDir } = job.checkout;
  const gitDir = join(tree.dir, ".git");
  const [initial, remote, exclude, attributes] = await allFinished([
    readFile(join(gitDir, "config"), "utf8"),
    remoteSettings(job, facts),
    concatenate(userGitFile(job, facts.config, "core.excludesfile", "ignore"), join(commonDir, "info", "exclude")),
    readText(join(commonDir, "info", "attributes")),
  ]);
  const settings = [
    // For tags too: only its log tells a tag that was fetched from one that was made here.
    ["core.logAllRefUpdates", "always"] as const,
    ...carriedSettings(job, facts),
    ...(sparse.patterns ? sparse.settings : []),
    ...remote,
  ];
  await allFinished([
    writeGitFiles(gitDir, {
      config: `${withoutKeysOf(initial, settings).replace("bare = true", "bare = false")}${formatConfig(settings)}`,
      // Git keeps up a log that exists, whatever the settings say, and only this one shows the commits that HEAD has left.
      "logs/HEAD": "",
      shallow: clone?.shallow,
      "info/exclude": exclude,
      "info/attributes": attributes,
      "info/sparse-checkout": sparse.patterns,
    }),
    // Bubblewrap cannot protect a path that does not exist.
    makeDir(join(gitDir, "hooks")),
    moveIndex(indexOf(tree), join(gitDir, "index")),
  ]);
  await pointClone(job, tree, blueprint, branch);
  if (!job.sandboxed) await copyTemplateHooks(job, facts, gitDir);
  const keys = join(commonDir, "git-crypt");
  if (!job.sandboxed && (await pathExists(keys))) await cp(keys, join(gitDir, "git-crypt"), { recursive: true });
  if (facts.config.get("filter.lfs.clean") && (await pathExists(join(commonDir, "lfs")))) {
    await installLfsHooks(markedGit(job, tree.site.id, tree.dir));
  }
}

/** Gives a clone that nobody has worked in the checkout's remote-tracking branches and tags, and its own branch. */
export async function pointClone(
  job: Job,
  tree: Tree,
  { commit, clone, facts }: Blueprint,
  branch: string | undefined,
): Promise<void> {
  const gitDir = join(tree.dir, ".git");
  const refs = [
    ...(branch === undefined ? [] : [{ id: commit, name: `refs/heads/${branch}`, target: "" }]),
    ...(clone?.refs ?? []),
  ];
  await writeGitFiles(gitDir, {
    HEAD: branch === undefined ? `${commit}\n` : `ref: refs/heads/${branch}\n`,
    "packed-refs": refs.map(({ id, name, target }) => (target ? "" : `${id} ${name}\n`)).join(""),
    ...Object.fromEntries(refs.filter(({ target }) => target).map(({ name, target }) => [name, `ref: ${target}\n`])),
  });
  // As a first `git push -u` would set it, which a sandbox could not: the branch's own name, never the base.
  if (branch !== undefined && facts.hasRemote)
    await appendFile(join(gitDir, "config"), formatConfig(upstreamOf(branch, job.config.remote)));
}

/** Readies a used clone for another attempt. A `.git` that is no longer a folder is left for the inspector to refuse. */
export async function mendClone({ dir }: Site): Promise<void> {
  const gitDir = join(dir, ".git");
  if (!(await unlessMissing(lstat(gitDir)))?.isDirectory()) return;
  // A clone never has this file. One that an agent wrote would lead every git to another repository's refs and config.
  await rm(join(gitDir, "commondir"), { force: true });
  await Promise.all(["hooks", "info"].map((name) => makeDir(join(gitDir, name))));
}

export function sandboxNeedsOf({ dir }: Site): SandboxNeeds {
  return { writable: [dir], readOnly: ["config", "hooks", "info"].map((name) => join(dir, ".git", name)) };
}

/** A filter that the checkout has and the sandbox lacks would let it commit what the filter encrypts as plain text. */
export function assertFiltersFitSandbox({ checkout }: Job, facts: Facts): void {
  const [driver] = ownFilters(facts);
  if (driver === undefined) return;
  throw new TreeleaseError(
    "resource_unsupported",
    `The checkout ${checkout.dir} has a filter of its own, ${driver}, which a sandboxed clone cannot be given.`,
    {
      hint: "Bind the sandbox to a checkout without the filter, where its files stay as they are stored.",
    },
  );
}

/** `git config` will not set a key that a file has twice. */
function withoutKeysOf(initial: string, settings: readonly GitSetting[]): string {
  const keys = new Set(settings.map(([key]) => key.toLowerCase()));
  return initial.replace(/^\t(\w+) = .*\n/gm, (line, name: string) => (keys.has(`core.${name}`) ? "" : line));
}

function carriedSettings({ sandboxed, checkout }: Job, facts: Facts): GitSetting[] {
  const { config, customFilters } = facts;
  // Git stores a file as it is when its filter is missing or fails, unless the filter is required.
  const required = (driver: string): GitSetting => [`filter.${driver}.required`, "true"];
  const carried = [...new Map(config.matching(CARRIED))];
  if (sandboxed) return [...carried, ...customFilters.map(required)];

  const attributesFile = config.get("core.attributesfile");
  const own = ownFilters(facts);
  return [
    ...carried,
    // A required filter needs a command for each direction.
    ...own.flatMap((driver) => ["clean", "smudge"].map((way): GitSetting => [`filter.${driver}.${way}`, "cat"])),
    ...config.matching(CARRIED_OUTSIDE_SANDBOX),
    ...own.map(required),
    ...(attributesFile ? [["core.attributesFile", resolveConfigPath(attributesFile, checkout.dir)] as const] : []),
  ];
}

/** The filters that the checkout itself defines. Their commands may need files that only it has. */
function ownFilters({ config, customFilters }: Facts): string[] {
  const own = config.entries.filter(({ scope }) => scope === "local" || scope === "worktree");
  return customFilters.filter((driver) => own.some(({ key }) => key.startsWith(`filter.${driver}.`)));
}

/** The hooks that `git clone` would install from the user's template, such as a check for secrets. */
async function copyTemplateHooks({ env, checkout }: Job, { config }: Facts, gitDir: string): Promise<void> {
  const template = env.GIT_TEMPLATE_DIR ?? config.get("init.templatedir");
  if (!template) return;
  const hooks = await unlessMissing(realpath(join(resolveConfigPath(template, checkout.dir), "hooks")));
  if (hooks) await cp(hooks, join(gitDir, "hooks"), { recursive: true });
}

async function remoteSettings(job: Job, { hasRemote, config, isPartial }: Facts): Promise<GitSetting[]> {
  if (!hasRemote) return [];
  const { remote } = job.config;
  const key = (name: string): string => `remote.${remote}.${name}`;
  const { url, pushUrls } =
    config.matching(/^url\./).length > 0
      ? await readRemoteUrls(job.git, remote)
      : {
          url: config.entries.find((entry) => entry.key === key("url"))?.value ?? "",
          pushUrls: config.entries.filter((entry) => entry.key === key("pushurl")).map(({ value }) => value),
        };
  const usable = (address: string): string =>
    /^[^/]*:|^~/.test(address) ? withoutCredentials(address) : resolve(job.checkout.dir, address);
  const promisor: GitSetting[] = [
    [key("promisor"), "true"],
    [key("partialclonefilter"), config.get(key("partialclonefilter")) ?? "blob:none"],
  ];
  const lfsUrl = config.get("lfs.url");
  return [
    [key("url"), usable(url)],
    ...(pushUrls.join() === url ? [] : pushUrls).map((pushUrl): GitSetting => [key("pushurl"), usable(pushUrl)]),
    [key("fetch"), `+refs/heads/*:refs/remotes/${remote}/*`],
    ...(isPartial ? promisor : []),
    ...(lfsUrl === undefined ? [] : [["lfs.url", withoutCredentials(lfsUrl)] as const]),
  ];
}

async function concatenate(...paths: string[]): Promise<string> {
  const texts = await Promise.all(paths.map(readText));
  return texts.map((text) => (text ? `${text.replace(/^\uFEFF/, "")}\n` : "")).join("");
}
