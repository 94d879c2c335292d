import { join } from "node:path";
import { messageOf, TreeleaseError, throwIfAborted, toTreeleaseError } from "@treelease/resource-contract";
import { RecordStore, randomId } from "@treelease/system";
import type { ApplyRequest, EffectRecord } from "./api.js";
import { type Decision, saveDecision } from "./decisions.js";
import { chooseExportDir } from "./export-dir.js";
import { mayRead } from "./reviewer.js";
import { assertEvidence, type Scanner, type Sighting, sight } from "./scanner.js";
import { EFFECTS, type Effect, type HeldSubject } from "./source.js";

export interface EffectContext {
  stateDir: string;
  scanner: Scanner;
  decisions: RecordStore<Decision>;
  effects: RecordStore<EffectRecord>;
  now: () => number;
}

export async function applyEffect(context: EffectContext, request: ApplyRequest): Promise<EffectRecord> {
  const { scanner, decisions, effects } = context;
  const { effect, fingerprint, authority, signal } = checkRequest(request);
  const listed = await scanner.find(request.id, { authority, signal });
  const { kind, ref, owner } = listed.subject;
  const at = new Date(context.now()).toISOString();
  const id = `${at.replace(/\D/g, "")}-${String(process.hrtime.bigint()).padStart(20, "0")}-${randomId(6)}`;
  const facts = { id, findingId: listed.id, kind, ref, effect, fingerprint, by: authority, owner, at };
  const record: EffectRecord = { ...facts, outcome: "refused", resolved: false };
  try {
    assertOffered(listed, effect);
    await listed.source.withSubject(listed.subject, { authority, signal }, async (held) => {
      revalidate(listed, held, request);
      if (effect === "export") {
        record.exportedTo = await chooseExportDir(request.to ?? join(context.stateDir, "exports", id), held.subject);
      }
      throwIfAborted(signal);
      // Record first: nothing is discarded without a trace of who approved which evidence.
      await effects.write(id, { ...record, outcome: "started" });
      record.outcome = "failed";
      await (effect === "export" ? held.export?.(record.exportedTo as string) : held[effect]?.());
      if (effect === "keep")
        await saveDecision(decisions, listed.id, { status: "kept", fingerprint, by: authority, at });
    });
  } catch (error) {
    // The caller must hear the cause, even if the disk has no room to record it.
    await effects.write(id, { ...record, detail: messageOf(error) }).catch(() => {});
    throw toTreeleaseError(error);
  }
  const remains = effect === "retry" ? await scanner.rescan(listed, { authority }).catch(() => listed) : undefined;
  const resolved = effect === "discard" || (effect === "retry" && !remains);
  const applied: EffectRecord = { ...record, outcome: "applied", resolved, detail: remains?.subject.summary };
  await effects.write(id, applied);
  return applied;
}

export function openEffects(stateDir: string): RecordStore<EffectRecord> {
  return new RecordStore({ dir: join(stateDir, "review", "effects"), formatVersion: 1, parse: parseEffect });
}

function revalidate(listed: Sighting, held: HeldSubject, { effect, fingerprint, authority }: ApplyRequest): void {
  const current = sight(listed.source, held.subject);
  if (current.id !== listed.id || !mayRead(authority, held.subject.owner)) {
    throw new TreeleaseError("resource_not_found", `What finding ${listed.id} was about is gone.`, {
      hint: "Nothing was done. List the findings again.",
    });
  }
  assertEvidence(current, fingerprint);
  assertOffered(current, effect, held);
  const [user] = held.users ?? [];
  if (effect === "discard" && user) {
    throw new TreeleaseError("resource_unavailable", `Process ${user.pid} (${user.name}) still uses it.`, {
      hint: "Nothing was done. Let that process finish or end it, then try again.",
      reason: "in_use",
    });
  }
}

function assertOffered({ id, subject }: Sighting, effect: Effect, held?: HeldSubject): void {
  if (subject.effects.includes(effect) && (!held || effect === "keep" || held[effect])) return;
  const others = subject.effects.filter((other) => other !== effect);
  throw new TreeleaseError("resource_unsupported", `Finding ${id} does not offer ${effect}. ${subject.summary}`, {
    hint: others.length > 0 ? `Choose one of: ${others.join(", ")}.` : "Mend its cause, or dismiss it.",
  });
}

function checkRequest(request: ApplyRequest): ApplyRequest {
  const { effect, fingerprint, to } = request;
  if (!EFFECTS.includes(effect)) {
    throw new TreeleaseError("resource_invalid", `${JSON.stringify(String(effect).slice(0, 80))} is not an effect.`, {
      hint: `Choose one of: ${EFFECTS.join(", ")}.`,
    });
  }
  if (typeof fingerprint !== "string" || fingerprint === "" || fingerprint.length > 128) {
    throw new TreeleaseError("resource_invalid", "An effect needs the fingerprint of the evidence that it approves.", {
      hint: "Pass the fingerprint that treelease review list shows.",
    });
  }
  if (to !== undefined && effect !== "export") {
    throw new TreeleaseError("resource_invalid", `A destination was given, but ${effect} saves nothing.`, {
      hint: `Nothing was done. Apply export first, then ${effect}.`,
    });
  }
  return request;
}

function parseEffect(value: unknown): EffectRecord {
  const record = value as EffectRecord;
  if (EFFECTS.includes(record.effect) && typeof record.findingId === "string") return record;
  throw new Error("it is not the record of an effect.");
}
