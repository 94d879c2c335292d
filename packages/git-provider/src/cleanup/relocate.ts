import { realpath } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { pathExists, unlessMissing } from "@treelease/system";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { findRoots } from "../site/site.js";

/**
 * Corrects a record whose state directory has been moved. Processes and mounts are found by real path, so through a link
 * at the old place none would be seen; with no link, the workspace would pass for deleted.
 */
export async function followMove(services: Services, held: HeldLease): Promise<void> {
  const { site } = held.lease;
  if (site.kind === "checkout" || site.onPool) return;
  const root = await unlessMissing(realpath(join(services.stateDir, "workspaces")));
  if (root === dirname(site.dir)) return;
  if ((await pathExists(site.dir)) && (await realpath(dirname(site.dir))) !== root) {
    throw new TreeleaseError("resource_unavailable", `${site.dir} is outside this state directory.`, {
      hint: "If this state directory is a copy, use the original, or move the workspace here.",
    });
  }
  if (root === undefined) return;
  const dir = join(root, basename(site.dir));
  if (!(await pathExists(dir))) return;
  const { scratch, mountPoint } = await findRoots(services);
  await held.update({ site: { ...site, dir, scratch: join(scratch, site.id), mountPoint } });
}
