import { join } from "node:path";
import { digestOf, RecordStore, unlessDamaged } from "@treelease/system";
import type { Authority } from "../api.js";
import { withFields } from "../shape.js";

export interface Viewer extends Authority {
  openedAtMs: number;
}

/** The authorities that have opened a view lately. Only for these is one kept up. */
export class Viewers {
  readonly #records: RecordStore<Viewer>;

  constructor(dir: string) {
    const parse = withFields<Viewer>({ tenant: "string", principal: "string", openedAtMs: "number" });
    this.#records = new RecordStore({ dir: join(dir, "viewers"), formatVersion: 1, parse });
  }

  read(name: string): Promise<Viewer | undefined> {
    return unlessDamaged(this.#records.read(name));
  }

  write(viewer: Viewer): Promise<void> {
    return this.#records.write(viewNameOf(viewer), viewer, { durable: false });
  }

  async remove(name: string): Promise<void> {
    await this.#records.remove(name, { durable: false });
  }
}

/** Names an authority's view: its record, its folder and its lease. */
export function viewNameOf({ tenant, principal }: Authority): string {
  return `view-${digestOf([tenant, principal])}`;
}
