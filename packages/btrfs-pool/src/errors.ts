import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import type { PoolSpace, Removable } from "./types.js";

const LISTED_REMOVABLES = 10;

/** A refused admission: `resource_exhausted`, with the reason `pool_full`. */
export class PoolFullError extends TreeleaseError {
  /** How much must be freed before the same request fits. */
  readonly missingBytes: number;
  readonly neededBytes: number;
  readonly space: PoolSpace;

  constructor(space: PoolSpace, neededBytes: number, removable: readonly Removable[] = []) {
    const { usedBytes, reservedBytes, ceilingBytes, availableBytes } = space;
    const figures = `${formatBytes(usedBytes)} used and ${formatBytes(reservedBytes)} reserved of ${formatBytes(ceilingBytes)}`;
    const message = `The pool has ${formatBytes(availableBytes)} available (${figures}); this needs ${formatBytes(neededBytes)}.`;
    super("resource_exhausted", message + describeLimit(space) + describeRemovable(removable), {
      hint:
        space.limitedBy === "backing"
          ? "Free some space on the file system that holds the image."
          : "Release what is no longer needed (treelease review list, treelease sweep), or raise the ceiling with treelease pool init --ceiling.",
      reason: "pool_full",
    });
    this.missingBytes = neededBytes - space.balanceBytes;
    this.neededBytes = neededBytes;
    this.space = space;
  }
}

function describeLimit({ limitedBy, backing }: PoolSpace): string {
  if (limitedBy === "volume") return " The volume itself is full.";
  if (limitedBy !== "backing" || !backing) return "";
  return ` The file system that holds ${backing.image} has ${formatBytes(backing.freeBytes)} free, and must keep ${formatBytes(backing.headroomBytes)}.`;
}

function describeRemovable(removable: readonly Removable[]): string {
  if (removable.length === 0) return "";
  const names = removable
    .toSorted((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0))
    .slice(0, LISTED_REMOVABLES)
    .map(({ name, bytes }) => (bytes === undefined ? name : `${name} (${formatBytes(bytes)})`));
  const rest = removable.length - names.length;
  return ` These could go: ${names.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}.`;
}

/** For a feature that needs a pool, when none is configured or none is at the configured path. */
export function noPoolError(path?: string): TreeleaseError {
  const message =
    path === undefined ? "This needs a Btrfs pool, and none is configured." : `There is no pool at ${path}.`;
  return new TreeleaseError("resource_unsupported", message, {
    hint: "Make one, as root, with treelease pool init --image FILE --mount DIR, and set pool.path to DIR.",
    reason: "no_pool",
  });
}

export function unmountedError(path: string): TreeleaseError {
  return new TreeleaseError("resource_unavailable", `The pool at ${path} is not mounted.`, {
    hint: "Run treelease pool mount as root.",
    reason: "pool_unmounted",
  });
}

export function invalid(message: string, hint: string, reason?: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, { hint, reason });
}

export function checkBytes(name: string, bytes: number, least: number): number {
  if (Number.isSafeInteger(bytes) && bytes >= least) return bytes;
  throw invalid(`${name} is ${String(bytes)}.`, `Give a whole number of bytes, ${formatBytes(least)} or more.`);
}
