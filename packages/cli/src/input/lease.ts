import { isAbsolute, resolve } from "node:path";
import type { Host } from "@treelease/host";
import { TreeleaseError } from "@treelease/resource-contract";
import { Argument } from "commander";
import type { Session } from "../session.js";
import { parseText } from "./values.js";

const WHOLE_REF = /^[0-9a-f]{24}$/;

export function leaseArgument(): Argument {
  return new Argument("<ref>", "the lease's ref or a start of it, its work, its branch or its directory").argParser(
    parseText,
  );
}

/** The host, and a ref or an absolute path for the lease that a person named. */
export async function findLease(session: Session, name: string): Promise<{ host: Host; ref: string }> {
  const isPlain = WHOLE_REF.test(name) || name === "." || isAbsolute(name);
  const host = await session.host({ acquires: !isPlain });
  if (isPlain) return { host, ref: name === "." ? resolve(name) : name };
  // Another repository can have a work or a branch of this name too, and that is not what was meant.
  const served = await host.list({ served: true });
  const named = served.filter(({ owner, branch }) => owner.workId === name || branch === name);
  if (named.length === 0) return { host, ref: name.includes("/") ? (await host.get(name)).ref : name };
  const byRef = await host.get(name).catch(() => undefined);
  const [only, ...others] = new Set([...named, ...(byRef ? [byRef] : [])].map((lease) => lease.ref));
  if (only !== undefined && others.length === 0) return { host, ref: only };
  throw new TreeleaseError("resource_invalid", `${JSON.stringify(name)} could be ${others.length + 1} leases.`, {
    hint: "Give the ref that treelease list shows.",
    reason: "ambiguous",
  });
}
