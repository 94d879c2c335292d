import { isRecordId } from "@treelease/system";
import type { LeaseListing } from "../api.js";
import type { Services } from "../services.js";
import { describeDamaged, describeLease } from "./info.js";
import type { Lease } from "./lease.js";

/** Every lease, oldest first. `revise` may bring them up to date. */
export async function listLeases(
  services: Services,
  revise?: (leases: Lease[]) => Promise<Lease[]>,
): Promise<LeaseListing> {
  const { records, damaged } = await services.ledger.list();
  const listed = [...records.values()].sort((a, b) => a.createdAt - b.createdAt);
  return { leases: ((await revise?.(listed)) ?? listed).map(describeLease), damaged: damaged.map(describeDamaged) };
}

export async function readLease(services: Services, ref: string): Promise<Lease | undefined> {
  return isRecordId(ref) ? services.ledger.store.read(ref) : undefined;
}
