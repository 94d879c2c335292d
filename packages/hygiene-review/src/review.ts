import { resolve } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { mapConcurrently } from "@treelease/system";
import type { DismissRequest, Finding, HygieneReview, HygieneReviewOptions } from "./api.js";
import { type Decision, decisionOn, openDecisions, saveDecision, toFinding } from "./decisions.js";
import { applyEffect, openEffects } from "./effects.js";
import { checkReviewer, mayRead } from "./reviewer.js";
import { assertEvidence, lookAgain, Scanner } from "./scanner.js";

const DAY_SECONDS = 24 * 60 * 60;
const MAX_SNOOZE_SECONDS = 366 * DAY_SECONDS;
/** With more findings than this that need a fresh look, a list gives one only to those that have a decision. */
const MAX_LOOKS = 50;

/** Findings are never stored: each list asks the sources. Only decisions and effects are. */
export function createHygieneReview(options: HygieneReviewOptions): HygieneReview {
  const { sources, now = Date.now } = options;
  const stateDir = resolve(options.stateDir);
  const scanner = new Scanner(sources, now);
  const decisions = openDecisions(stateDir);
  const effects = openEffects(stateDir);

  async function decide(request: DismissRequest, choice: Pick<Decision, "status" | "until">): Promise<Finding> {
    const by = checkReviewer(request?.authority);
    const scope = { authority: by, signal: request.signal };
    // Without a fingerprint it is about what was last shown, so that it never hides work which nobody has seen.
    let sighting = await scanner.find(request.id, scope);
    if (request.fingerprint !== undefined) {
      sighting = await lookAgain(sighting, scope);
      assertEvidence(sighting, request.fingerprint);
    }
    const decision = { ...choice, fingerprint: sighting.fingerprint, by, at: new Date(now()).toISOString() };
    await saveDecision(decisions, sighting.id, decision);
    return toFinding(sighting, decision, now());
  }

  return {
    async list(request) {
      const authority = checkReviewer(request?.authority);
      // Decisions first: one made during the scan must not look as if its finding had gone.
      const { records } = await decisions.list({ cached: true });
      const scope = { authority, signal: request.signal };
      const scanned = await scanner.scan(scope);
      const isShort = scanned.filter(({ subject }) => subject.asOf !== undefined).length <= MAX_LOOKS;
      const sightings = await mapConcurrently(scanned, 4, async (sighting) =>
        isShort || records.get(sighting.id)?.fingerprint === sighting.fingerprint
          ? lookAgain(sighting, scope)
          : sighting,
      );
      if (authority === "operator" && sightings.every(({ subject }) => subject.kind !== "scan_failed")) {
        const present = new Set(sightings.map(({ id }) => id));
        for (const id of records.keys()) if (!present.has(id)) await decisions.remove(id, { durable: false });
      }
      const nowMs = now();
      return sightings
        .map((sighting) => toFinding(sighting, decisionOn(sighting, records), nowMs))
        .filter(({ status }) => request.all || status === "open")
        .sort((a, b) => (a.since + a.id < b.since + b.id ? -1 : 1));
    },

    dismiss: (request) => decide(request, { status: "dismissed" }),

    async snooze(request) {
      const seconds = request?.seconds ?? DAY_SECONDS;
      if (typeof seconds !== "number" || !(seconds > 0 && seconds <= MAX_SNOOZE_SECONDS)) {
        throw new TreeleaseError("resource_invalid", `A finding cannot be snoozed for ${seconds} seconds.`, {
          hint: `Give a time above zero and up to a year (${MAX_SNOOZE_SECONDS} seconds), or dismiss it.`,
        });
      }
      return decide(request, { status: "snoozed", until: new Date(now() + seconds * 1000).toISOString() });
    },

    async apply(request) {
      const authority = checkReviewer(request?.authority);
      return applyEffect({ stateDir, scanner, decisions, effects, now }, { ...request, authority });
    },

    async history(request) {
      const authority = checkReviewer(request?.authority);
      return [...(await effects.list()).records.values()].filter(({ owner }) => mayRead(authority, owner));
    },
  };
}
