import { digestOf } from "@treelease/system";

/** What a worker says of a root, in the order that it happens. */
export const STEPS = ["refused", "reserved", "writing", "sealed", "ready", "deleting", "deleted"] as const;
export type Step = (typeof STEPS)[number];

export interface WorkerInput {
  path: string;
  stateDir: string;
  /** A sealed root to take snapshots of. */
  source: string;
  name: string;
  seed: number;
}

/** A number below `bound` that depends on nothing but the key. */
export function pick(key: unknown, bound: number): number {
  return Number.parseInt(digestOf(key, 8), 16) % bound;
}

export function payloadOf(name: string): Buffer {
  return Buffer.alloc(2 ** 20, name);
}
