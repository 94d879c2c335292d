import { messageOf, throwIfAborted } from "@treelease/resource-contract";
import { mapConcurrently, pathExists } from "@treelease/system";
import type { WorkTree } from "../work-tree.js";
import { DISK_CONCURRENCY } from "./disk.js";
import { DELETED, fingerprintFile } from "./fingerprint.js";
import { withRepository } from "./guard/repository.js";
import { scanTree } from "./scan.js";
import { holdsMoreThanCommits, holdsWork, listLooseFiles, listPaths, measure } from "./summary.js";
import type { Fingerprints, Inspection, InspectOptions, LooseFileOptions } from "./types.js";

const SHOWN_PATHS = 20;
const TIMEOUT_MS = 10 * 60_000;

/** Finds whether anything would be lost with a tree. It writes nothing there, and throws only when aborted. */
export async function inspect(tree: WorkTree, options: InspectOptions): Promise<Inspection> {
  const { start, disposable, untouched, survivor, base, trustedSettings } = options;
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(options.signal ? [options.signal] : [])]);
  const bounded = { ...options, signal };
  try {
    if (!(await pathExists(tree.dir)) && !(await pathExists(tree.gitDir))) return { state: "clean", head: start };
    const scan = await withRepository(tree, bounded, (repository) => scanTree(repository, bounded));
    const position = { head: scan.head.id ?? start, ...(scan.head.branch ? { branch: scan.head.branch } : {}) };
    if (!holdsWork(scan)) return { state: "clean", ...position };
    const paths = listPaths(scan);
    const unsaved = {
      state: "unsaved",
      ...position,
      files: paths.length,
      commits: scan.commits.ids.length,
      operations: scan.operations.names,
      onlyCommits: !holdsMoreThanCommits(scan),
      paths: paths.slice(0, SHOWN_PATHS),
      ...(await measure(scan)),
      criteria: { start, disposable, untouched, survivor, base, trustedSettings },
    } as const;
    // Inspections get printed and stored, and these hold settings and the hashes of secrets.
    return Object.defineProperty(unsaved, "criteria", { enumerable: false });
  } catch (error) {
    throwIfAborted(options.signal);
    return { state: "unknown", reason: messageOf(error) };
  }
}

/** Such as `3 files, 1 commit`. */
export function describeInspection(inspection: Inspection): string {
  if (inspection.state === "clean") return "clean";
  if (inspection.state === "unknown") return `unknown: ${inspection.reason}`;
  const count = (amount: number, noun: string): string[] =>
    amount ? [`${amount} ${noun}${amount > 1 ? "s" : ""}`] : [];
  const paused = inspection.operations.map((operation) => `a paused ${operation}`);
  return [...count(inspection.files, "file"), ...count(inspection.commits, "commit"), ...paused].join(", ");
}

/** Every file that `inspect` would call unsaved, in the form that its `untouched` takes. */
export async function snapshotLooseFiles(tree: WorkTree, options: LooseFileOptions = {}): Promise<Fingerprints> {
  const scan = await withRepository(tree, options, (repository) =>
    scanTree(repository, { ...options, filesOnly: true }),
  );
  const entries = await mapConcurrently([...listLooseFiles(scan)], DISK_CONCURRENCY, async ([path, state]) => {
    const fingerprint = state === "present" ? await fingerprintFile(`${tree.dir}/${path}`) : undefined;
    return [path, fingerprint ?? DELETED] as const;
  });
  return Object.fromEntries(entries);
}
