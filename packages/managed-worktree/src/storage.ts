import { dirname, join } from "node:path";
import type { Pool } from "@treelease/btrfs-pool";
import { TreeleaseError } from "@treelease/resource-contract";
import type { Context } from "./context.js";
import { AREA } from "./layout.js";

export async function mountedPool(context: Context): Promise<Pool> {
  const pool = await context.pool();
  await pool.assertMounted();
  return pool;
}

/** Only on its own pool, mounted, does a missing root mean that it is gone. */
export function assertOnPool(pool: Pool, root: string): Pool {
  if (dirname(root) === join(pool.path, AREA)) return pool;
  throw new TreeleaseError("resource_unavailable", `${root} is not on the pool at ${pool.path}.`, {
    hint: "Set pool.path back to the pool that holds it.",
  });
}

export async function poolOf(context: Context, root: string): Promise<Pool> {
  return assertOnPool(await mountedPool(context), root);
}
