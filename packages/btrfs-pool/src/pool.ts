import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isTreeleaseError, messageOf, toTreeleaseError } from "@treelease/resource-contract";
import { allFinished, hasErrno, isRecordId } from "@treelease/system";
import { checkBytes, invalid, unmountedError } from "./errors.js";
import { commit } from "./kernel/filesystem.js";
import { readSettledStamp } from "./kernel/stamps.js";
import { renameEntry } from "./kernel/subvolumes.js";
import { createRoot, moveRoot } from "./roots/create.js";
import { deleteRoot } from "./roots/delete.js";
import { inspectRoot } from "./roots/inspect.js";
import { finishDeadJobs } from "./roots/jobs.js";
import { checkPlace, checkRoot } from "./roots/paths.js";
import { assertRoomToUnseal, sealRoot } from "./roots/seal.js";
import { forgetDeletedRoots, removeStrandedGroups } from "./roots/slots.js";
import { Admission } from "./space/admission.js";
import { Ledger } from "./space/ledger.js";
import { reclaimSpace } from "./space/reclaim.js";
import type { OpenOptions, Pool, PoolStatus, Reservation, ReservationRequest, Root, SnapshotOptions } from "./types.js";
import { assertOwner, bindVolume } from "./volume/binding.js";
import { findProblems } from "./volume/health.js";
import { findVolume, refreshVolume, type Volume } from "./volume/volume.js";

const MAX_PURPOSE_LENGTH = 200;

/** Opens a mounted pool. The handle outlasts an unmount, and works again when the pool is back. */
export async function openPool({ path, stateDir }: OpenOptions): Promise<Pool> {
  try {
    const volume = await findVolume(path);
    return poolOn(volume, await bindVolume(volume, stateDir), stateDir);
  } catch (error) {
    throw toTreeleaseError(error);
  }
}

function poolOn(volume: Volume, boundStateDir: string | undefined, stateDir: string): Pool {
  const ledger = new Ledger(volume, boundStateDir ?? stateDir);
  const admission = new Admission(volume, ledger);
  const place = (path: string): Promise<void> => checkPlace(volume.path, path);
  const root = (path: string): Promise<void> => checkRoot(volume.path, path);
  const reclaim: Pool["reclaim"] = (options) => reclaimSpace(volume, () => admission.measure(), options);

  async function reading<T>(read: () => Promise<T>): Promise<T> {
    try {
      if (!(await refreshVolume(volume))) throw unmountedError(volume.path);
      return await read();
    } catch (error) {
      throw toTreeleaseError(error);
    }
  }

  function changing<T>(change: () => Promise<T>): Promise<T> {
    return reading(() => {
      assertOwner(volume);
      return change();
    });
  }

  async function make(source: string | undefined, path: string, options: SnapshotOptions): Promise<Root> {
    const { reservation, sealed, limit } = options;
    await allFinished([place(path), source === undefined || root(source)]);
    await admission.admitRoot(reservation, options);
    if (sealed && typeof limit === "object") await assertRoomToUnseal(volume, limit.sharedWith);
    const create = (): Promise<Root> =>
      createRoot(volume, source, path, options, async (id) => {
        if (reservation) await ledger.tie(reservation, { path, id, baselineBytes: 0 });
      });
    return create().catch(async (error) => {
      // A deleted root keeps its slot, and its share of a limit, until the cleaner has been.
      if (!isTreeleaseError(toTreeleaseError(error), "resource_exhausted") || options.waitMs === 0) throw error;
      await reclaim({ timeoutMs: options.waitMs, signal: options.signal });
      return create();
    });
  }

  async function reserve(request: ReservationRequest): Promise<Reservation> {
    const bytes = checkBytes("The reservation", request.bytes, 0);
    if (request.root !== undefined) await root(request.root);
    const usage = request.root === undefined ? undefined : await inspectRoot(volume, request.root);
    const roots = usage ? [{ path: usage.path, id: usage.id, baselineBytes: usage.ownBytes }] : [];
    return admission.reserve(String(request.purpose).slice(0, MAX_PURPOSE_LENGTH), bytes, roots, request);
  }

  async function status(): Promise<PoolStatus> {
    const problems = await findProblems(volume);
    const reservations = await ledger.list().catch((error) => {
      problems.push({ message: messageOf(error), hint: toTreeleaseError(error).hint });
      return [];
    });
    const { uuid, perRootBytes, slotCount } = volume.settings;
    return {
      path: volume.path,
      uuid,
      stateDir: boundStateDir,
      perRootBytes,
      maxRoots: slotCount,
      ...(await admission.measure(reservations)),
      reservations,
      problems,
    };
  }

  return {
    path: volume.path,
    get ceilingBytes() {
      return volume.settings.ceilingBytes;
    },
    get perRootBytes() {
      return volume.settings.perRootBytes;
    },
    isMounted: () => refreshVolume(volume),
    assertMounted: () => reading(async () => {}),
    status: () => reading(status),
    area: (name) =>
      changing(async () => {
        if (!isRecordId(name)) throw invalid(`${JSON.stringify(name)} cannot name an area.`, "Use a plain word.");
        await mkdir(join(volume.path, name), { recursive: true, mode: 0o700 });
        return join(volume.path, name);
      }),
    create: (path, options) => changing(() => make(undefined, path, { ...options, sealed: false })),
    snapshot: (source, path, options = {}) => changing(() => make(source, path, options)),
    seal: (path) => changing(() => root(path).then(() => sealRoot(volume, path))),
    exchange: (first, second) =>
      changing(async () => {
        await allFinished([root(first), root(second)]);
        await renameEntry("exchange", first, second).catch(explainSealedMove);
        await commit(volume.path);
      }),
    rename: (from, to) =>
      changing(async () => {
        await allFinished([root(from), place(to)]);
        if (dirname(from) !== dirname(to)) await mkdir(dirname(to), { recursive: true, mode: 0o700 });
        await moveRoot(from, to).catch(explainSealedMove);
      }),
    delete: (path) => changing(() => place(path).then(() => deleteRoot(volume, path))),
    inspect: (path) => reading(() => place(path).then(() => inspectRoot(volume, path))),
    stampOf: (path) => readSettledStamp(path, volume.sysfs),
    reserve: (request) => changing(() => reserve(request)),
    reclaim: (options) => reading(() => reclaim(options)),
    recover: () =>
      changing(async () => {
        const jobs = await finishDeadJobs(volume);
        const groups = process.geteuid?.() === 0 ? await removeStrandedGroups(volume) : 0;
        await forgetDeletedRoots(volume);
        return { ...jobs, groups, reservations: await ledger.recover() };
      }),
    close: () => ledger.releaseAll(),
  };
}

function explainSealedMove(error: unknown): never {
  if (!hasErrno(error, "EROFS")) throw error;
  throw invalid("A sealed root cannot leave its folder.", "Make it in the folder where it will be published.");
}
