import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { TreeleaseError } from "@treelease/resource-contract";
import type { Destination } from "../api.js";
import type { Settings } from "../settings.js";
import { hostOf, isPublicAddress } from "./addresses.js";

export type GuardSettings = Pick<Settings, "allowOrigins" | "policy" | "resolver">;

/**
 * The addresses that a connection for this URL may go to. The caller connects to these and never resolves the name
 * again. An empty list leaves the name to the proxy, which only the operator's word allows.
 */
export async function admittedAddresses(settings: GuardSettings, url: URL, isProxied: boolean): Promise<string[]> {
  const { origin } = url;
  const isListed = settings.allowOrigins.has(origin);
  if (url.protocol !== "https:" && !(url.protocol === "http:" && (isListed || settings.policy))) throw refused(origin);
  if (isProxied && isListed && (await admits(settings, { origin, address: undefined }))) return [];
  const addresses = await resolve(settings, hostOf(url));
  if (addresses.length === 0) {
    if (isProxied && (await admits(settings, { origin, address: undefined }))) return [];
    throw new TreeleaseError("resource_unavailable", `The name ${url.hostname} could not be resolved.`, {
      hint: isProxied
        ? `If only the proxy can resolve it, add ${origin} to reference.allowOrigins.`
        : "Check the URL and the network, then try again.",
    });
  }
  const verdicts = await Promise.all(addresses.map((address) => admits(settings, { origin, address })));
  if (!verdicts.includes(true)) throw refused(origin);
  return addresses.filter((_, index) => verdicts[index]);
}

export async function admits({ allowOrigins, policy }: GuardSettings, destination: Destination): Promise<boolean> {
  const { origin, address } = destination;
  const verdict = await policy?.({ origin, address });
  if (verdict !== undefined) return verdict === true;
  return allowOrigins.has(origin) || (origin.startsWith("https:") && address !== undefined && isPublicAddress(address));
}

async function resolve({ resolver }: GuardSettings, host: string): Promise<string[]> {
  if (isIP(host)) return [host];
  try {
    const found = resolver ? await resolver(host) : (await lookup(host, { all: true })).map(({ address }) => address);
    return found.filter((address) => isIP(address));
  } catch {
    return [];
  }
}

// The address is left out: an agent must not learn the private network's names by asking.
function refused(origin: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `${origin} is not allowed: only https to a public address is.`, {
    hint: "To admit it, add that origin to reference.allowOrigins.",
    reason: "destination_refused",
  });
}
