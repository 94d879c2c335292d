import { z } from "zod";
import type { ReferenceSettings } from "./api.js";
import { DEFAULTS, isOrigin, isWebUrl, RANGES } from "./settings.js";

function amount(name: keyof typeof RANGES, description: string): z.ZodOptional<z.ZodNumber> {
  const { min, max, isWhole } = RANGES[name];
  const number = z.number().min(min).max(max);
  return (isWhole ? number.int() : number).describe(`${description} Default: ${DEFAULTS[name]}.`).optional();
}

/** The `reference` section of the config file. */
export const referenceConfigSchema = z.strictObject({
  validationSeconds: amount("validationSeconds", "How long a successful access check stands."),
  refreshCooldownSeconds: amount("refreshCooldownSeconds", "How long after a refresh requests reuse the source."),
  maxActive: amount("maxActive", "Acquisitions and refreshes at once, across all processes."),
  maxEntries: amount("maxEntries", "Files, folders and links in one revision."),
  waitSeconds: amount("waitSeconds", "How long a request waits for its turn."),
  stallSeconds: amount("stallSeconds", "How long a server may stay silent."),
  allowOrigins: z
    .array(z.string().refine(isOrigin, "Expected an origin without a path, such as http://127.0.0.1:3000"))
    .describe("Origins admitted although they are plain http or not public.")
    .optional(),
  credentials: z
    .record(
      z.string().min(1),
      z.strictObject({
        username: z.string().regex(/^[^:]*$/, "A user name cannot hold a colon"),
        passwordEnv: z.string().regex(/^[A-Za-z_][A-Za-z0-9_]*$/, "Expected the name of an environment variable"),
      }),
    )
    .describe("What a grant can name. A credential grants nothing by itself.")
    .optional(),
  npmRegistry: z
    .string()
    .refine(isWebUrl, "Expected an http or https URL")
    .describe("Where npm: names are looked up.")
    .optional(),
}) satisfies z.ZodType<ReferenceSettings>;

export type ReferenceConfig = z.infer<typeof referenceConfigSchema>;
