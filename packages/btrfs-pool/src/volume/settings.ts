import { join } from "node:path";
import { RecordStore } from "@treelease/system";

/** What `initPool` decided. It lies on the volume, so that it travels with the quota groups that it describes. */
export interface Settings {
  uuid: string;
  ceilingBytes: number;
  perRootBytes: number;
  headroomBytes: number;
  slotCount: number;
  ownerUid: number;
}

export const SETTINGS_ID = "pool";
export const OWN_FOLDER = ".treelease";

/** The pool's own files. They are outside every limit, so a full pool can still clean up. */
export function ownPath(pool: string, ...names: string[]): string {
  return join(pool, OWN_FOLDER, ...names);
}

export function settingsStore(pool: string): RecordStore<Settings> {
  return new RecordStore({ dir: ownPath(pool), formatVersion: 1, parse: parseSettings });
}

function parseSettings(value: unknown): Settings {
  const settings = value as Settings;
  const { uuid, ceilingBytes, perRootBytes, headroomBytes, slotCount, ownerUid } = settings;
  const numbers = [ceilingBytes, perRootBytes, headroomBytes, slotCount, ownerUid];
  if (typeof uuid === "string" && numbers.every(Number.isSafeInteger)) return settings;
  throw new Error("a setting is missing or of the wrong type.");
}
