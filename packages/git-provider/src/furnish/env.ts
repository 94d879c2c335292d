import { join } from "node:path";
import {
  type Env,
  filterEnv,
  gitSettingsEnv,
  isReservedEnvName,
  isValidEnvName,
  LEASE_ENV,
  mergeEnv,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import type { Lease } from "../ledger/lease.js";
import { parseDotenv } from "./dotenv.js";
import { readUserText } from "./user-text.js";

const NO_SIGNING = gitSettingsEnv([
  ["commit.gpgsign", "false"],
  ["tag.gpgsign", "false"],
]);

/** The config's part of the layer: the checkout's `.env`, then the signing policy. It is read anew each time and never stored. */
export async function readConfiguredEnv(
  checkoutDir: string,
  { dotenv, sign }: { dotenv: boolean; sign: boolean },
): Promise<Env> {
  return mergeEnv(dotenv ? await readDotenv(join(checkoutDir, ".env")) : undefined, sign ? undefined : NO_SIGNING);
}

/** The lease's part of the layer. */
export function leaseEnv({ ref, site, data: { ports } }: Lease): Env {
  return {
    [LEASE_ENV.marker]: site.id,
    [LEASE_ENV.ref]: ref,
    [LEASE_ENV.dir]: site.dir,
    ...(ports && { [LEASE_ENV.port]: String(ports.first), [LEASE_ENV.portCount]: String(ports.count) }),
  };
}

async function readDotenv(path: string): Promise<Env> {
  const text = await readUserText(path);
  const values = text ? await parseDotenv(text) : {};
  return filterEnv(withoutGitRepositoryEnv(values), (name) => isValidEnvName(name) && !isReservedEnvName(name));
}
