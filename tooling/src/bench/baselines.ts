import { git } from "@treelease/fixtures";
import { measure } from "./measure.js";
import { firstStatus, type Subject } from "./subject.js";

/** What people do without us. */
export async function fetchAndAddWorktree(subject: Subject): Promise<string> {
  await git(subject.checkout, "fetch", "-q");
  return addWorktree(subject);
}

export async function addWorktree(subject: Subject): Promise<string> {
  const dir = subject.newPath();
  await git(subject.checkout, "worktree", "add", "-q", "--detach", dir, "origin/main");
  return dir;
}

export function removeWorktree(subject: Subject, dir: string): Promise<unknown> {
  return git(subject.checkout, "worktree", "remove", "--force", dir);
}

export function measurePlainGit(subject: Subject, run = fetchAndAddWorktree): ReturnType<typeof measure> {
  return measure(subject.rounds, {
    before: subject.advance,
    run: () => run(subject),
    next: firstStatus,
    after: (dir) => removeWorktree(subject, dir),
  });
}
