import { sleep } from "@treelease/system";
import { type GitContext, GitError } from "../runner.js";

/** Another git has the lock or moved the ref first, or a worktree came or went while git was listing them. */
const CONTENDED =
  /could not lock config|\.lock'?: File exists|but expected [0-9a-f]+|reference already exists|incorrect old value|cannot lock references|unable to update local ref|shallow file has changed|worktrees\/.*(commondir|HEAD)/;
const PATIENCE_MS = 3000;

/** Git's locks do not wait, and the people and agents who share a repository take them without asking us. */
export async function retryWhileContended<T>({ signal }: GitContext, run: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let pauseMs = 10; ; pauseMs *= 2) {
    try {
      return await run();
    } catch (error) {
      if (!(error instanceof GitError && CONTENDED.test(error.stderr)) || performance.now() > deadline) throw error;
      await sleep(pauseMs * (0.5 + Math.random()), signal);
    }
  }
}
