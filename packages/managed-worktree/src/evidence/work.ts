import { readdir } from "node:fs/promises";
import { flushVolume, mayHoldSubvolumes, type Pool, readStamp } from "@treelease/btrfs-pool";
import { describeInspection, type Inspection, inspect } from "@treelease/git";
import { digestOf, digestOfTree } from "@treelease/system";
import type { Context } from "../context.js";
import { ROOT_ENTRIES, TREE, workTreeOf } from "../layout.js";

/** What a worktree holds. */
export interface Work {
  state: Inspection["state"];
  /** Such as `3 files, 1 commit`, or why the state is unknown. */
  detail: string;
  /** Changes whenever the work does. */
  fingerprint: string;
  /** Of the unsaved files; when they are unknown, of all that it wrote. */
  bytes: number;
  allocatedBytes: number;
  /** The first unsaved paths. */
  paths: string[];
  /** While the subvolume and the settings give this again, so would the inspector. Absent when that is not sure. */
  stamp?: string | undefined;
}

export interface Target {
  root: string;
  /** Absent when its record is lost. */
  commit?: string | undefined;
  /** An earlier answer, to reuse if nothing has changed. */
  seen?: Work | undefined;
}

export interface Observation {
  work: Work;
  /** Absent when the earlier answer was reused. */
  inspection?: Inspection;
}

const SHOWN_PATHS = 10;
const EMPTY: Inspection = { state: "clean", head: "" };

/** What it holds at this moment. */
export async function observeNow(
  context: Context,
  pool: Pool,
  target: Target,
  signal: AbortSignal | undefined,
): Promise<Observation> {
  await flushVolume(pool.path);
  return observe(context, pool, target, signal);
}

/** What it held when the volume was last flushed, or later. */
export async function observe(
  context: Context,
  pool: Pool,
  target: Target,
  signal: AbortSignal | undefined,
): Promise<Observation> {
  // The stamp first: a write during the inspection must leave the stamp behind, not the answer.
  const stamp = await stampOf(context, target.root);
  if (stamp !== undefined && stamp === target.seen?.stamp) return { work: target.seen };
  const inspection = stamp === undefined ? EMPTY : await inspectRoot(context, target, signal);
  const allocatedBytes = (await pool.inspect(target.root))?.ownBytes ?? 0;
  const isBlind = stamp !== undefined && (await mayHoldSubvolumes(target.root));
  const isUnknown = inspection.state === "unknown";
  const evidence = isUnknown && isBlind ? await digestOfTree(target.root, signal) : stamp;
  const work = summarise(inspection, evidence, allocatedBytes);
  // The cause of an unknown state may lie outside the subvolume, and pass.
  return { work: isUnknown || isBlind ? work : { ...work, stamp }, inspection };
}

/** Whether an earlier answer still stands, as of the last flush. */
export async function isUnchanged(context: Context, { root, seen }: Target): Promise<boolean> {
  return seen?.stamp !== undefined && seen.stamp === (await stampOf(context, root));
}

export function unknownWork(reason: string): Work {
  return summarise({ state: "unknown", reason }, undefined, 0);
}

async function stampOf({ settings }: Context, root: string): Promise<string | undefined> {
  const stamp = await readStamp(root);
  return stamp && stamp + (settings.disposable ? digestOf(settings.disposable) : "");
}

async function inspectRoot({ settings }: Context, { root, commit }: Target, signal?: AbortSignal): Promise<Inspection> {
  if (commit === undefined) return { state: "unknown", reason: "Its record is missing or damaged." };
  const names = await readdir(root);
  // Such as `git worktree add ../other` leaves. It would go with the subvolume, and git does not look there.
  const stray = names.find((name) => !ROOT_ENTRIES.includes(name));
  if (stray !== undefined) return { state: "unknown", reason: `${JSON.stringify(stray)} lies beside the work tree.` };
  if (!names.includes(TREE)) return EMPTY;
  return inspect(workTreeOf(root), { start: commit, disposable: settings.disposable, signal });
}

function summarise(inspection: Inspection, stamp: string | undefined, allocatedBytes: number): Work {
  const { state } = inspection;
  const base = { state, allocatedBytes, paths: [] };
  if (state === "clean") return { ...base, detail: "nothing unsaved", fingerprint: inspection.head, bytes: 0 };
  if (state === "unknown") {
    return { ...base, detail: inspection.reason, fingerprint: stamp ?? inspection.reason, bytes: allocatedBytes };
  }
  const { fingerprint, bytes, paths } = inspection;
  return { ...base, detail: describeInspection(inspection), fingerprint, bytes, paths: paths.slice(0, SHOWN_PATHS) };
}
