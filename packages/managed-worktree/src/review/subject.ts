import { lstat } from "node:fs/promises";
import type { DamagedRecord } from "@treelease/system";
import type { Work } from "../evidence/work.js";
import { workTreeOf } from "../layout.js";
import { isDue, type WorktreeRecord } from "../record.js";
import type { User } from "../workers.js";
import type { WorktreeSubject } from "./types.js";

/** The kind follows from the evidence, not from whether cleanup has run yet, so reconciling voids no approval. */
export function subjectOf(
  record: WorktreeRecord,
  work: Work,
  [worker]: readonly User[],
  nowMs: number,
): WorktreeSubject {
  const { id, source, commit, expiresAt, releasedAt, retention } = record;
  const hasFailed = retention?.reason === "cleanup_failed";
  const isStale = worker !== undefined || work.state === "clean";
  // One that is not due is here only because its owner has lost access.
  const isRevoked = !isDue(record, nowMs);
  const ending = isRevoked ? "whose owner may no longer read it" : releasedAt ? "released" : "expired";
  const why = [
    `Worktree of ${source.url} at ${commit.slice(0, 12)}, ${ending}.`,
    worker ? `Process ${worker.pid} (${worker.name}) holds it.` : retention?.reason === "in_use" && retention.detail,
    hasFailed && `Its cleanup failed: ${retention.detail}`,
    work.state === "unknown" && `What it holds is unknown: ${work.detail}`,
  ];
  return {
    ...describeWork(id, record.root, work),
    kind: hasFailed ? "cleanup_failed" : isStale ? "stale_worktree" : "retained_work",
    summary: why.filter(Boolean).join(" "),
    since: isRevoked ? record.createdAt : releasedAt && releasedAt < expiresAt ? releasedAt : expiresAt,
    // The expiry too: an approval from before a resume is void after it.
    evidence: `${expiresAt} ${work.state} ${work.fingerprint}`,
    effects: work.state === "clean" ? ["keep", "discard", "retry"] : ["keep", "export", "discard", "retry"],
    owner: record.authority,
  };
}

/** A root on the pool that no usable record describes. Only a person can say what it is worth. */
export async function orphanSubject(id: string, root: string, work: Work): Promise<WorktreeSubject> {
  return {
    ...describeWork(id, root, work),
    kind: "retained_work",
    summary: "A worktree whose record is missing or damaged.",
    since: await changedAt(root),
    evidence: work.fingerprint,
    effects: ["keep", "export", "discard"],
  };
}

export async function damagedSubject({ id, path, error }: DamagedRecord): Promise<WorktreeSubject> {
  return {
    id: `record ${id}`,
    ref: id,
    kind: "damaged_record",
    summary: `${error.message} ${error.hint}`,
    atStake: "unknown",
    bytes: 0,
    since: await changedAt(path),
    evidence: error.message,
    effects: [],
  };
}

function describeWork(id: string, root: string, { state, detail, bytes, allocatedBytes, paths }: Work) {
  const atStake = state === "unknown" ? "unknown" : detail;
  return { id, ref: id, dir: workTreeOf(root).dir, atStake, bytes, allocatedBytes, paths };
}

async function changedAt(path: string): Promise<string> {
  return ((await lstat(path).catch(() => undefined))?.ctime ?? new Date(0)).toISOString();
}
