import type { Grant } from "@treelease/host";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { type AuthorityOptions, addAuthorityOptions, authorityOf } from "../input/authority.js";
import { parseText } from "../input/values.js";
import { table } from "../output/table.js";
import type { Line } from "../output/text.js";
import { ageOf } from "../output/words.js";
import type { Session } from "../session.js";

type GrantOptions = AuthorityOptions & Pick<Grant, "prefix" | "credential">;

export function register(program: Command): void {
  const grant = define(program, "grant", {
    summary: "say who may read which private repositories",
    examples: [["grant add --prefix https://github.com/acme --credential github --principal reviewer"], ["grant list"]],
  });
  const add = (name: string, summary: string): Command => addAuthorityOptions(define(grant, name, { summary }));
  add("add", "allow the repositories at or below a URL")
    .requiredOption("--prefix <url>", "matched by whole path segments", parseText)
    .requiredOption("--credential <name>", "a name under reference.credentials in the config", parseText)
    .action(action(addGrant));
  add("revoke", "end a grant, at once")
    .requiredOption("--prefix <url>", "as it was granted", parseText)
    .option("--credential <name>", "(default: every grant of that prefix)", parseText)
    .action(action(revoke));
  add("list", "show all grants, or those of --tenant or --principal").action(action(list));
}

async function addGrant(session: Session, { prefix, credential, ...who }: GrantOptions): Promise<void> {
  const grant = await (await session.host()).reference.grants.add({ ...authorityOf(who), prefix, credential });
  session.print(grant, () => [`Granted ${describe(grant)}.`]);
}

async function revoke(session: Session, { prefix, credential, ...who }: GrantOptions): Promise<void> {
  const grants = await (await session.host()).reference.grants.revoke({ ...authorityOf(who), prefix, credential });
  session.print(grants, () => grants.map((grant) => `Revoked ${describe(grant)}.`));
}

function describe({ prefix, credential, tenant, principal }: Grant): string {
  return `${prefix} for ${principal} in tenant ${tenant}, with the credential ${credential}`;
}

async function list(session: Session, { tenant, principal }: AuthorityOptions): Promise<void> {
  const grants = await (await session.host()).reference.grants.list({ tenant, principal });
  session.print(grants, () => (grants.length > 0 ? grantLines(grants) : ["No grants. Public source needs none."]));
}

function grantLines(grants: Grant[]): Line[] {
  return table(grants, [
    { title: "TENANT", cell: ({ tenant }) => tenant },
    { title: "PRINCIPAL", cell: ({ principal }) => principal },
    { title: "PREFIX", cell: ({ prefix }) => prefix },
    { title: "CREDENTIAL", cell: ({ credential }) => credential },
    { title: "AGE", cell: ({ createdAt }) => ageOf(createdAt) },
  ]);
}
