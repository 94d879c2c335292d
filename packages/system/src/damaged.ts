import { isTreeleaseError } from "@treelease/resource-contract";

/** Reads a record that can be done without: a damaged one is as good as none. A newer one is still refused. */
export async function unlessDamaged<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (isTreeleaseError(error) && error.reason === "record_damaged") return undefined;
    throw error;
  }
}
