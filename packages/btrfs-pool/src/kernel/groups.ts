import { hasErrno } from "@treelease/system";
import { call, request, struct } from "./calls.js";

const QUOTA_CTL = request("both", 40, 16);
const QGROUP_ASSIGN = request("write", 41, 24);
const QGROUP_CREATE = request("write", 42, 16);
const QGROUP_LIMIT = request("read", 43, 48);
const ENABLE_SIMPLE_QUOTAS = 4;
const LIMIT_REFERENCED = 1;

/** Each subvolume has a group at level 0, each slot one at level 1, and the ceiling is the one group above the slots. */
export const subvolumeGroup = (id: number): bigint => BigInt(id);
export const slotGroup = (slot: number): bigint => (1n << 48n) | BigInt(slot);
export const CEILING_GROUP = (2n << 48n) | 1n;

// Only root may make these calls. `fd` is any open folder of the volume.

export function enableSimpleQuotas(fd: number): Promise<unknown> {
  return call("ioctl", "enable simple quotas", fd, QUOTA_CTL, struct(16, ENABLE_SIMPLE_QUOTAS));
}

/** Makes a group if it is missing, and sets its limit and its parent. */
export async function defineGroup(fd: number, group: bigint, limitBytes: number, parent?: bigint): Promise<void> {
  await call("ioctl", "make a quota group", fd, QGROUP_CREATE, struct(16, 1, group)).catch(unlessThere);
  await call("ioctl", "limit a quota group", fd, QGROUP_LIMIT, struct(48, group, LIMIT_REFERENCED, limitBytes));
  if (parent === undefined) return;
  await call("ioctl", "nest a quota group", fd, QGROUP_ASSIGN, struct(24, 1, group, parent)).catch(unlessThere);
}

/** False if the kernel keeps it, as it does the group of a subvolume that exists. */
export async function removeGroup(fd: number, group: bigint): Promise<boolean> {
  try {
    await call("ioctl", "remove a quota group", fd, QGROUP_CREATE, struct(16, 0, group));
    return true;
  } catch (error) {
    if (hasErrno(error, "EBUSY", "ENOENT", "EPERM")) return false;
    throw error;
  }
}

function unlessThere(error: unknown): void {
  if (!hasErrno(error, "EEXIST")) throw error;
}
