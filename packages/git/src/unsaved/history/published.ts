import { type GitContext, gitFields } from "../../runner.js";
import type { RemoteRequest } from "../../verbs/fetch.js";
import type { Refs } from "./refs.js";
import { PASSING } from "./survivors.js";

/** The lasting refs that a remote has now, in the form that `inspect` takes as `published`. Ask from a trusted checkout. */
export async function listPublished(git: GitContext, { remote, timeoutMs }: RemoteRequest): Promise<Refs> {
  const refs: Refs = new Map();
  for (const line of await gitFields(git, { verb: "ls-remote", operands: [remote], timeoutMs }, "\n")) {
    const [id = "", name = ""] = line.split("\t");
    // A remote can be a working repository, even the checkout itself.
    const isPassing = [...PASSING, "refs/treelease/"].some((prefix) => name.startsWith(prefix));
    if (name.startsWith("refs/") && !isPassing) refs.set(name, id);
  }
  return refs;
}
