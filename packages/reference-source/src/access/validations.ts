import { join } from "node:path";
import { RecordStore, unlessDamaged } from "@treelease/system";
import type { RepositoryKey, SourceKey } from "../catalog/key.js";
import { admits } from "../network/guard.js";
import type { Settings } from "../settings.js";
import { withFields } from "../shape.js";

/** A successful check with the remote. */
export interface Validation {
  checkedAtMs: number;
  /** The credential that passed. Undefined for an anonymous check. */
  credential?: string | undefined;
  /** Where the server was, for a process whose network policy differs. */
  address?: string | undefined;
}

/** A source's revision, or the repository as a whole. */
type Subject = SourceKey | RepositoryKey;

const parse = withFields<Validation>({ checkedAtMs: "number" });

/** The validation clock. It is apart from the catalog, because a refusal ends it for every revision at once. */
export class Validations {
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** The last check, however old, if it still speaks for someone who holds these credentials. */
  async read(subject: Subject, credentials: readonly string[]): Promise<Validation | undefined> {
    const validation = await this.last(subject);
    if (!validation || (subject.owner && !credentials.includes(validation.credential ?? ""))) return undefined;
    return (await admits(this.#settings, { origin: subject.origin, address: validation.address }))
      ? validation
      : undefined;
  }

  last(subject: Subject): Promise<Validation | undefined> {
    return unlessDamaged(this.#records(subject).read(nameOf(subject)));
  }

  isCurrent(validation: Validation | undefined): validation is Validation {
    return validation !== undefined && isWithin(this.#settings, validation.checkedAtMs, "validationSeconds");
  }

  write(subject: Subject, validation: Validation): Promise<void> {
    return this.#records(subject).write(nameOf(subject), validation, { durable: false });
  }

  async remove(subject: Subject): Promise<void> {
    await this.#records(subject).remove(nameOf(subject));
  }

  async removeAll(repository: RepositoryKey): Promise<void> {
    const records = this.#records(repository);
    await Promise.all((await records.ids()).map((id) => records.remove(id)));
  }

  #records({ repositoryId }: Subject): RecordStore<Validation> {
    return new RecordStore({ dir: join(this.#settings.dir, "validations", repositoryId), formatVersion: 1, parse });
  }
}

/** Whether a clock still runs. A time in the future has lapsed, so that setting the clock back extends nothing. */
export function isWithin(
  settings: Settings,
  sinceMs: number,
  clock: "validationSeconds" | "refreshCooldownSeconds",
): boolean {
  const ageMs = settings.now() - sinceMs;
  return ageMs >= 0 && ageMs < settings[clock] * 1000;
}

function nameOf(subject: Subject): string {
  return "id" in subject ? subject.id : "repository";
}
