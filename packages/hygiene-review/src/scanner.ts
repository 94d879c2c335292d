import { TreeleaseError, throwIfAborted, toTreeleaseError } from "@treelease/resource-contract";
import { digestOf } from "@treelease/system";
import { mayRead } from "./reviewer.js";
import type { FindingSource, ScanRequest, SourceRequest, Subject } from "./source.js";

/** A subject with the names that review gives it. */
export interface Sighting {
  id: string;
  fingerprint: string;
  source: FindingSource;
  subject: Subject;
}

const ID_LENGTH = 16;
const MIN_PREFIX_LENGTH = 4;

export class Scanner {
  readonly #sources: readonly FindingSource[];
  readonly #now: () => number;
  /** Where each id was last seen, so that settling findings one by one does not scan them all each time. */
  readonly #lastSeen = new Map<string, Sighting>();

  constructor(sources: readonly FindingSource[], now: () => number) {
    if (new Set(sources.map(({ name }) => name)).size < sources.length) {
      throw new TreeleaseError("resource_invalid", "Two finding sources have the same name.", {
        hint: "Give each source a name of its own.",
      });
    }
    this.#sources = sources;
    this.#now = now;
  }

  /** All that the reviewer may see. A source that fails becomes a finding, and hides no other source. */
  async scan(request: SourceRequest): Promise<Sighting[]> {
    const scans = this.#sources.map((source) =>
      scanSource(source, request).catch((error: unknown) => {
        throwIfAborted(request.signal);
        return [sight(source, this.#failure(source, request, error))];
      }),
    );
    const sightings = (await Promise.all(scans)).flat();
    this.#lastSeen.clear();
    for (const sighting of sightings) this.#lastSeen.set(sighting.id, sighting);
    return sightings;
  }

  /** The finding that an id or a prefix names now. Another's finding is refused as if it did not exist. */
  async find(id: string, request: SourceRequest): Promise<Sighting> {
    const known = this.#lastSeen.get(id);
    const current = known && (await this.rescan(known, request).catch(() => undefined));
    if (current) return current;
    const isPrefix = typeof id === "string" && id.length >= MIN_PREFIX_LENGTH;
    const [match, other] = isPrefix ? (await this.scan(request)).filter((found) => found.id.startsWith(id)) : [];
    if (match && !other) return match;
    const quoted = JSON.stringify(String(id).slice(0, 80));
    const hint = "Use an id as treelease review list --all shows it.";
    throw match
      ? new TreeleaseError("resource_invalid", `Several findings start with ${quoted}.`, { hint })
      : new TreeleaseError("resource_not_found", `There is no finding ${quoted}.`, { hint });
  }

  async rescan({ id, source, subject }: Sighting, request: SourceRequest): Promise<Sighting | undefined> {
    return (await scanSource(source, { ...request, only: subject.id })).find((found) => found.id === id);
  }

  #failure(source: FindingSource, { authority }: SourceRequest, cause: unknown): Subject {
    const error = toTreeleaseError(cause);
    // The message may name another principal's work.
    const why = authority === "operator" ? `${error.message} ${error.hint}` : "The operator's list says why.";
    const owner = authority === "operator" ? undefined : authority;
    return {
      id: JSON.stringify(["scan_failed", owner]),
      ref: source.name,
      kind: "scan_failed",
      summary: `The ${source.name} findings could not be listed. ${why}`,
      atStake: "unknown",
      bytes: 0,
      since: new Date(this.#now()).toISOString(),
      evidence: error.message,
      effects: [],
      owner,
    };
  }
}

/** The finding as of now, where its source gave what it last saw. If looking fails, it keeps its `asOf`. */
export async function lookAgain(sighting: Sighting, request: SourceRequest): Promise<Sighting> {
  const { source, subject } = sighting;
  if (subject.asOf === undefined) return sighting;
  try {
    return await source.withSubject(subject, request, async (held) => sight(source, held.subject));
  } catch {
    throwIfAborted(request.signal);
    return sighting;
  }
}

export function sight(source: FindingSource, subject: Subject): Sighting {
  const id = digestOf([source.name, subject.id], ID_LENGTH);
  return { id, fingerprint: digestOf([id, subject.kind, subject.evidence]), source, subject };
}

export function assertEvidence({ id, fingerprint }: Sighting, approved: string): void {
  if (fingerprint === approved) return;
  throw new TreeleaseError("resource_invalid", `The evidence for finding ${id} is not what that fingerprint names.`, {
    hint: "Nothing was done. Look at it again (treelease review list --all) and pass its current fingerprint.",
    reason: "evidence_changed",
  });
}

async function scanSource(source: FindingSource, request: ScanRequest): Promise<Sighting[]> {
  const subjects = await source.scan(request);
  return subjects.filter(({ owner }) => mayRead(request.authority, owner)).map((subject) => sight(source, subject));
}
