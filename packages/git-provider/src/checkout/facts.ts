import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import {
  type GitConfig,
  type GitSetting,
  readCachedConfig,
  readLooseRef,
  readSymbolicRef,
  resolveConfigPath,
} from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";
import { digestOf, readSmallText } from "@treelease/system";
import { type Job, withSignal } from "../job.js";

/** How the checkout is set up right now. */
export interface Facts {
  config: GitConfig;
  hasRemote: boolean;
  /** The branch that `refs/remotes/<remote>/HEAD` names. */
  defaultBranch: string | undefined;
  isPartial: boolean;
  usesReftable: boolean;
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
  const { checkout, git } = job;
  const { remote } = job.config;
  const tracking = `refs/remotes/${remote}/`;
  const config = await readCachedConfig(git, checkout);
  const usesReftable = refFormatOf(checkout.dir, config) === "reftable";
  const [remoteHead, attributes, globalAttributes, systemAttributes, sparsePatterns] = await Promise.all([
    usesReftable ? readSymbolicRef(git, `${tracking}HEAD`) : readSymbolicFile(job, `${tracking}HEAD`),
    readText(join(checkout.commonDir, "info", "attributes")),
    readText(userGitFile(job, config, "core.attributesfile", "attributes")),
    readText("/etc/gitattributes"),
    config.isOn("core.sparsecheckout") ? readText(join(checkout.gitDir, "info", "sparse-checkout")) : undefined,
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
    usesReftable,
    treeSettings,
    treeKey: digestOf([
      treeSettings,
      attributes,
      globalAttributes,
      systemAttributes,
      readUmask(),
      job.env.GIT_LFS_SKIP_SMUDGE,
    ]),
    customFilters: [...new Set(drivers)].filter((driver) => driver !== "lfs"),
    sparsePatterns,
  };
}

function refFormatOf(dir: string, config: GitConfig): string {
  const format = config.get("extensions.refstorage") ?? "files";
  if (format === "files" || format === "reftable") return format;
  throw new TreeleaseError(
    "resource_unsupported",
    `The checkout ${dir} keeps its refs outside its git directory, or in an unknown format.`,
    {
      hint: "Use a clone whose extensions.refStorage is files or reftable, without a path.",
    },
  );
}

/** Only a ref that is there, and not in the usual form, needs a process. */
async function readSymbolicFile({ git, checkout }: Job, name: string): Promise<string | undefined> {
  const text = await readLooseRef(checkout.commonDir, name).catch(() => "");
  return text === undefined ? undefined : (/^ref: (\S+)\n$/.exec(text)?.[1] ?? readSymbolicRef(git, name));
}

/** The user's own attributes or ignore file: the one that a setting names, or else git's default. */
export function userGitFile({ env, checkout }: Job, config: GitConfig, key: string, name: string): string {
  const named = config.get(key);
  if (named !== undefined) return resolveConfigPath(named, checkout.dir);
  return join(env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), ".config"), "git", name);
}

/** Git passes over a file of its own that it cannot read, and so do we. */
export function readText(path: string): Promise<string | undefined> {
  return readSmallText(path).catch(() => undefined);
}

// `process.umask()` reads the mask by changing it for a moment, which races with files being created on other threads.
function readUmask(): string | number {
  const status = process.platform === "linux" ? readFileSync("/proc/self/status", "latin1") : "";
  return /^Umask:.*$/m.exec(status)?.[0] ?? process.umask();
}
