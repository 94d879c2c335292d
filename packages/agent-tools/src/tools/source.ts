import type { SourceResult } from "@treelease/reference-source";
import { z } from "zod";
import type { AgentTool, AgentToolsOptions } from "../api.js";
import { defineTool } from "./define.js";
import { explain } from "./refusal.js";

export const urlSchema = z.string().trim().min(1).max(2048);
export const revSchema = z.string().trim().min(1).max(1024);

const DESCRIPTION = `Get the source of a git repository or an npm package, to read it. Use this in place of git clone.
Returns dir, a shared read-only directory, and the commit that it holds now. This is enough for looking things up.
A later request, yours or another's, can move dir to a newer commit. To edit, build or test the source, or to read it over several steps at one fixed commit, pass the returned commit to reference_worktree.
freshness is "stale" when a refresh failed: dir then holds the commit as of refreshedAt, and refreshError says why.
There is nothing to release. After heldUntil the directory may be removed, so call again; that is cheap.
If the request is refused, follow the hint. Do not fetch the source some other way.`;

export function sourceTool(options: AgentToolsOptions): AgentTool {
  const { reference, holdSeconds = 3600 } = options;
  return defineTool(
    {
      name: "reference_source",
      title: "Read reference source",
      description: DESCRIPTION,
      annotations: { readOnlyHint: true, destructiveHint: false, openWorldHint: true },
      schema: z.strictObject({
        url: urlSchema.describe("The repository's https URL, or npm:name@version. npm:name is the installed version."),
        rev: revSchema.describe("A branch, a tag or a full commit id. Default: the default branch.").optional(),
      }),
      async run({ url, rev }, { authority, projectDir, signal, onProgress }) {
        const source = await reference.get({ authority, url, rev, holdSeconds, projectDir, signal, onProgress });
        const { dir, commit, heldUntil } = source;
        return { value: { dir, url: source.url, commit, ...freshnessOf(source), heldUntil, package: source.package } };
      },
    },
    options,
  );
}

export function freshnessOf(source: Pick<SourceResult, "freshness" | "refreshedAt" | "refreshError">): object {
  const { freshness, refreshedAt, refreshError } = source;
  return { freshness, refreshedAt, refreshError: refreshError && explain(refreshError) };
}
