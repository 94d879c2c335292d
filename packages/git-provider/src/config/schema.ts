import { isValidRefName } from "@treelease/git";
import type { ConfigProblem } from "@treelease/resource-contract";
import { z } from "zod";
import { isValidBranchTemplate } from "./branch-name.js";
import { MODES } from "./modes.js";
import { isCleanRelativePath, isSparseFolder, MAX_LIST_LENGTH } from "./paths.js";

const TEN_YEARS_SECONDS = 10 * 365 * 86_400;
const INSIDE = "must be a relative path inside the checkout, without .. or .git";

const text = z
  .string()
  .min(1)
  .max(65_536)
  .refine((value) => !value.includes("\0"), "must not contain NUL");
const refName = z.string().refine(isValidRefName, "must be a name that git allows for a ref");
const list = <Item extends z.ZodType>(item: Item) => z.array(item).max(MAX_LIST_LENGTH);
const timeout = z
  .number()
  .positive()
  .max(7 * 86_400);

/** The git provider's config as it is written. The defaults are in `resolve.ts`. */
export const gitConfigSchema = z
  .strictObject({
    checkout: text.describe("The root of the main checkout. A relative path starts at the config file's folder."),
    mode: z.enum(MODES).optional().describe("The mode for a request that names none. Default: shared."),
    remote: refName.optional().describe("Default: origin."),
    baseBranch: refName.optional().describe("Default: the remote's default branch."),
    branchTemplate: z
      .string()
      .refine(isValidBranchTemplate, "must give a valid branch name, with only {work} and {scope} in braces")
      .optional()
      .describe("The branch of work and clone workspaces. Default: agent/work-{work}."),
    sign: z.boolean().optional().describe("Leave commit and tag signing as configured. Default: false."),
    copy: list(z.string().refine(isCleanRelativePath, INSIDE))
      .optional()
      .describe("Files, folders or patterns to copy from the checkout at every acquisition."),
    worktreeInclude: z
      .boolean()
      .optional()
      .describe("Copy the ignored files that .worktreeinclude names. Default: true, but false in a sandbox."),
    setup: text.optional().describe("A shell command that prepares a workspace."),
    setupWhen: list(z.string().refine(isCleanRelativePath, INSIDE))
      .optional()
      .describe("Run setup again when one of these files changes, and not at all if none exists."),
    setupTimeoutSeconds: timeout.optional().describe("For setup, teardown and the post-checkout hook. Default: 1800."),
    teardown: text.optional().describe("A shell command that runs in a workspace before it is removed."),
    dotenv: z.boolean().optional().describe("Put the checkout's .env in the environment. Default: false."),
    ports: z.boolean().optional().describe("Give each lease a block of ten free ports. Default: true."),
    submodules: z.boolean().optional().describe("Check out submodules. Default: true."),
    sparse: list(z.string().refine(isSparseFolder, INSIDE))
      .optional()
      .describe("Check out only these folders and the top-level files. Default: as the checkout does."),
    retainFailedSeconds: z
      .number()
      .min(0)
      .max(TEN_YEARS_SECONDS)
      .optional()
      .describe("How long a failed owner's workspace stays. Default: 86400."),
    onUnsaved: z
      .enum(["rescue", "keep", "discard"])
      .optional()
      .describe("What happens to unsaved work in a workspace that is due for removal. Default: rescue."),
    rescue: z
      .strictObject({
        maxBytes: z
          .int()
          .min(0)
          .optional()
          .describe("A workspace with more unsaved than this is kept. Default: 1 GiB."),
      })
      .optional(),
    disposable: list(text)
      .optional()
      .describe(
        "Gitignore patterns for further ignored paths that are no work. A leading ! takes one off the default list.",
      ),
    stopStrays: z
      .enum(["own", "all"])
      .optional()
      .describe("Which processes removal stops: the lease's own, or all that use it. Default: own."),
    diskFullPercent: z
      .number()
      .gt(0)
      .max(100)
      .optional()
      .describe("Refuse a workspace that fills the disk past this. 100 turns the check off. Default: 90."),
    diskReserveBytes: z.int().min(0).optional().describe("The most that the check keeps free. Default: 10 GiB."),
    fetchTimeoutSeconds: timeout.optional().describe("Default: 300."),
    lockTimeoutSeconds: timeout
      .optional()
      .describe(
        "How long to wait for another process, on top of setupTimeoutSeconds where there is a setup. Default: 45.",
      ),
    pool: z.boolean().optional().describe("Make workspaces as snapshots on the Btrfs pool. Default: false."),
    warm: z
      .strictObject({
        spares: z
          .int()
          .min(0)
          .max(256)
          .optional()
          .describe("Ready trees to keep. 0 also turns recycling off. Default: 1."),
        setup: z
          .boolean()
          .optional()
          .describe("Run setup in spares ahead of time. Needs setup and setupWhen. Default: false."),
        idleSeconds: z
          .number()
          .min(0)
          .max(86_400)
          .optional()
          .describe("The quiet time before spares are refilled. Default: 1."),
      })
      .optional(),
  })
  .refine((config) => !config.warm?.setup || (config.setup && config.setupWhen?.length), {
    path: ["warm", "setup"],
    message: "needs setup and setupWhen, so that a prepared spare can tell when it is out of date",
  });

export type GitConfigInput = z.infer<typeof gitConfigSchema>;

/** Every fault in a config, without its values. */
export function findConfigProblems(config: unknown): ConfigProblem[] {
  return (gitConfigSchema.safeParse(config).error?.issues ?? []).flatMap((issue): ConfigProblem[] => {
    const path = issue.path.map((part) => (typeof part === "number" ? part : String(part)));
    if (issue.code !== "unrecognized_keys") {
      return [
        {
          path,
          code: "invalid_value",
          message: issue.message,
          hint: "Correct the value; docs/config.md lists what is allowed.",
        },
      ];
    }
    return issue.keys.map((key) => {
      const plain = key.replace(/[_-]/g, "").toLowerCase();
      const meant =
        path.length === 0 && Object.keys(gitConfigSchema.shape).find((name) => name.toLowerCase() === plain);
      const hint = meant ? `Did you mean ${meant}?` : "Remove it; docs/config.md lists the fields.";
      return { path: [...path, key], code: "unknown_field", message: "is not a field of the git provider", hint };
    });
  });
}
