import type { DoctorCheck } from "../api.js";

export type Diagnosis = Omit<DoctorCheck, "name" | "items"> & { items?: string[] };

/** `1 lease`, `2 leases`. */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
