import { join } from "node:path";
import { digestOf, RecordStore } from "@treelease/system";
import type { ConfigFile } from "./file.js";

interface Trust {
  file: string;
  digest: string;
}

/** Trust is in one path with one content, however its line endings or byte order mark were saved. */
export async function isTrusted(stateDir: string, file: ConfigFile): Promise<boolean> {
  const stored = await storeOf(stateDir)
    .read(digestOf(file.path))
    .catch(() => undefined);
  return stored?.digest === digestOf(file.value, 64);
}

export async function recordTrust(stateDir: string, file: ConfigFile): Promise<Trust> {
  const [store, id] = [storeOf(stateDir), digestOf(file.path)];
  const trust = { file: file.path, digest: digestOf(file.value, 64) };
  // Reading first refuses a record that a newer release wrote.
  await store.read(id);
  await store.write(id, trust);
  return trust;
}

function storeOf(stateDir: string): RecordStore<Trust> {
  return new RecordStore({ dir: join(stateDir, "trust"), formatVersion: 1, parse: (value) => value as Trust });
}
