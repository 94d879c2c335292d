import { join } from "node:path";

/** The lock files, in the order in which they are taken. Eviction goes against it, so it only tries. */
export function lockPaths(dir: string) {
  const at = (name: string): string => join(dir, "locks", `${name}.lock`);
  return {
    /** Shared by the processes that read a source, or that have a view open. */
    readers: (id: string) => at(`readers-${id}`),
    /** Held by the one process that checks, refreshes or removes a source. */
    writer: (id: string) => at(`writer-${id}`),
    /** One of the host's turns to acquire. */
    slot: (index: number) => at(`slot-${index}`),
    /** Shared while a source's root is being snapshotted, exclusive while it is exchanged. */
    root: (id: string) => at(`root-${id}`),
    /** Held while a source is put into views or taken out of them. */
    mirrors: (id: string) => at(`mirrors-${id}`),
    eviction: at("eviction"),
  };
}

export type LockPaths = ReturnType<typeof lockPaths>;
