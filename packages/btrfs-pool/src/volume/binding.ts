import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { makePrivateDir, RecordStore, unlessMissing, withLock } from "@treelease/system";
import { commit } from "../kernel/filesystem.js";
import { ownPath } from "./settings.js";
import type { Volume } from "./volume.js";

const BINDING_ID = "binding";

/**
 * Ties a pool to the first state directory that its owner opens it with. Under two, each would take the other's
 * roots for orphans. Root, looking at another user's pool, binds nothing and is told whose it is.
 */
export async function bindVolume(volume: Volume, stateDir: string): Promise<string | undefined> {
  const store = new RecordStore({ dir: ownPath(volume.path), formatVersion: 1, parse: parseBinding });
  let bound = await store.read(BINDING_ID);
  if (!isOwner(volume)) return bound?.stateDir;
  if (!bound) {
    await makePrivateDir(stateDir);
    const binding = { stateDir: await realpath(stateDir) };
    bound = await withLock(ownPath(volume.path, "binding.lock"), { what: "the pool" }, async () => {
      if (!(await store.read(BINDING_ID))) await store.write(BINDING_ID, binding, { durable: false });
      await commit(volume.path);
      return store.read(BINDING_ID);
    });
  }
  if (bound?.stateDir === ((await unlessMissing(realpath(stateDir))) ?? resolve(stateDir))) return bound.stateDir;
  const message = `The pool at ${volume.path} belongs to the state directory ${bound?.stateDir}, not to ${stateDir}.`;
  throw new TreeleaseError("resource_invalid", message, {
    hint: `Use that state directory, or another pool. If it has moved, delete ${ownPath(volume.path, `${BINDING_ID}.json`)}.`,
    reason: "pool_foreign",
  });
}

export function isOwner({ settings }: Volume): boolean {
  return process.geteuid?.() === settings.ownerUid;
}

/** What root made in another user's pool, that user could never delete. */
export function assertOwner(volume: Volume): void {
  if (isOwner(volume)) return;
  throw new TreeleaseError(
    "resource_unavailable",
    `The pool at ${volume.path} belongs to user ${volume.settings.ownerUid}.`,
    {
      hint: "Run as that user.",
      permanent: true,
      reason: "not_owner",
    },
  );
}

function parseBinding(value: unknown): { stateDir: string } {
  const { stateDir } = value as { stateDir?: unknown };
  if (typeof stateDir !== "string") throw new Error("it names no state directory.");
  return { stateDir };
}
