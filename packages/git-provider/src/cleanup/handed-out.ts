import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathExists } from "@treelease/system";
import { revived } from "../ledger/lease.js";
import type { HeldLease } from "../ledger/ledger.js";
import { type Site, workTreeOf } from "../site/site.js";

// A half-made workspace is deleted unseen, so the ledger alone does not get to say that one is half made: a ledger
// that was put back from a backup would say so of a workspace that has been worked in since.

export function markHandedOut(site: Site): Promise<void> {
  return writeFile(markOf(site), "");
}

/** Corrects a record that calls a workspace half made although it bears the mark. */
export async function confirmHandedOut(held: HeldLease): Promise<void> {
  const { handedOut, site } = held.lease;
  if (handedOut || site.kind === "checkout" || !(await pathExists(markOf(site)))) return;
  await held.save(revived({ ...held.lease, handedOut: true }));
}

function markOf(site: Site): string {
  return join(workTreeOf(site).gitDir, "treelease-leased");
}
