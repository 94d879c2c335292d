import { userInfo } from "node:os";
import type { Authority } from "@treelease/host";
import type { Command } from "commander";
import { parseText } from "./values.js";

export type AuthorityOptions = Partial<Authority>;

export function addAuthorityOptions(command: Command): Command {
  return command
    .option("--tenant <name>", "act in this tenant (default: default)", parseText)
    .option("--principal <name>", "act for this principal (default: your user name)", parseText);
}

export function authorityOf({ tenant = "default", principal = userName() }: AuthorityOptions): Authority {
  return { tenant, principal };
}

/** Whoever can read the state directory is its operator, and sees everything unless they name somebody. */
export function reviewerOf(options: AuthorityOptions): Authority | "operator" {
  return options.tenant === undefined && options.principal === undefined ? "operator" : authorityOf(options);
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // In a container, a user id often has no name.
    return `uid-${process.getuid?.()}`;
  }
}
