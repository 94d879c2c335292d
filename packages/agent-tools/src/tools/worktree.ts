import type { ManagedWorktree, WorktreeInfo } from "@treelease/managed-worktree";
import { z } from "zod";
import type { AgentTool, AgentToolsOptions, Turn } from "../api.js";
import { type Answer, defineTool, invalidArguments } from "./define.js";
import { freshnessOf, revSchema, urlSchema } from "./source.js";

const DESCRIPTION = `Get and manage a private, writable git worktree of reference source at one fixed commit.
You need one to edit, build or test that source, or to read it over several steps without it changing. For plain reading, reference_source is enough. Never use git clone or copy the shared directory instead.
Actions:
- create (url, commit): returns id, dir, commit, expiresAt and limitBytes. Work only inside dir. Writes past limitBytes fail.
- resume (id): come back to it, in a later turn or after it was retained. Moves expiresAt.
- renew (id): moves expiresAt during long work. Only resume and renew do: reading, writing and running commands do not.
- changes (id, patch): the paths that differ from the starting commit.
- release (id): call it when you are done, from outside dir.
- list: your worktrees.
On release or expiry it is removed if it holds nothing unsaved. Otherwise it is retained for a person to decide on. The id of a removed worktree is dead: create another. If a request is refused, follow the hint.`;

const schema = z.strictObject({
  action: z.enum(["create", "resume", "renew", "changes", "release", "list"]),
  url: urlSchema.describe("For create: the same url as for reference_source.").optional(),
  commit: revSchema
    .describe("For create: the commit that reference_source reported. Default: the default branch's.")
    .optional(),
  id: z.string().trim().min(1).max(200).describe("For resume, renew, changes and release: from create.").optional(),
  patch: z.boolean().describe("For changes: also return a patch.").optional(),
});

type Input = z.infer<typeof schema>;

const TAKES: Record<Input["action"], readonly string[]> = {
  create: ["url", "commit"],
  resume: ["id"],
  renew: ["id"],
  changes: ["id", "patch"],
  release: ["id"],
  list: [],
};

// A result goes into a model's context.
const MAX_LISTED = 200;
const MAX_PATCH_BYTES = 64 * 1024;

export function worktreeTool(options: AgentToolsOptions): AgentTool {
  return defineTool(
    {
      name: "reference_worktree",
      title: "Work on reference source",
      description: DESCRIPTION,
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
      schema,
      run: (input, turn) => run(options.worktrees, input, turn),
    },
    options,
  );
}

async function run(worktrees: AgentToolsOptions["worktrees"], input: Input, turn: Turn): Promise<Answer> {
  const { action, ...given } = input;
  // Ignoring one would mislead: resume with a commit does not move the worktree there.
  const [stray] = Object.entries(given).find(([name, value]) => value && !TAKES[action].includes(name)) ?? [];
  if (stray) throw invalidArguments(`The action ${action} takes no ${stray}.`);
  const required = (name: "id" | "url"): string => {
    if (input[name] === undefined) throw invalidArguments(`The action ${action} needs ${name}.`);
    return input[name];
  };
  const { authority, worker, signal, projectDir, onProgress } = turn;
  const caller = { authority, worker, signal };
  switch (action) {
    case "create": {
      const request = { ...caller, url: required("url"), commit: input.commit, projectDir, onProgress };
      const created = await worktrees.create(request);
      return handOut(created, freshnessOf(created));
    }
    case "resume":
    case "renew":
      return handOut(await worktrees[action]({ ...caller, id: required("id") }));
    case "release":
      return { value: await worktrees.release({ ...caller, id: required("id") }) };
    case "changes": {
      const request = { authority, signal, id: required("id"), patch: input.patch, maxPatchBytes: MAX_PATCH_BYTES };
      const { id, start, head, commits, count, paths, patch } = await worktrees.changes(request);
      return { value: { id, start, head, commits, count, paths: paths.slice(0, MAX_LISTED), patch } };
    }
    case "list": {
      // The services also know an operator. A turn is never one.
      const all = await worktrees.list({ authority: { ...authority } });
      return { value: { count: all.length, worktrees: all.slice(-MAX_LISTED).map(describe) } };
    }
  }
}

function handOut(worktree: ManagedWorktree, more?: object): Answer {
  const call = (action: string): string =>
    `Call reference_worktree with ${JSON.stringify({ action, id: worktree.id })}`;
  const instructions = {
    renew: `${call("renew")} before expiresAt. Working in it does not renew it.`,
    release: `${call("release")} when you are done.`,
  };
  return { value: { ...describe(worktree), ...more, instructions }, sandbox: worktree.sandbox };
}

function describe({ id, dir, packageDir, url, commit, state, reason, expiresAt, limitBytes }: WorktreeInfo): object {
  return { id, dir, packageDir, url, commit, state, reason, expiresAt, limitBytes };
}
