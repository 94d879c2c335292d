import { isAbsolute } from "node:path";
import type { Authority, SourceRef } from "@treelease/reference-source";
import { isProcessIdentity, type ProcessIdentity } from "@treelease/system";
import type { RetentionReason } from "./api.js";
import type { Work } from "./evidence/work.js";

export interface WorktreeRecord {
  id: string;
  /** `creating` proves that it was never handed out. */
  phase: "creating" | "ready";
  authority: Authority;
  source: SourceRef;
  commit: string;
  /** Its subvolume. */
  root: string;
  packageDirectory?: string | undefined;
  limitBytes: number;
  createdAt: string;
  expiresAt: string;
  releasedAt?: string | undefined;
  workers: ProcessIdentity[];
  /** Why the last cleanup left it. */
  retention?: Retention | undefined;
  /** A person chose to keep it, so no automatic cleanup takes it. */
  isKept?: boolean | undefined;
  /** What it last held. This counts only while the subvolume still has the same stamp. */
  seen?: Work | undefined;
}

export interface Retention {
  reason: RetentionReason;
  detail: string;
}

export function isDue({ phase, releasedAt, expiresAt }: WorktreeRecord, nowMs: number): boolean {
  return phase === "ready" && (releasedAt !== undefined || nowMs >= Date.parse(expiresAt));
}

export function parseRecord(value: unknown, id: string): WorktreeRecord {
  const record = value as WorktreeRecord;
  const { authority, source, root, workers } = record;
  const texts = [authority?.tenant, authority?.principal, source?.id, source?.url, record.commit, root];
  const isWhole =
    texts.every((text) => typeof text === "string") &&
    ["creating", "ready"].includes(record.phase) &&
    !Number.isNaN(Date.parse(record.expiresAt)) &&
    Array.isArray(workers) &&
    workers.every(isProcessIdentity);
  if (!isWhole) throw new Error("it lacks a field of a worktree.");
  if (record.id !== id || !isAbsolute(root) || !root.endsWith(`/${id}`)) throw new Error("it is another worktree's.");
  return record;
}
