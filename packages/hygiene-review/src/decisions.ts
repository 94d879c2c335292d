import { join } from "node:path";
import { RecordStore, unlessDamaged } from "@treelease/system";
import type { Finding, FindingStatus } from "./api.js";
import type { Sighting } from "./scanner.js";
import type { Reviewer } from "./source.js";

/** What somebody decided about one state of a finding. No cleanup ever reads it. */
export interface Decision {
  status: Exclude<FindingStatus, "open">;
  fingerprint: string;
  by: Reviewer;
  at: string;
  until?: string | undefined;
}

export function openDecisions(stateDir: string): RecordStore<Decision> {
  return new RecordStore({ dir: join(stateDir, "review", "decisions"), formatVersion: 1, parse: parseDecision });
}

export async function saveDecision(store: RecordStore<Decision>, id: string, decision: Decision): Promise<void> {
  // A damaged decision is worth nothing and is replaced. One from a newer release is left alone.
  await unlessDamaged(store.read(id));
  await store.write(id, decision);
}

/** The decision that a list applies. None hides work that could not be looked at just now. */
export function decisionOn(sighting: Sighting, decisions: ReadonlyMap<string, Decision>): Decision | undefined {
  const decision = decisions.get(sighting.id);
  return sighting.subject.asOf !== undefined && decision?.fingerprint === sighting.fingerprint ? undefined : decision;
}

export function toFinding(sighting: Sighting, decision: Decision | undefined, nowMs: number): Finding {
  const { id: _subjectId, evidence: _evidence, ...shown } = sighting.subject;
  const isCurrent = decision?.fingerprint === sighting.fingerprint;
  const holds = isCurrent && (decision.until === undefined || nowMs < Date.parse(decision.until));
  return {
    id: sighting.id,
    fingerprint: sighting.fingerprint,
    source: sighting.source.name,
    ...shown,
    ageSeconds: Math.max(0, Math.floor((nowMs - Date.parse(shown.since)) / 1000)),
    status: holds ? decision.status : "open",
    snoozedUntil: holds ? decision.until : undefined,
    reopened: decision !== undefined && !isCurrent,
  };
}

function parseDecision(value: unknown): Decision {
  const decision = value as Decision;
  if (["dismissed", "snoozed", "kept"].includes(decision.status) && typeof decision.fingerprint === "string") {
    return decision;
  }
  throw new Error("it is not a decision.");
}
