import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { type GitConfig, type GitSetting, readConfig, readSymbolicRef, resolveConfigPath } from "@treelease/git";
import { allFinished, digestOf } from "@treelease/system";
import { type Job, withSignal } from "../job.js";

/** How the checkout is set up right now. */
export interface Facts {
  config: GitConfig;
  hasRemote: boolean;
  /** The branch that `refs/remotes/<remote>/HEAD` names. */
  defaultBranch: string | undefined;
  isPartial: boolean;
  /** The settings that decide which bytes a checkout writes. */
  treeSettings: GitSetting[];
  /** Changes with anything, outside the commit, that would make a tree written earlier differ from one written now. */
  treeKey: string;
  /** Filter drivers other than LFS. */
  customFilters: string[];
  /** The checkout's own sparse patterns. */
  sparsePatterns: string | undefined;
}

const TREE_SETTING =
  /^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|ignorestat|precomposeunicode|attributesfile|checkroundtripencoding)|attr\.tree|index\.version|feature\.manyfiles|filter\..+|lfs\.(fetchinclude|fetchexclude))$/;

export function readFacts(job: Job): Promise<Facts> {
  const key = digestOf([job.checkout.dir, job.config.remote, job.env]);
  return job.services.factReads.join(key, undefined, (_, signal) => readFactsNow(withSignal(job, signal)), job.signal);
}

async function readFactsNow(job: Job): Promise<Facts> {
  const {
    checkout,
    git,
    config: { remote },
  } = job;
  const tracking = `refs/remotes/${remote}/`;
  const [config, remoteHead] = await allFinished([readConfig(git), readRemoteHead(job, `${tracking}HEAD`)]);
  const [attributes, globalAttributes, systemAttributes, sparsePatterns, umask] = await Promise.all([
    readText(join(checkout.commonDir, "info", "attributes")),
    readText(userGitFile(job, config, "core.attributesfile", "attributes")),
    readText("/etc/gitattributes"),
    config.isOn("core.sparsecheckout") ? readText(join(checkout.gitDir, "info", "sparse-checkout")) : undefined,
    readUmask(),
  ]);
  const treeSettings = config.matching(TREE_SETTING);
  const drivers = config
    .matching(/^filter\..+\.(clean|smudge|process)$/)
    .map(([key]) => key.slice("filter.".length, key.lastIndexOf(".")));
  return {
    config,
    hasRemote: config.get(`remote.${remote}.url`) !== undefined,
    defaultBranch: remoteHead?.startsWith(tracking) ? remoteHead.slice(tracking.length) : undefined,
    isPartial:
      config.get("extensions.partialclone") !== undefined || config.matching(/^remote\..+\.promisor$/).length > 0,
    treeSettings,
    treeKey: digestOf([
      treeSettings,
      attributes,
      globalAttributes,
      systemAttributes,
      umask,
      job.env.GIT_LFS_SKIP_SMUDGE,
    ]),
    customFilters: [...new Set(drivers)].filter((driver) => driver !== "lfs"),
    sparsePatterns,
  };
}

/** With file refs a symbolic one is never packed, so its file, where there is one, saves a process. */
async function readRemoteHead({ git, checkout }: Job, name: string): Promise<string | undefined> {
  const text = await readText(join(checkout.commonDir, name));
  return /^ref: (\S+)\n$/.exec(text ?? "")?.[1] ?? readSymbolicRef(git, name);
}

/** The user's own attributes or ignore file: the one that a setting names, or else git's default. */
export function userGitFile({ env, checkout }: Job, config: GitConfig, key: string, name: string): string {
  const named = config.get(key);
  if (named !== undefined) return resolveConfigPath(named, checkout.dir);
  return join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), ".config"), "git", name);
}

/** Git passes over a file of its own that it cannot read, and so do we. */
export function readText(path: string): Promise<string | undefined> {
  return readFile(path, "utf8").catch(() => undefined);
}

// `process.umask()` reads the mask by changing it for a moment, which races with files being created on other threads.
async function readUmask(): Promise<string | number> {
  return /^Umask:.*$/m.exec((await readText("/proc/self/status")) ?? "")?.[0] ?? process.umask();
}
