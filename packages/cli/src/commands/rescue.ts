import { resolve } from "node:path";
import type { RescueInfo } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import type { Command } from "commander";
import { action, define } from "../define.js";
import { parseAge, parseText } from "../input/values.js";
import { table } from "../output/table.js";
import { type Line, styled } from "../output/text.js";
import { ageOf } from "../output/words.js";
import type { Session } from "../session.js";
import { warnOfDamage } from "../views/damaged.js";
import { printWorkspace } from "../views/workspace.js";

const ID = "the rescue's id, or a unique start of it";

export function register(program: Command): void {
  const rescue = define(program, "rescue", {
    summary: "get back the unsaved work that cleanup put aside",
    detail: "A rescue never expires by itself.",
    examples: [["rescue list"], ['cd "$(treelease rescue restore 7c1e)"'], ["rescue drop --older-than 30d"]],
  });
  define(rescue, "list", { summary: "show the rescues" }).action(action(list));
  define(rescue, "restore", {
    summary: "lease a workspace with a rescue's commits and files, and print its directory",
    detail: "The rescue stays until it is dropped.",
  })
    .argument("<id>", ID, parseText)
    .option("--work <id>", "names the work that the workspace belongs to", parseText)
    .action(action(restore));
  define(rescue, "export", { summary: "write a rescue's commits, as a bundle, and its files into a new folder" })
    .argument("<id>", ID, parseText)
    .argument("<dir>", "a folder that does not exist yet", parseText)
    .action(action(exportRescue));
  define(rescue, "drop", { summary: "delete a rescue, or the old ones, for good" })
    .argument("[id]", ID, parseText)
    .option("--older-than <age>", "every rescue older than this, such as 12h or 30d", parseAge)
    .hook("preAction", (command) => {
      if ((command.args.length === 0) !== (command.opts().olderThan === undefined)) return;
      command.error("Give a rescue's id or --older-than, and not both.");
    })
    .action(action(drop));
}

async function list(session: Session): Promise<void> {
  const rescues = await (await session.host()).rescues({ onDamaged: warnOfDamage });
  session.print(rescues, () => rescueLines(rescues));
}

function rescueLines(rescues: RescueInfo[]): Line[] {
  if (rescues.length === 0) return ["No rescues."];
  return table(rescues, [
    { title: "ID", cell: ({ id }) => styled("cyan", id) },
    { title: "AGE", cell: ({ createdAt }) => ageOf(createdAt) },
    { title: "HOLDS", cell: ({ detail }) => detail, canShrink: true },
    { title: "SIZE", cell: ({ bytes }) => formatBytes(bytes) },
    { title: "WORK", cell: ({ owner }) => owner.workId, canShrink: true },
    { title: "BRANCH", cell: ({ branch }) => branch, canShrink: true },
    { title: "REPOSITORY", cell: ({ checkout }) => checkout, canShrink: true },
  ]);
}

async function restore(session: Session, { work }: { work?: string }, id: string): Promise<void> {
  const host = await session.host();
  session.progress.start("Restoring");
  const options = { workId: work, log: session.progress.log, signal: session.interruption() };
  printWorkspace(session, await host.rescues.restore(id, options));
}

async function exportRescue(session: Session, _: object, id: string, to: string): Promise<void> {
  const dir = resolve(to);
  await (await session.host()).rescues.export(id, dir);
  session.printDir({ dir });
}

async function drop(session: Session, { olderThan }: { olderThan?: number }, id: string): Promise<void> {
  const { rescues } = await session.host();
  const result = await (olderThan === undefined ? rescues.drop(id) : rescues.dropOlderThan(olderThan));
  const lines = [result].flat().map((rescue) => `Dropped ${rescue.id} (${rescue.detail})`);
  session.print(result, () => (lines.length > 0 ? lines : ["No rescue is that old."]));
}
