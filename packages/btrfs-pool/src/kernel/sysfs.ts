import { readdir } from "node:fs/promises";
import { hasErrno, readSmallText, unlessMissing } from "@treelease/system";

/** What the kernel tells any user about a mounted volume. */
export class Sysfs {
  readonly #dir: string;

  constructor(uuid: string) {
    this.#dir = `/sys/fs/btrfs/${uuid}`;
  }

  /** `squota` for simple quotas; undefined when quotas are off. */
  quotaMode(): Promise<string | undefined> {
    return this.#read("qgroups/mode");
  }

  /** Everything allocated as of the last commit, with replication. */
  async allocatedBytes(): Promise<number> {
    return this.#sum(["data", "metadata", "mixed", "system"].map((kind) => `allocation/${kind}/disk_used`));
  }

  /** Written to a group and not yet in `allocatedBytes`. */
  pendingBytes(group: bigint): Promise<number> {
    return this.#sum([`${folderOf(group)}/rsv_data`]);
  }

  /** Whether all that was written to a group has been written back. False too when quotas are off. */
  async isSettled(group: bigint): Promise<boolean> {
    return (await this.#read(`${folderOf(group)}/rsv_data`)) === "0";
  }

  /** Allocated to a group as of the last commit. */
  committedBytes(group: bigint): Promise<number> {
    return this.#sum([`${folderOf(group)}/referenced`]);
  }

  /** Bytes move from pending to committed, so this order may miss some but never counts any twice. */
  async chargedBytes(group: bigint): Promise<number> {
    return (await this.committedBytes(group)) + (await this.pendingBytes(group));
  }

  async isEmpty(group: bigint): Promise<boolean> {
    const held = await this.#read(`${folderOf(group)}/rsv_meta_pertrans`);
    return held === "0" && (await this.committedBytes(group)) === 0;
  }

  /** Zero for a group that is missing or has no limit. */
  limitBytes(group: bigint): Promise<number> {
    return this.#sum([`${folderOf(group)}/max_referenced`]);
  }

  /** The subvolumes that have a group, deleted ones included. */
  async subvolumeIds(): Promise<number[]> {
    const names = (await unlessMissing(readdir(`${this.#dir}/qgroups`))) ?? [];
    return names.filter((name) => name.startsWith("0_")).map((name) => Number(name.slice(2)));
  }

  /** The file behind the volume, if it is on a loop device. */
  async image(): Promise<string | undefined> {
    const [device] = await readdir(`${this.#dir}/devices`);
    return this.#read(`devices/${device}/loop/backing_file`);
  }

  async #sum(files: string[]): Promise<number> {
    const texts = await Promise.all(files.map((file) => this.#read(file)));
    return texts.reduce((total, text) => total + Number(text ?? 0), 0);
  }

  async #read(file: string): Promise<string | undefined> {
    try {
      return (await readSmallText(`${this.#dir}/${file}`)).replace(/\n$/, "");
    } catch (error) {
      // A group that is removed while its file is open answers ENODEV.
      if (hasErrno(error, "ENOENT", "ENODEV")) return undefined;
      throw error;
    }
  }
}

function folderOf(group: bigint): string {
  return `qgroups/${group >> 48n}_${BigInt.asUintN(48, group)}`;
}
