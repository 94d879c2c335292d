import { join } from "node:path";
import { type ListedRef, listRefs } from "@treelease/git";
import { allFinished, digestOf } from "@treelease/system";
import { type Facts, readText } from "../checkout/facts.js";
import type { Job } from "../job.js";
import type { Site } from "./site.js";
import { type Sparseness, sparsenessOf } from "./sparse.js";

/** What a tree should hold. */
export interface Blueprint {
  facts: Facts;
  commit: string;
  /** The folders that were asked for, and what they mean to git. */
  folders: readonly string[] | undefined;
  sparse: Sparseness;
  /** Two trees with one key differ only as their commits do. */
  treeKey: string;
  /** For a clone: the checkout's refs that it gets, and its shallow boundary. */
  clone: { refs: ListedRef[]; shallow: string | undefined } | undefined;
}

/** A prepared clone has its config already, and must not commit or push by settings that have changed since. */
const CLONE_SETTING = /^(user|author|committer|gpg|url)\.|^remote\..+url$|\.(gpgsign|sshcommand)$/;

export async function drawBlueprint(
  job: Job,
  facts: Facts,
  { kind, commit, folders }: { kind: Site["kind"]; commit: string; folders: readonly string[] | undefined },
): Promise<Blueprint> {
  const sparse = sparsenessOf(facts, folders);
  const isConfiguredAhead = kind === "clone" && job.config.preparesSpares;
  const [refs, shallow] =
    kind === "clone"
      ? await allFinished([
          listRefs(job.git, [`refs/remotes/${job.config.remote}/`, "refs/tags/"]),
          readText(join(job.checkout.commonDir, "shallow")),
        ])
      : [];
  return {
    facts,
    commit,
    folders,
    sparse,
    treeKey: digestOf([facts.treeKey, sparse, shallow, isConfiguredAhead && facts.config.matching(CLONE_SETTING)]),
    clone: refs && { refs, shallow },
  };
}
