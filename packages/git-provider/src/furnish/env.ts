import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import {
  type Env,
  filterEnv,
  gitSettingsEnv,
  isReservedEnvName,
  isValidEnvName,
  LEASE_ENV,
  mergeEnv,
  TreeleaseError,
  withoutGitRepositoryEnv,
} from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";
import type { Lease } from "../ledger/lease.js";
import { parseDotenv } from "./dotenv.js";

const NO_SIGNING = gitSettingsEnv([
  ["commit.gpgsign", "false"],
  ["tag.gpgsign", "false"],
]);
const MAX_DOTENV_BYTES = 2 ** 20;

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
  const stats = await unlessMissing(stat(path));
  // Python users keep a virtualenv under this name.
  if (!stats?.isFile()) return {};
  if (stats.size > MAX_DOTENV_BYTES) {
    throw new TreeleaseError("resource_invalid", `${path} is larger than 1 MiB.`, {
      hint: "Move large values to files of their own, and name those in copy.",
    });
  }
  const values = await parseDotenv(await readUserText(path));
  return filterEnv(withoutGitRepositoryEnv(values), (name) => isValidEnvName(name) && !isReservedEnvName(name));
}

/** A text file that a person wrote. In any encoding but UTF-8 it would be misread without a sign, so it is refused. */
export async function readUserText(path: string): Promise<string> {
  const text = new TextDecoder().decode(await readFile(path));
  if (!/[\0\uFFFD]/.test(text)) return text;
  throw new TreeleaseError("resource_invalid", `${path} is not UTF-8 text.`, { hint: "Save it as UTF-8." });
}
