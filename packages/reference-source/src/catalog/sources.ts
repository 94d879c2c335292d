import { join } from "node:path";
import { RecordStore, unlessDamaged } from "@treelease/system";
import type { SourceResult } from "../api.js";
import { withFields } from "../shape.js";
import type { SourceKey } from "./key.js";

export interface SourceRecord extends SourceKey {
  /** Where on the pool its generations are. */
  folder: string;
  commit: string;
  bytes: number;
  refreshedAtMs: number;
  /** Changes with each refresh that ends, which tells a process that waited for it to take its outcome. */
  attempt: string;
  /** Why that refresh failed. */
  error?: SourceResult["refreshError"];
}

/** What is cached. A record is written under its source's lock, and never flushed: the published root can rebuild it. */
export class SourceCatalog {
  readonly #records: RecordStore<SourceRecord>;

  constructor(dir: string) {
    const parse = withFields<SourceRecord>({
      ...{ id: "string", repositoryId: "string", url: "string", remote: "string", origin: "string", rev: "string" },
      ...{ folder: "string", commit: "string", bytes: "number", refreshedAtMs: "number", attempt: "string" },
    } as const);
    this.#records = new RecordStore({ dir: join(dir, "sources"), formatVersion: 1, parse });
  }

  read(id: string): Promise<SourceRecord | undefined> {
    return unlessDamaged(this.#records.read(id));
  }

  async write(record: SourceRecord): Promise<SourceRecord> {
    await this.#records.write(record.id, record, { durable: false });
    return record;
  }

  async remove(id: string): Promise<void> {
    await this.#records.remove(id, { durable: false });
  }

  async list(): Promise<SourceRecord[]> {
    return [...(await this.#records.list({ cached: true })).records.values()];
  }
}
