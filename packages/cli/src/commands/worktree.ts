import type { ManagedWorktree, WorktreeInfo } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { type AuthorityOptions, addAuthorityOptions, authorityOf, reviewerOf } from "../input/authority.js";
import { parseText } from "../input/values.js";
import { errorLines } from "../output/report.js";
import { table } from "../output/table.js";
import { type Line, styled } from "../output/text.js";
import { fromNow, shortCommit } from "../output/words.js";
import type { Session } from "../session.js";
import { printChanges } from "../views/changes.js";
import { showSourceProgress, staleLines } from "../views/source.js";

export function register(program: Command): void {
  const worktree = define(program, "worktree", {
    summary: "edit reference source in a snapshot at a fixed commit",
    detail: "Only resume and renew restart a worktree's three-day clock.",
    examples: [['cd "$(treelease worktree create https://github.com/colinhacks/zod)"'], ["worktree list"]],
  });
  const add = (name: string, summary: string): Command => addAuthorityOptions(define(worktree, name, { summary }));
  const addForOne = (name: string, summary: string): Command =>
    add(name, summary).argument("<id>", "the worktree's whole id", parseText);

  add("create", "make a worktree, and print its directory")
    .argument("<url>", "as for source get", parseText)
    .option("--commit <sha>", "start here (default: the head of the default branch)", parseText)
    .option("-q, --quiet", "print no progress")
    .action(action(create));
  add("list", "show all worktrees, or those of --tenant and --principal").action(action(list));
  addForOne("resume", "return to a worktree, also an expired one, and print its directory").action(action(resume));
  addForOne("renew", "restart a worktree's clock").action(action(renew));
  addForOne("release", "remove a worktree if it is clean, and otherwise retain it").action(action(release));
  addForOne("changes", "show what was edited")
    .option("-p, --patch", "as a patch for git apply")
    .action(action(changes));
}

async function create(session: Session, options: AuthorityOptions & { commit?: string }, url: string): Promise<void> {
  const { worktrees } = await session.host();
  const worktree = await worktrees.create({
    authority: authorityOf(options),
    url,
    commit: options.commit,
    signal: session.interruption(),
    onProgress: showSourceProgress(session),
  });
  session.printDir(worktree, [...worktreeLines(worktree), ...staleLines(worktree)]);
}

async function resume(session: Session, options: AuthorityOptions, id: string): Promise<void> {
  const worktree = await (await session.host()).worktrees.resume({ authority: authorityOf(options), id });
  session.printDir(worktree, worktreeLines(worktree));
}

async function renew(session: Session, options: AuthorityOptions, id: string): Promise<void> {
  const worktree = await (await session.host()).worktrees.renew({ authority: authorityOf(options), id });
  session.print(worktree, () => [`Renewed ${worktree.id}; it expires ${fromNow(worktree.expiresAt)}.`]);
}

function worktreeLines({ id, commit, limitBytes, expiresAt, instructions }: ManagedWorktree): Line[] {
  const terms = `at ${shortCommit(commit)}, may write ${formatBytes(limitBytes)}, expires ${fromNow(expiresAt)}`;
  return [
    [styled("green", "Worktree"), ` ${id} ${terms}`],
    styled("dim", `To keep it: ${instructions.renew}`),
    styled("dim", `When you are done: ${instructions.release}`),
  ];
}

async function release(session: Session, options: AuthorityOptions, id: string): Promise<void> {
  const { worktrees } = await session.host();
  session.progress.start("Looking for unsaved work");
  const fate = await worktrees.release({ authority: authorityOf(options), id });
  session.print(fate, () =>
    fate.outcome === "removed"
      ? [[styled("green", "Removed"), ` ${fate.id}`]]
      : [[styled("yellow", "Retained"), ` ${fate.id} (${fate.detail})`], "  To settle it: treelease review list"],
  );
  await session.maintain();
}

async function changes(session: Session, options: AuthorityOptions & { patch?: boolean }, id: string): Promise<void> {
  const { worktrees } = await session.host();
  const result = await worktrees.changes({ authority: authorityOf(options), id, patch: options.patch });
  printChanges(session, result);
  if (result.withinAllowance) return;
  session.note(...errorLines({ message: `That is more than the ${result.allowance} paths allowed.` }, "warning"));
}

async function list(session: Session, options: AuthorityOptions): Promise<void> {
  const worktrees = await (await session.host()).worktrees.list({ authority: reviewerOf(options) });
  session.print(worktrees, () => (worktrees.length > 0 ? listLines(worktrees) : ["No worktrees."]));
}

function listLines(worktrees: WorktreeInfo[]): Line[] {
  return table(worktrees, [
    { title: "ID", cell: ({ id }) => styled("cyan", id) },
    { title: "URL", cell: ({ url }) => url, canShrink: true },
    { title: "COMMIT", cell: ({ commit }) => shortCommit(commit) },
    { title: "FOR", cell: ({ authority }) => `${authority.tenant}/${authority.principal}`, canShrink: true },
    { title: "STATE", cell: ({ state }) => styled(state === "active" ? "green" : "yellow", state.replace("_", " ")) },
    { title: "EXPIRES", cell: ({ expiresAt }) => fromNow(expiresAt) },
    { title: "DETAIL", cell: ({ detail }) => detail, canShrink: true },
  ]);
}
