import { GitError } from "@treelease/git";
import { TreeleaseError } from "@treelease/resource-contract";

/** What git says of a revision that no second try will mend, and what that means. */
const FLAWS: [said: RegExp, meaning: string][] = [
  // Git cuts a message at 4 KiB, and so its cause off a path that long.
  [/File name too long|^.{4000}/m, "holds a name, a path or a link that is too long for a file system"],
  [/unable to create symlink .*: No such file/, "holds a link with no target"],
  [/fsck error in packed object|invalid path/, "holds an object that git finds malformed or unsafe"],
];

/** Turns git's failure over a revision's own content into a permanent refusal. Any other error is returned as it is. */
export function blameRevision(error: unknown): unknown {
  if (!(error instanceof GitError)) return error;
  // Git takes the id for a commit's, as it is listed as shallow, until the pack shows otherwise.
  const [, id, type] = /object (\w+) is a commit, not a (\w+)/.exec(error.stderr) ?? [];
  if (id && type) return notACommit(type, id);
  const [, meaning] = FLAWS.find(([said]) => said.test(error.stderr)) ?? [];
  if (!meaning) return error;
  const said = JSON.stringify(error.stderr.split("\n")[0]?.slice(0, 200));
  return new TreeleaseError("resource_unsupported", `The revision ${meaning}. Git said ${said}.`, {
    hint: "Ask for another revision.",
    reason: "revision_unusable",
  });
}

export function notACommit(type: string, id: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `The revision is the ${type} ${id}, not a commit.`, {
    hint: "Give a branch's name, the name of a commit's tag, or a commit's id.",
  });
}
