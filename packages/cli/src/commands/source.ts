import { formatBytes } from "@treelease/resource-contract";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { type AuthorityOptions, addAuthorityOptions, authorityOf } from "../input/authority.js";
import { parseSeconds, parseText } from "../input/values.js";
import { table } from "../output/table.js";
import { fromNow, shortCommit } from "../output/words.js";
import type { Session } from "../session.js";
import { showSourceProgress, staleLines } from "../views/source.js";

const HOLD_SECONDS = 3600;

export function register(program: Command): void {
  const source = define(program, "source", {
    summary: "read other repositories from a shared, read-only cache",
    examples: [
      ['grep -r createServer "$(treelease source get https://github.com/vitejs/vite)"'],
      ["source get npm:zod", "the version that this project has installed"],
    ],
  });
  addAuthorityOptions(define(source, "get", { summary: "fetch or reuse a repository, and print its directory" }))
    .argument("<url>", "an https URL, its ssh spelling, or npm:name[@version]", parseText)
    .option("--rev <rev>", "a branch, a tag or a full commit id (default: the default branch)", parseText)
    .option("--hold <duration>", "keep it from eviction for this long (default: 1h)", parseSeconds)
    .option("-q, --quiet", "print no progress")
    .action(action(get));
  define(source, "list", { summary: "show everything in the cache" }).action(action(list));
}

async function get(
  session: Session,
  options: AuthorityOptions & { rev?: string; hold?: number },
  url: string,
): Promise<void> {
  const { reference } = await session.host();
  const source = await reference.get({
    authority: authorityOf(options),
    url,
    rev: options.rev,
    holdSeconds: options.hold ?? HOLD_SECONDS,
    signal: session.interruption(),
    onProgress: showSourceProgress(session),
  });
  const summary = `${source.url} at ${shortCommit(source.commit)}, refreshed ${fromNow(source.refreshedAt)}`;
  session.printDir(source, [summary, ...staleLines(source)]);
}

async function list(session: Session): Promise<void> {
  const usage = await (await session.host()).reference.usage();
  session.print(usage, () => {
    if (usage.sources.length === 0) return ["The cache is empty."];
    const rows = table(usage.sources, [
      { title: "URL", cell: ({ url }) => url, canShrink: true },
      { title: "REV", cell: ({ rev }) => rev, canShrink: true },
      { title: "COMMIT", cell: ({ commit }) => shortCommit(commit) },
      { title: "PRIVATE TO", cell: ({ owner }) => owner && `${owner.tenant}/${owner.principal}` },
      { title: "SIZE", cell: ({ bytes }) => formatBytes(bytes) },
      { title: "USED", cell: ({ lastUsedAt }) => fromNow(lastUsedAt) },
      { title: "HELD BY", cell: ({ isLeased, pins }) => (pins[0] && "worktree") || (isLeased ? "reader" : undefined) },
    ]);
    return [
      ...rows,
      "",
      `${formatBytes(usage.totalBytes)}, of which ${formatBytes(usage.evictableBytes)} can be evicted`,
    ];
  });
}
