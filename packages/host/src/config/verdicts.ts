import { stat } from "node:fs/promises";
import { join } from "node:path";
import { digestOf, RecordStore } from "@treelease/system";
import type { StateDir } from "../state-dir.js";

/**
 * Remembers the config that was last found sound at each path. Checking one loads a schema library and starts
 * installed providers, which takes longer than most commands do.
 */
export class SoundConfigs {
  readonly #store: RecordStore<{ digest: string }> | undefined;

  constructor({ path, exists, refusal }: StateDir) {
    const parse = (value: unknown) => value as { digest: string };
    if (exists && !refusal) this.#store = new RecordStore({ dir: join(path, "checked"), formatVersion: 1, parse });
  }

  /** Runs `check` unless it found nothing the last time that this file had this content. */
  async check<Problem>(
    file: string,
    content: unknown,
    check: () => Promise<Problem[] | undefined>,
  ): Promise<Problem[]> {
    // Another install or build may have other rules.
    const { ino, ctimeMs } = await stat(new URL(import.meta.url));
    const [id, digest] = [digestOf(file), digestOf([content, ino, ctimeMs])];
    if ((await this.#store?.read(id).catch(() => undefined))?.digest === digest) return [];
    const problems = await check();
    if (problems?.length === 0) await this.#store?.write(id, { digest }, { durable: false }).catch(() => {});
    return problems ?? [];
  }
}
