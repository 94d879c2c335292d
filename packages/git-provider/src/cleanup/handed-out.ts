import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathExists } from "@treelease/system";
import { releasePorts } from "../furnish/ports.js";
import { revived } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import type { Services } from "../services.js";
import { type Site, workTreeOf } from "../site/site.js";
import { followMove } from "./relocate.js";

// A half-made workspace is deleted unseen, so the ledger alone does not get to say that one is half made: a ledger
// that was put back from a backup would say so of a workspace that has been worked in since.

export function markHandedOut(site: Site): Promise<void> {
  return writeFile(markOf(site), "");
}

/** Corrects a record that has the wrong path, or calls a workspace half made although it bears the mark. */
export async function correctRecord(services: Services, held: HeldLease): Promise<void> {
  await followMove(services, held);
  const { handedOut, site, policy, data } = held.lease;
  if (handedOut || site.kind === "checkout" || !(await pathExists(markOf(site)))) return;
  // A block of ports that the record does not name would never be given back.
  if (!data.ports) await releasePorts(services, site.id, undefined);
  await held.save(revived({ ...held.lease, handedOut: true, needsTeardown: policy.teardown !== undefined }));
}

function markOf(site: Site): string {
  return join(workTreeOf(site).gitDir, "treelease-leased");
}
