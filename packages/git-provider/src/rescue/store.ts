import { join } from "node:path";
import { parseSavedWork, type SavedWork } from "@treelease/git";
import type { ResourceOwner } from "@treelease/resource-contract";
import { RecordStore } from "@treelease/system";
import type { RescueInfo } from "../api.js";
import type { Mode } from "../config/modes.js";
import type { Services } from "../services.js";

/** Unsaved work whose workspace is gone. It never expires. */
export interface Rescue {
  ref: string;
  mode: Mode;
  owner: ResourceOwner;
  sandboxed: boolean;
  checkout: string;
  commonDir: string;
  /** Where its workspace started, and what it was to be merged into. */
  start?: string | undefined;
  mergeTarget?: string | undefined;
  createdAt: number;
  detail: string;
  fingerprint: string;
  saved: SavedWork;
}

export function createRescueStore(dir: string): RecordStore<Rescue> {
  return new RecordStore({
    dir,
    formatVersion: 1,
    parse(value) {
      const rescue = value as Rescue;
      const isWhole = [rescue.ref, rescue.checkout, rescue.commonDir, rescue.owner?.workId].every(
        (field) => typeof field === "string",
      );
      if (!isWhole || !Number.isFinite(rescue.createdAt)) throw new Error("a field is missing or of the wrong type.");
      return { ...rescue, saved: parseSavedWork(rescue.saved) };
    },
  });
}

/** Where a rescue's commits and files are. */
export function locationOf(services: Services, id: string, { commonDir }: Pick<Rescue, "commonDir">) {
  return { from: commonDir, refPrefix: refPrefixOfRescue(id), filesDir: join(services.rescues.dir, id) };
}

export function describeRescue(services: Services, id: string, rescue: Rescue): RescueInfo {
  const { ref, mode, owner, checkout, createdAt, detail, fingerprint, saved } = rescue;
  const dir = locationOf(services, id, rescue).filesDir;
  return {
    id,
    ref,
    mode,
    owner,
    checkout,
    branch: saved.branch,
    createdAt: new Date(createdAt).toISOString(),
    detail,
    bytes: saved.bytes,
    fingerprint,
    dir,
  };
}

export function refPrefixOfRescue(id: string): string {
  return `refs/treelease/rescued/${id}/`;
}
