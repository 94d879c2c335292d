import type { HostOptions } from "@treelease/host";
import type { ResourceOwner } from "@treelease/resource-contract";
import { pick } from "../pool-plan.js";

export const PHASES = ["acquire", "recycle", "rescue", "removal"] as const;
export type Phase = (typeof PHASES)[number];

export interface Round {
  phase: Phase;
  mode: string;
  /** `furnished` copies a file, and has a setup and a teardown. */
  binding: "default" | "furnished";
  owner: ResourceOwner;
  /** Whether the worker's children die with it, as in a container that is killed, or run on. */
  withChildren: boolean;
  /** A seeded coin. */
  chance(what: string, oneIn: number): boolean;
}

export interface WorkerInput extends Omit<Round, "chance"> {
  options: HostOptions;
  /** It dies this long after its nth write or process since the phase began. */
  step: number;
  delayMs: number;
}

const MODES: Record<Phase, string[]> = {
  acquire: ["fresh", "work", "clone", "fresh", "work", "clone", "shared"],
  recycle: ["fresh", "work"],
  rescue: ["fresh", "work", "clone"],
  removal: ["fresh", "work", "clone"],
};

export function planRound(seed: number, index: number, phase: Phase): Round {
  const chance = (what: string, oneIn: number): boolean => pick([seed, index, what], oneIn) === 0;
  return {
    phase,
    mode: MODES[phase][pick([seed, index, "mode"], MODES[phase].length)] ?? "fresh",
    binding: chance("furnished", 4) ? "furnished" : "default",
    owner: { scopeId: "default", workId: `work-${index}`, executionId: "attempt" },
    withChildren: chance("children", 2),
    chance,
  };
}
