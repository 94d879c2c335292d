import { mkdir, readdir, readlink, rmdir, symlink, unlink } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { messageOf } from "@treelease/resource-contract";
import { type HeldLock, hasErrno, randomId, tryLock, unlessMissing } from "@treelease/system";
import { ownPath } from "../volume/settings.js";
import type { Volume } from "../volume/volume.js";
import { destroyTree } from "./destroy.js";
import { checkPlace } from "./paths.js";

const HIDDEN_PREFIX = ".pool-";

/**
 * A locked folder in which one root is made or deleted. Whatever a job holds when its lock is free is rubbish.
 * Each has a folder of its own because snapshots into one folder wait for each other's commits.
 */
export class Job {
  readonly #volume: Volume;
  readonly #dir: string;
  readonly #lock: HeldLock;

  private constructor(volume: Volume, dir: string, lock: HeldLock) {
    this.#volume = volume;
    this.#dir = dir;
    this.#lock = lock;
  }

  /** Undefined while a living process has a job of that name. What a dead one left is cleared away first. */
  static async tryBegin(volume: Volume, name: string): Promise<Job | undefined> {
    const dir = ownPath(volume.path, "jobs", name);
    const lock = await tryLock(`${dir}.lock`);
    if (!lock) return undefined;
    const job = new Job(volume, dir, lock);
    try {
      await mkdir(dir, 0o700).catch((error) => (hasErrno(error, "EEXIST") ? job.#clear() : Promise.reject(error)));
      return job;
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  static async begin(volume: Volume): Promise<Job> {
    return (await Job.tryBegin(volume, randomId())) ?? Job.begin(volume);
  }

  /** A place for a writable root. */
  get inside(): string {
    return join(this.#dir, "root");
  }

  /** A hidden place in the same folder as `path`, which a sealed root cannot leave. */
  async beside(path: string): Promise<string> {
    const hidden = join(dirname(path), HIDDEN_PREFIX + randomId());
    await symlink(relative(this.#volume.path, hidden), join(this.#dir, "beside"));
    return hidden;
  }

  async end(): Promise<void> {
    try {
      await rmdir(this.#dir).catch(() => this.#clear().then(() => rmdir(this.#dir)));
    } finally {
      await this.#lock.release();
    }
  }

  async #clear(): Promise<void> {
    await destroyTree(this.#volume, this.inside);
    const link = join(this.#dir, "beside");
    const target = await unlessMissing(readlink(link));
    if (target === undefined) return;
    const hidden = join(this.#volume.path, target);
    await checkPlace(this.#volume.path, hidden);
    if (basename(hidden).startsWith(HIDDEN_PREFIX)) await destroyTree(this.#volume, hidden);
    await unlink(link);
  }
}

/** Clears away the jobs of killed processes. */
export async function finishDeadJobs(volume: Volume): Promise<{ operations: number; failures: string[] }> {
  const names = new Set((await readdir(ownPath(volume.path, "jobs"))).map((name) => basename(name, ".lock")));
  const result = { operations: 0, failures: [] as string[] };
  for (const name of names) {
    try {
      const job = await Job.tryBegin(volume, name);
      await job?.end();
      if (job) result.operations++;
    } catch (error) {
      result.failures.push(messageOf(error));
    }
  }
  return result;
}
