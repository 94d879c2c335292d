import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import { mountOf } from "@treelease/system";
import { CEILING_GROUP } from "../kernel/groups.js";
import type { PoolProblem } from "../types.js";
import type { Volume } from "./volume.js";

/** Why the pool could not limit, or not delete, what it admitted now. Cheap enough for every admission. */
export async function findProblems(volume: Volume): Promise<PoolProblem[]> {
  const problems = await Promise.all([findQuotaProblem(volume), findMountProblem(volume)]);
  return problems.filter((problem) => problem !== undefined);
}

export function refuseIf(problem: PoolProblem | undefined): void {
  if (!problem) return;
  throw new TreeleaseError("resource_unavailable", problem.message, { hint: problem.hint, reason: "pool_unhealthy" });
}

async function findQuotaProblem({ path, sysfs, settings }: Volume): Promise<PoolProblem | undefined> {
  const [mode, limitBytes] = await Promise.all([sysfs.quotaMode(), sysfs.limitBytes(CEILING_GROUP)]);
  if (mode !== "squota") {
    return {
      message: `Simple quotas are switched off on ${path}, so nothing limits what is written.`,
      hint: `Release what the pool holds, then run treelease pool init --mount ${path} as root.`,
    };
  }
  if (limitBytes === settings.ceilingBytes) return undefined;
  return limitProblem(path, "ceiling", limitBytes, settings.ceilingBytes);
}

export function limitProblem(path: string, name: string, foundBytes: number, wantedBytes: number): PoolProblem {
  const found = foundBytes === 0 ? "missing" : formatBytes(foundBytes);
  return {
    message: `The kernel's ${name} on ${path} is ${found}, and should be ${formatBytes(wantedBytes)}.`,
    hint: `Run treelease pool init --mount ${path} as root, which keeps what the pool holds.`,
  };
}

async function findMountProblem(volume: Volume): Promise<PoolProblem | undefined> {
  const { path, settings } = volume;
  const options = (await mountOf(path))?.options ?? [];
  if (options.includes("ro")) {
    return {
      message: `${path} is mounted read-only, as Btrfs does by itself after a failed write.`,
      hint: "See dmesg, make room for the image, then run treelease pool unmount and treelease pool mount as root.",
    };
  }
  if (settings.ownerUid === 0 || options.includes("user_subvol_rm_allowed")) return undefined;
  return {
    message: `${path} is mounted without user_subvol_rm_allowed, so its owner cannot delete roots.`,
    hint: `Run treelease pool init --mount ${path} as root, and put the line that it prints in /etc/fstab.`,
  };
}
