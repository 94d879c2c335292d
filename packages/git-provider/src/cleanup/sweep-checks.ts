import { lstat } from "node:fs/promises";
import { describeInspection, findUnpushed, type Inspection, type UnpushedOptions, type WorkTree } from "@treelease/git";
import { type KeptItem, messageOf, type SweepItem } from "@treelease/resource-contract";
import { findStrays, findUsers, type ProcessEntry, pathExists, unlessMissing } from "@treelease/system";
import type { Services } from "../services.js";
import { describeUsers } from "./remove.js";

export type Why = Pick<KeptItem, "why" | "detail">;

const IDLE_MS = 86_400_000;

/** One workspace's failure never stops the pass. */
export async function attempt(item: SweepItem, remove: () => Promise<Why | undefined>): Promise<SweepItem | KeptItem> {
  return {
    ...item,
    ...(await remove().catch((error: unknown) => ({ why: "cleanup_failed", detail: messageOf(error) }))),
  };
}

export async function whyInUse(dir: string, marker: string): Promise<Why | undefined> {
  const [users, own] = await Promise.all([findUsers(dir), findStrays({ marker })]);
  return inUse(users) ?? inUse(own);
}

export function inUse(users: readonly ProcessEntry[]): Why | undefined {
  return users.length > 0 ? { why: "in_use", detail: describeUsers(users) } : undefined;
}

export async function whyKept(
  tree: WorkTree,
  inspection: Inspection,
  options: UnpushedOptions,
): Promise<Why | undefined> {
  if (inspection.state === "unknown") return unreadable(inspection.reason);
  if (inspection.state === "unsaved") {
    return {
      why: inspection.onlyCommits ? "unpushed" : "uncommitted",
      detail: `It holds ${describeInspection(inspection)}.`,
    };
  }
  const unpushed = (await pathExists(tree.dir)) ? await findUnpushed(tree, options) : 0;
  return unpushed > 0
    ? { why: "unpushed", detail: `${unpushed} commit(s) on HEAD are on no remote-tracking branch.` }
    : undefined;
}

export function unreadable(detail: string): Why {
  return { why: "unreadable", detail };
}

export async function isIdle(services: Services, dir: string): Promise<boolean> {
  const stats = await unlessMissing(lstat(dir)).catch(() => undefined);
  return stats !== undefined && services.now() - stats.mtimeMs >= IDLE_MS;
}
