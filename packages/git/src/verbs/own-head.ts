import { TreeleaseError } from "@treelease/resource-contract";
import { locateRepository } from "./locate.js";
import { resolveCommits } from "./refs.js";

/** Each work tree has a HEAD, a FETCH_HEAD and a few refs of its own. This gives a revision that means to `checkout` what it meant in `cwd`. */
export async function translateRevision(revision: string, cwd: string, checkout: string): Promise<string> {
  if (!/^(([A-Z_]*HEAD|@)($|[~^]|@?\{)|refs\/(worktree|bisect|rewritten)\/)/.test(revision)) return revision;
  const [here, main] = await Promise.all([locateRepository({ cwd }), locateRepository({ cwd: checkout })]);
  if ("refusal" in here || "refusal" in main || here.gitDir === main.gitDir) return revision;
  const commit = here.commonDir === main.commonDir && (await resolveCommits({ cwd }, [revision])).get(revision);
  if (commit) return commit;
  throw new TreeleaseError("resource_invalid", `${revision} in ${here.topLevel} is no commit of ${checkout}.`, {
    hint: "Name a branch or a commit that the main checkout or its remote has.",
  });
}
