import { resolve } from "node:path";
import type { Effect, EffectRecord, Finding } from "@treelease/host";
import { formatBytes } from "@treelease/resource-contract";
import { type Command, Option } from "commander";
import { action, define } from "../define.js";
import { type AuthorityOptions, addAuthorityOptions, reviewerOf } from "../input/authority.js";
import { parseSeconds, parseText } from "../input/values.js";
import { fields, table } from "../output/table.js";
import { type Line, styled } from "../output/text.js";
import { formatSeconds, fromNow } from "../output/words.js";
import type { Session } from "../session.js";

const EFFECTS: readonly Effect[] = ["keep", "export", "discard", "retry"];

export function register(program: Command): void {
  const review = define(program, "review", {
    summary: "settle the kept work that waits for a decision",
    detail: "It covers everything, unless --tenant or --principal narrows it to what that authority may read.",
    examples: [
      ["review list"],
      ["review apply 9d2f --effect export --fingerprint 51c0d6a8e3b24f17", "with the fingerprint that list showed"],
      ["review snooze 9d2f --for 1w"],
    ],
  });
  const add = (name: string, summary: string): Command => addAuthorityOptions(define(review, name, { summary }));
  const addForOne = (name: string, summary: string): Command =>
    add(name, summary).argument("<id>", "the finding's id, or a unique start of it", parseText);

  add("list", "show the open findings")
    .option("--all", "also those that are dismissed, snoozed or kept")
    .action(action(list));
  addForOne("dismiss", "hide a finding until its evidence changes; nothing is deleted").action(action(dismiss));
  addForOne("snooze", "hide a finding for a time; nothing is deleted")
    .option("--for <duration>", "for how long (default: 1d)", parseSeconds)
    .action(action(snooze));
  addForOne("apply", "act on a finding, if its evidence is still what you saw")
    .addOption(new Option("--effect <effect>", "what to do").choices(EFFECTS).makeOptionMandatory())
    .requiredOption("--fingerprint <fingerprint>", "from review list", parseText)
    .option("--to <dir>", "for export: a new folder (default: in the state directory)", parseText)
    .action(action(apply));
  add("history", "show the effects that were applied or refused").action(action(history));
}

async function list(session: Session, options: AuthorityOptions & { all?: boolean }): Promise<void> {
  const { review } = await session.host();
  session.progress.start("Looking for work that waits");
  const findings = await review.list({ authority: reviewerOf(options), all: options.all });
  session.print(findings, () => {
    if (findings.length === 0) return ["Nothing waits for a decision."];
    const next = "To settle one: treelease review apply ID --effect EFFECT --fingerprint FINGERPRINT";
    return [...findings.flatMap(findingLines), styled("dim", next)];
  });
}

function findingLines(finding: Finding): Line[] {
  const { id, kind, status, reopened, ageSeconds, summary, atStake, bytes, dir, fingerprint, effects } = finding;
  const state = reopened ? ", changed since your decision" : status === "open" ? "" : `, ${status}`;
  return [
    [styled("cyan", id), "  ", styled("bold", kind.replaceAll("_", " ")), `, ${formatSeconds(ageSeconds)} old${state}`],
    `  ${summary}`,
    ...fields({
      "  at stake": `${atStake} (${formatBytes(bytes)})`,
      "  directory": dir,
      "  effects": effects.join(", "),
      "  fingerprint": fingerprint,
    }),
    "",
  ];
}

async function dismiss(session: Session, options: AuthorityOptions, id: string): Promise<void> {
  const finding = await (await session.host()).review.dismiss({ authority: reviewerOf(options), id });
  session.print(finding, () => [`Dismissed ${finding.id} until its evidence changes. Nothing was deleted.`]);
}

async function snooze(session: Session, options: AuthorityOptions & { for?: number }, id: string): Promise<void> {
  const { review } = await session.host();
  const finding = await review.snooze({ authority: reviewerOf(options), id, seconds: options.for });
  session.print(finding, () => [`Snoozed ${finding.id} until ${finding.snoozedUntil}. Nothing was deleted.`]);
}

async function apply(
  session: Session,
  options: AuthorityOptions & { effect: Effect; fingerprint: string; to?: string },
  id: string,
): Promise<void> {
  const { effect, fingerprint, to } = options;
  const { review } = await session.host();
  session.progress.start("Checking the evidence");
  const record = await review.apply({ authority: reviewerOf(options), id, effect, fingerprint, to: to && resolve(to) });
  session.print(record, () => [
    `Applied ${effect} to ${record.ref}.`,
    ...fields({ "  exported to": record.exportedTo, "  still waiting": record.detail }),
  ]);
}

async function history(session: Session, options: AuthorityOptions): Promise<void> {
  const records = await (await session.host()).review.history({ authority: reviewerOf(options) });
  session.print(records, () => (records.length > 0 ? effectLines(records) : ["No effect has been applied."]));
}

function effectLines(records: EffectRecord[]): Line[] {
  return table(records, [
    { title: "WHEN", cell: ({ at }) => fromNow(at) },
    { title: "REF", cell: ({ ref }) => ref },
    { title: "EFFECT", cell: ({ effect }) => effect },
    { title: "OUTCOME", cell: ({ outcome }) => styled(outcome === "applied" ? "green" : "red", outcome) },
    { title: "BY", cell: ({ by }) => (by === "operator" ? by : `${by.tenant}/${by.principal}`), canShrink: true },
    { title: "DETAIL", cell: ({ exportedTo, detail }) => exportedTo ?? detail, canShrink: true },
  ]);
}
