import { join } from "node:path";
import type { Pool } from "@treelease/btrfs-pool";
import { RecordStore, readSmallText, unlessDamaged, unlessMissing } from "@treelease/system";
import { withFields } from "../shape.js";

/**
 * Where a source lies on the pool.
 *
 * Every write of its whole life goes to one writable root, `staging`, and a generation is a sealed snapshot of that.
 * Btrfs charges an extent to the subvolume that wrote it, so this root's limit counts all generations. A generation
 * owns nothing that another shares, so its quota group goes with it: were each generation written in place, its
 * group would outlive it, and only root could remove that.
 */
export interface Layout {
  /** Holds `current`, and replaced generations that a reader still stands in. */
  folder: string;
  current: string;
  staging: string;
}

/** What a root says about itself. Staging has none while it is being changed. */
export interface Manifest {
  commit: string;
  fetchedAtMs: number;
  contentBytes: number;
  /** The links that are plain files in `tree/`. Each path holds its name's bytes as Latin-1. */
  links: string[];
  packBytes: number;
  /** What refreshes have added since the objects were last in one pack. */
  added: { packs: number; bytes: number };
}

export async function poolFolders(pool: Pool): Promise<Record<"sources" | "staging" | "views", string>> {
  const area = await pool.area("reference");
  return { sources: join(area, "sources"), staging: join(area, "staging"), views: join(area, "views") };
}

export async function layoutOf(pool: Pool, id: string): Promise<Layout> {
  const { sources, staging } = await poolFolders(pool);
  return { folder: join(sources, id), current: currentIn(join(sources, id)), staging: join(staging, id) };
}

export function currentIn(folder: string): string {
  return join(folder, "current");
}

export function partsOf(root: string): { treeDir: string; gitDir: string } {
  return { treeDir: join(root, "tree"), gitDir: join(root, "git") };
}

/** The commit that readers see now. Undefined when the source is not there, or its pool is not mounted. */
export async function publishedCommit(folder: string): Promise<string | undefined> {
  return (await unlessMissing(readSmallText(join(partsOf(currentIn(folder)).gitDir, "HEAD"))))?.trim();
}

export function manifestIn(root: string) {
  const parse = withFields<Manifest>({ commit: "string", fetchedAtMs: "number", contentBytes: "number" });
  const records = new RecordStore({ dir: root, formatVersion: 1, parse });
  return {
    read: () => unlessDamaged(records.read("source")),
    write: (manifest: Manifest) => records.write("source", manifest, { durable: false }),
    remove: () => records.remove("source", { durable: false }),
  };
}
