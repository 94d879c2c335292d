import { basename, dirname } from "node:path";
import { hasErrno, libc } from "@treelease/system";
import { call, numberAt, request, struct, withFolder } from "./calls.js";
import { GET_SUBVOL_INFO, INFO_BYTES } from "./stamps.js";
import { inWave } from "./waves.js";

const SNAP_DESTROY = request("write", 15, 4096);
const SNAP_CREATE_V2 = request("write", 23, 4096);
const SUBVOL_CREATE_V2 = request("write", 24, 4096);
const SUBVOL_SETFLAGS = request("write", 26, 8);
const FLAG_READ_ONLY = 2;
const FLAG_QGROUP_INHERIT = 4;
const AT_FDCWD = -100;
const RENAME_FLAGS = { move: 1, exchange: 2 };

/** The inode number of every subvolume's top folder. */
export const SUBVOLUME_INODE = 256;
export const TOP_LEVEL_ID = 5;

export interface NewSubvolume {
  /** The quota group that it joins. Any user may name one here, and nowhere else. */
  group: bigint;
  source?: string | undefined;
  sealed?: boolean | undefined;
}

/** Makes a subvolume or a snapshot. The kernel locks the parent folder until a snapshot has been committed. */
export function createSubvolume(path: string, { group, source, sealed }: NewSubvolume): Promise<unknown> {
  const inherit = struct(80, 0, 1, 0, 0, 0, 0, 0, 0, 0, group);
  const flags = FLAG_QGROUP_INHERIT | (sealed ? FLAG_READ_ONLY : 0);
  const create = (parent: number, code: number, sourceFd: number): Promise<unknown> => {
    // The group list is passed by address; sharing one buffer with the arguments keeps it alive during the call.
    const args = Buffer.concat([struct(4096, sourceFd, 0, flags, inherit.length), inherit]);
    args.writeBigUInt64LE(libc().koffi.address(args) + 4096n, 32);
    args.write(basename(path), 56);
    return inWave(() => call("ioctl", `create ${path}`, parent, code, args));
  };
  return withFolder(dirname(path), (parent) =>
    source === undefined
      ? create(parent, SUBVOL_CREATE_V2, 0)
      : withFolder(source, (sourceFd) => create(parent, SNAP_CREATE_V2, sourceFd)),
  );
}

/** Unlinks one subvolume in one step. The kernel's cleaner frees its space later. */
export function destroySubvolume(parent: string | Buffer, name: string | Buffer): Promise<unknown> {
  const args = struct(4096);
  Buffer.from(name).copy(args, 8);
  return withFolder(parent, (fd) => inWave(() => call("ioctl", `delete ${parent}/${name}`, fd, SNAP_DESTROY, args)));
}

export function setSealed(path: string | Buffer, sealed: boolean): Promise<unknown> {
  const [what, flags] = [`${sealed ? "seal" : "unseal"} ${path}`, struct(8, sealed ? FLAG_READ_ONLY : 0)];
  return withFolder(path, (fd) => inWave(() => call("ioctl", what, fd, SUBVOL_SETFLAGS, flags)));
}

/** The subvolume that holds a folder. */
export async function subvolumeOf(path: string | Buffer): Promise<{ id: number; sealed: boolean }> {
  const info = struct(INFO_BYTES);
  await withFolder(path, (fd) => call("ioctl", `examine ${path}`, fd, GET_SUBVOL_INFO, info));
  // These are the flags as stored, where read-only is the lowest bit.
  return { id: numberAt(info, 0), sealed: (info.readUInt8(288) & 1) === 1 };
}

/** Renames without ever replacing, or swaps two names in one step. */
export function renameEntry(how: keyof typeof RENAME_FLAGS, from: string, to: string): Promise<unknown> {
  return call("renameat2", `${how} ${from} and ${to}`, AT_FDCWD, from, AT_FDCWD, to, RENAME_FLAGS[how]);
}

export function isOutOfSpace(error: unknown): boolean {
  return hasErrno(error, "EDQUOT", "ENOSPC");
}
