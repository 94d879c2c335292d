import { basename } from "node:path";
import type { LeaseInfo } from "@treelease/host";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { table } from "../output/table.js";
import { type Line, type Span, styled } from "../output/text.js";
import { ageOf, fromNow } from "../output/words.js";
import type { Session } from "../session.js";
import { warnOfDamage } from "../views/damaged.js";

/** Every command takes the start of a ref, so a terminal is spared the rest. */
const SHORT_REF_LENGTH = 10;

export function register(program: Command): void {
  define(program, "list", {
    summary: "show the leased workspaces",
    detail: "Unsaved work is shown as it was last inspected.",
    examples: [["list --inspect"], ["treelease list --json | jq -r '.[].dir'"]],
  })
    .alias("ls")
    .option("--inspect", "look for unsaved work again")
    .action(action(list));
}

async function list(session: Session, { inspect }: { inspect?: boolean }): Promise<void> {
  const host = await session.host();
  if (inspect) session.progress.start("Looking for unsaved work");
  const leases = await host.list({ inspect, onDamaged: warnOfDamage });
  session.print(leases, () => leaseLines(leases));
}

function leaseLines(unsorted: LeaseInfo[]): Line[] {
  if (unsorted.length === 0) return ["No workspace is leased. Take one with treelease acquire, or treelease run."];
  const leases = unsorted.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const varies = (of: (lease: LeaseInfo) => string): boolean => new Set(leases.map(of)).size > 1;
  const hasRepositories = varies(({ checkout }) => checkout);
  const hasScopes = !hasRepositories && varies(({ owner }) => owner.scopeId);
  const rows = table(leases, [
    { title: "REF", cell: ({ ref }) => styled("cyan", process.stdout.isTTY ? ref.slice(0, SHORT_REF_LENGTH) : ref) },
    {
      title: "REPOSITORY",
      cell: ({ checkout }) => (hasRepositories ? basename(checkout) : undefined),
      canShrink: true,
    },
    { title: "SCOPE", cell: ({ owner }) => (hasScopes ? owner.scopeId : undefined), canShrink: true },
    { title: "WORK", cell: ({ owner }) => owner.workId, canShrink: true },
    { title: "MODE", cell: ({ mode }) => mode },
    { title: "BRANCH", cell: ({ branch }) => branch, canShrink: true },
    { title: "STATE", cell: stateOf },
    { title: "AGE", cell: ({ createdAt }) => ageOf(createdAt) },
    { title: "EXPIRES", cell: ({ expiresAt }) => expiresAt && fromNow(expiresAt) },
    { title: "UNSAVED", cell: unsavedOf, canShrink: true },
  ]);
  const stuck = leases.filter(({ kept, state, detail }) => detail && (kept || state === "cleanup_failed"));
  return [...rows, ...(stuck.length > 0 ? [""] : []), ...stuck.map(({ ref, detail }) => `${ref}: ${detail}`)];
}

function stateOf({ state, kept }: LeaseInfo): Span {
  if (state === "cleanup_failed" || state === "setup_failed") return styled("red", state.replace("_", " "));
  if (kept) return styled("yellow", "kept");
  return styled(state === "active" ? "green" : "yellow", state);
}

function unsavedOf({ unsaved }: LeaseInfo): Span | undefined {
  if (!unsaved) return undefined;
  if (unsaved.state === "clean") return styled("dim", "none");
  return unsaved.state === "unsaved" ? styled("yellow", unsaved.detail) : styled("red", `unknown: ${unsaved.detail}`);
}
