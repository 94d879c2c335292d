import { realpath } from "node:fs/promises";
import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import type { ManagedWorktree, WorktreeInfo, WorktreeState } from "./api.js";
import { workTreeOf } from "./layout.js";
import { isDue, type WorktreeRecord } from "./record.js";

export function toInfo(record: WorktreeRecord, nowMs: number): WorktreeInfo {
  const { id, commit, authority, createdAt, expiresAt, limitBytes, packageDirectory } = record;
  const { dir } = workTreeOf(record.root);
  return {
    id,
    dir,
    url: record.source.url,
    commit,
    authority: { ...authority },
    state: stateOf(record, nowMs),
    createdAt,
    expiresAt,
    limitBytes,
    ...record.retention,
    ...(packageDirectory !== undefined && { packageDir: join(dir, packageDirectory) }),
  };
}

/** A sandbox mounts these paths from the host's side, so none may be a link that a worker left there. */
export async function handOut(record: WorktreeRecord, nowMs: number): Promise<ManagedWorktree> {
  const { dir, gitDir } = workTreeOf(record.root);
  const [tree, ...guarded] = await Promise.all(
    [dir, ...["config", "hooks", "info"].map((name) => join(gitDir, name))].map(ifReal),
  );
  if (tree === undefined) {
    throw new TreeleaseError("resource_not_found", `The directory of worktree ${record.id} is missing or replaced.`, {
      hint: "Release it, which keeps whatever is left of its work, and create another.",
    });
  }
  return {
    ...toInfo(record, nowMs),
    sandbox: { writable: [dir], readOnly: guarded.filter((path) => path !== undefined) },
    instructions: { renew: commandFor("renew", record), release: commandFor("release", record) },
  };
}

/** With its authority, without which the command would act for the user who runs it, and find nothing. */
function commandFor(verb: string, { id, authority }: WorktreeRecord): string {
  const word = (text: string): string => (/^[\w@.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  return `treelease worktree ${verb} ${id} --tenant=${word(authority.tenant)} --principal=${word(authority.principal)}`;
}

function stateOf(record: WorktreeRecord, nowMs: number): WorktreeState {
  if (!isDue(record, nowMs)) return "active";
  if (record.retention?.reason === "cleanup_failed") return "cleanup_failed";
  return record.retention || record.releasedAt ? "retained" : "expired";
}

async function ifReal(path: string): Promise<string | undefined> {
  return (await realpath(path).catch(() => undefined)) === path ? path : undefined;
}
