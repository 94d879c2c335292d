import { z } from "zod";
import type { WorktreeSettings } from "./api.js";
import { RANGES } from "./settings.js";

function wholeNumber(name: keyof typeof RANGES, description: string) {
  const { min, max, fallback } = RANGES[name];
  return z.int().min(min).max(max).optional().describe(`${description} Default: ${fallback}.`);
}

/** The `worktrees` section of the config file. */
export const worktreesConfigSchema = z.strictObject({
  inactivitySeconds: wholeNumber("inactivitySeconds", "How long a worktree lasts after its last resume or renewal."),
  changedPathAllowance: wholeNumber("changedPathAllowance", "How many changed paths are within the allowance."),
  disposable: z
    .array(z.string().min(1))
    .optional()
    .describe("Gitignore patterns for the ignored paths that are no work. Default: dependency and build folders."),
}) satisfies z.ZodType<WorktreeSettings>;
