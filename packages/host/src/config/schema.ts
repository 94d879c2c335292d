import { isAbsolute } from "node:path";
import { worktreesConfigSchema } from "@treelease/managed-worktree/config";
import { referenceConfigSchema } from "@treelease/reference-source/config";
import { z } from "zod";
import { MAX_INTERVAL_SECONDS, MIN_INTERVAL_SECONDS } from "../maintenance/schedule.js";
import type { HostConfig } from "./types.js";

const text = z.string().regex(/^[^\0]*$/, "must not contain NUL");
const name = text.min(1).max(1024);
const path = text.min(1).max(4096);
const interval = z.number().min(MIN_INTERVAL_SECONDS).max(MAX_INTERVAL_SECONDS);
const names = z.array(z.string()).max(1000);
const mounts = z
  .array(path.refine((value) => isAbsolute(value) || value.startsWith("~/"), "must start with / or ~/"))
  .max(1000);

export const resourceSchema = z.strictObject({
  provider: name.describe("git, or a name under providers."),
  config: z.record(z.string(), z.unknown()).optional().describe("The provider's own config."),
  passEnv: names.optional().describe("Variables of the host that the provider's commands get. The run does not."),
});

const sandboxSchema = z.strictObject({
  network: z.boolean().optional().describe("Share the machine's network. Default: false."),
  readOnly: mounts.optional().describe("Further paths that the command may read."),
  writable: mounts.optional().describe("Further paths that the command may write."),
});

const executorSchema = z.strictObject({
  mode: name.optional().describe("The mode that it asks for. It wins over the resource's own."),
  sandbox: z.union([z.boolean(), sandboxSchema]).optional().describe("Confine the command with bubblewrap."),
  env: z.record(z.string(), text).optional().describe("Variables for the run."),
  passEnv: names.optional().describe("Variables of the host that the run gets."),
  timeoutSeconds: z.number().positive().max(MAX_INTERVAL_SECONDS).optional().describe("Default: none."),
});

const bindingSchema = z.strictObject({
  resource: resourceSchema.nullish().describe("Where workspaces come from. Without one, commands run with none."),
  executor: executorSchema.optional(),
});

const bindings = z.record(name, bindingSchema).optional();

/** The config file, less each provider's own config, which the provider checks. */
export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  stateDir: path.optional().describe("Default: treelease in the XDG state folder."),
  bindings: bindings.describe("By name. The one named default is used when none is asked for."),
  scopes: z
    .record(name, z.strictObject({ bindings }))
    .optional()
    .describe("By scope id. A scope's binding replaces the top-level one of the same name."),
  providers: z
    .record(z.string(), z.strictObject({ package: path.describe("The package's name or folder.") }))
    .optional()
    .describe("Providers that installed packages declare, by type."),
  maintenance: z
    .strictObject({
      reconcileSeconds: interval.optional().describe("Default: 5."),
      sweepSeconds: interval.optional().describe("Default: 21600."),
      historyLimit: z.int().min(0).max(100_000).optional().describe("Finished executions to remember. Default: 1000."),
    })
    .optional(),
  pool: z.strictObject({ path: path.describe("Where the Btrfs pool is mounted.") }).optional(),
  reference: referenceConfigSchema.optional(),
  worktrees: worktreesConfigSchema.optional(),
}) satisfies z.ZodType<HostConfig>;
