import { gitConfigSchema } from "@treelease/git-provider/config";
import { z } from "zod";
import { GIT } from "../providers/registry.js";
import { configSchema, resourceSchema } from "./schema.js";

/** The published JSON Schema, with the git provider's fields wherever a resource names that provider. */
export function configJsonSchema(): Record<string, unknown> {
  const { $schema: _, ...git } = z.toJSONSchema(gitConfigSchema, { io: "input" });
  const schema = z.toJSONSchema(configSchema, {
    io: "input",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema !== resourceSchema) return;
      jsonSchema.anyOf = [
        { properties: { provider: { const: GIT }, config: { $ref: "#/$defs/git" } }, required: ["config"] },
        { properties: { provider: { not: { const: GIT } } } },
      ];
    },
  });
  return { ...schema, title: "Treelease config", $defs: { git } };
}
