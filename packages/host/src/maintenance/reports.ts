import { join } from "node:path";
import type { LeaseFate, SweepResult } from "@treelease/resource-contract";
import { RecordStore, unlessDamaged } from "@treelease/system";
import type { Failure } from "../api.js";
import type { HostContext } from "../context.js";

/** What the last pass of one kind found, kept for `doctor` in any process. */
export interface Report extends Pick<SweepResult, "removed" | "kept"> {
  /** When a pass first found this. */
  at: string;
  failures: Failure[];
  /** Of providers other than git, which have no listing. */
  fates: LeaseFate[];
}

type ReportName = "reconcile" | "storage" | "sweep";

export function readReport(host: HostContext, name: ReportName): Promise<Report | undefined> {
  return unlessDamaged(storeOf(host).read(name));
}

/** An idle reconcile pass writes nothing. A report that cannot be written fails nothing. */
export async function saveReport(host: HostContext, name: ReportName, found: Partial<Report>): Promise<void> {
  const empty = { removed: [], kept: [], failures: [], fates: [] };
  const content = { ...empty, ...found };
  try {
    const { at: _, ...last } = (await readReport(host, name)) ?? { ...empty, at: "" };
    if (name !== "sweep" && JSON.stringify(last) === JSON.stringify(content)) return;
    await storeOf(host).write(name, { at: new Date(host.now()).toISOString(), ...content }, { durable: false });
  } catch {}
}

function storeOf({ judgeDir }: HostContext): RecordStore<Report> {
  return new RecordStore({ dir: join(judgeDir, "reports"), formatVersion: 1, parse: parseReport });
}

function parseReport(value: unknown): Report {
  const report = value as Report;
  const lists = [report.removed, report.kept, report.failures, report.fates];
  if (typeof report.at === "string" && lists.every(Array.isArray)) return report;
  throw new Error("it is not a report.");
}
