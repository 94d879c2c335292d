import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const COLLECT_EVERY_BYTES = 8 * 2 ** 20;

let receivedBytes = 0;
let collect: NodeJS.GCFunction | undefined;

/**
 * Node allocates a new buffer for each read and for each piece of a body, and V8 lets about 64 MB of dead buffers gather
 * before it looks. Collecting the young generation frees them, in about a millisecond, so a download's memory stays flat.
 */
export function noteReceived(bytes: number): void {
  receivedBytes += bytes;
  if (receivedBytes < COLLECT_EVERY_BYTES) return;
  receivedBytes = 0;
  collect ??= globalThis.gc ?? borrowCollector();
  collect({ type: "minor" });
}

/** The flag only shapes contexts that are made while it is set, so the embedding program's own gets no `gc`. */
function borrowCollector(): NodeJS.GCFunction {
  setFlagsFromString("--expose-gc");
  const found = runInNewContext("globalThis.gc");
  setFlagsFromString("--no-expose-gc");
  return found ?? (() => {});
}
