import { join } from "node:path";
import { git, sh, tempDir } from "@treelease/fixtures";
import { createHost, type Host, type HostOptions } from "@treelease/host";
import type { ResourceOwner } from "@treelease/resource-contract";
import { randomId } from "@treelease/system";
import { commitHeader, fastImport, fileEntry } from "./generate.js";

/** A private remote and a checkout of it. The repository that they are copied from is only read. */
export interface Subject {
  root: string;
  remote: string;
  checkout: string;
  files: number;
  /** How many times to repeat a measurement: fewer where each takes seconds. */
  rounds: number;
  /** Puts the remote one small commit ahead. */
  advance(changedFiles?: number): Promise<void>;
  /** A path that has never been used. */
  newPath(): string;
}

export const COMPLETED = { execution: "completed", work: "completed" } as const;

export async function openSubject(source: string, rounds: number | undefined): Promise<Subject> {
  const root = await tempDir("subject-");
  const [remote, checkout] = [join(root, "remote.git"), join(root, "checkout")];
  await git(root, "clone", "-q", "--bare", source, remote);
  await git(remote, "update-ref", "refs/heads/main", await git(source, "rev-parse", "HEAD"));
  await git(remote, "symbolic-ref", "HEAD", "refs/heads/main");
  await git(root, "clone", "-q", remote, checkout);
  // Listed outside this process, whose memory is measured.
  const files = Number(await sh(checkout, "git ls-files | wc -l"));
  const sample = `git ls-files | grep -E '\\.(ts|js|c|h|py|go|rs|md)$' | awk 'NR % ${Math.ceil(files / 1000)} == 0'`;
  const editable = (await sh(checkout, sample)).split("\n").filter(Boolean);
  let edits = 0;
  return {
    root,
    remote,
    checkout,
    files,
    rounds: rounds ?? (files > 20_000 ? 5 : 20),
    advance(changedFiles = 1) {
      const edit = (): string =>
        fileEntry(editable[(++edits * 7919) % editable.length] ?? "CHANGED", `// ${randomId()}\n`);
      return fastImport(
        remote,
        `${commitHeader()}from refs/heads/main^0\n${Array.from({ length: changedFiles }, edit).join("")}`,
      );
    },
    newPath: () => join(root, randomId()),
  };
}

/** A host with default settings, but for those given. */
export function hostFor(subject: Subject, config: object = {}, options: HostOptions = {}): Promise<Host> {
  const resource = { provider: "git", config: { checkout: subject.checkout, ...config } };
  return createHost({ stateDir: subject.newPath(), bindings: { default: { resource } }, ...options });
}

export function newOwner(): ResourceOwner {
  return { scopeId: "default", workId: randomId(), executionId: "1" };
}

export async function firstStatus(dir: string): Promise<void> {
  const status = await git(dir, "status", "--porcelain");
  if (status !== "") throw new Error(`A new workspace is not clean: ${status.slice(0, 200)}`);
}
