import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import { flush } from "../kernel/filesystem.js";
import { setSealed } from "../kernel/subvolumes.js";
import type { Volume } from "../volume/volume.js";
import { inspectRoot } from "./inspect.js";

/** Deleting a sealed root means unsealing it, a write that its limit must still allow. */
const UNSEALING_BYTES = 256 * 1024;

export async function sealRoot(volume: Volume, path: string): Promise<void> {
  await flush(volume.path);
  await assertRoomToUnseal(volume, path);
  await setSealed(path, true);
}

export async function assertRoomToUnseal(volume: Volume, path: string): Promise<void> {
  const usage = await inspectRoot(volume, path);
  if (!usage || usage.sealed || usage.chargedBytes + UNSEALING_BYTES <= usage.limitBytes) return;
  throw new TreeleaseError("resource_exhausted", `${path} has reached its limit of ${formatBytes(usage.limitBytes)}.`, {
    hint: "Store less in it, or raise the limit with treelease pool init --per-root.",
    reason: "root_full",
  });
}
