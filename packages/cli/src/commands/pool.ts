import { resolve } from "node:path";
import type { PoolStatus } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseBytes, parseText } from "../input/values.js";
import { errorLines } from "../output/report.js";
import { fields } from "../output/table.js";
import { type Line, styled } from "../output/text.js";
import type { Session } from "../session.js";

interface InitOptions {
  image?: string;
  mount: string;
  ceiling?: number;
  perRoot?: number;
  headroom?: number;
  owner?: string;
}

export function register(program: Command): void {
  const pool = define(program, "pool", {
    summary: "make and inspect the Btrfs volume that bounds disk use",
    examples: [['sudo "$(which treelease)" pool init --image /var/lib/pool.img --mount /srv/pool'], ["pool status"]],
  });
  define(pool, "init", { summary: "make the pool, as root", detail: "It never formats anything that holds data." })
    .option("--image <file>", "the sparse file to make; without it, adopt the volume at --mount", parseText)
    .requiredOption("--mount <dir>", "where it is mounted", parseText)
    .option("--ceiling <size>", "the limit for everything together (default: 10GiB)", parseBytes)
    .option("--per-root <size>", "the limit for one source or worktree (default: 2GiB)", parseBytes)
    .option("--headroom <size>", "what to leave free on the disk that holds the image (default: 1GiB)", parseBytes)
    .option("--owner <user>", "who will use it (default: whoever ran sudo)", parseText)
    .action(action(init));
  define(pool, "status", { summary: "show what is used, reserved and available" }).action(action(status));
  define(pool, "check", { summary: "try out creation, sharing, limits and reclamation" }).action(action(check));
  for (const verb of ["mount", "unmount"] as const) {
    define(pool, verb, { summary: `${verb} the pool, as root` })
      .option("--mount <dir>", "its mount point (default: the config's pool.path)", parseText)
      .action(
        action(async (session, { mount }: { mount?: string }) => {
          const result = await (await session.host()).pool[verb]({ path: mount && resolve(mount) });
          session.print(result, () => [`${result.path} ${result.changed ? "is now" : "was already"} ${verb}ed.`]);
        }),
      );
  }
}

async function init(session: Session, options: InitOptions): Promise<void> {
  const { pool } = await session.host();
  session.progress.start("Making the pool");
  const result = await pool.init({
    image: options.image && resolve(options.image),
    mount: resolve(options.mount),
    ceilingBytes: options.ceiling,
    perRootBytes: options.perRoot,
    headroomBytes: options.headroom,
    owner: options.owner,
  });
  const limits = `${formatBytes(result.ceilingBytes)} in all, ${formatBytes(result.perRootBytes)} for each root`;
  session.print(result, () => [
    styled("green", `The pool at ${result.path} was ${result.action}: ${limits}.`),
    "",
    "To use it, put this in its owner's config (by default ~/.config/treelease/config.json):",
    `  { "pool": { "path": ${JSON.stringify(result.path)} } }`,
    "",
    "To mount it at boot, add this line to /etc/fstab:",
    `  ${result.fstab}`,
  ]);
}

async function status(session: Session): Promise<void> {
  const result = await (await session.host()).pool.status();
  session.print(result, () => statusLines(result));
}

function statusLines(pool: PoolStatus): Line[] {
  const { backing } = pool;
  return [
    ...fields({
      pool: pool.path,
      used: `${formatBytes(pool.usedBytes)} of ${formatBytes(pool.ceilingBytes)}`,
      reserved: formatBytes(pool.reservedBytes),
      available: `${formatBytes(pool.availableBytes)}, limited by the ${pool.limitedBy === "backing" ? "disk under it" : pool.limitedBy}`,
      "each root": `at most ${formatBytes(pool.perRootBytes)}`,
      image: backing && `${backing.image}, on a disk with ${formatBytes(backing.freeBytes)} free`,
    }),
    ...pool.reservations.map(
      ({ outstandingBytes, purpose, state, pid }) =>
        `  ${formatBytes(outstandingBytes)} for ${purpose} (${state}, pid ${pid})`,
    ),
    ...pool.problems.flatMap((problem) => errorLines(problem, "warning")),
  ];
}

async function check(session: Session): Promise<void> {
  const { pool } = await session.host();
  session.progress.start("Trying out the pool");
  const result = await pool.qualify();
  session.print(result, () =>
    result.checks.flatMap(({ name, ok, detail, hint }) =>
      ok ? [[styled("green", "ok: "), `${name}: ${detail}`]] : errorLines({ message: `${name}: ${detail}`, hint }),
    ),
  );
  if (!result.ok) process.exitCode = 1;
}
