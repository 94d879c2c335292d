import { gitConfigSchema } from "@treelease/git-provider/config";
import type { ConfigProblem } from "@treelease/resource-contract";
import { z } from "zod";
import type { Path } from "./diagnostics.js";
import { configSchema } from "./schema.js";

/** Where a config departs from the schema. No message repeats a value. */
export function findShapeProblems(config: unknown): ConfigProblem[] {
  return (configSchema.safeParse(config).error?.issues ?? []).flatMap((issue) => problemsOf(issue, []));
}

function problemsOf(issue: z.core.$ZodIssue, parent: Path): ConfigProblem[] {
  const path = [...parent, ...issue.path.map((part) => (typeof part === "number" ? part : String(part)))];
  // Of `true` or an object, the object is the choice whose faults are worth telling.
  if (issue.code === "invalid_union") return (issue.errors.at(-1) ?? []).flatMap((inner) => problemsOf(inner, path));
  if (issue.code !== "unrecognized_keys") {
    return [
      {
        path,
        code: "invalid_value",
        message: issue.message,
        hint: "Correct it; docs/config.md lists what is allowed.",
      },
    ];
  }
  const fields = fieldsAt(configSchema, path);
  const plain = (key: string): string => key.replace(/[_-]|s$/g, "").toLowerCase();
  return issue.keys.map((key) => {
    const meant = fields.find((field) => plain(field) === plain(key));
    const isGits = path.length <= 3 && Object.hasOwn(gitConfigSchema.shape, key);
    const otherwise = isGits
      ? "It is the git provider's field: move it to bindings.<name>.resource.config."
      : `Remove it, or use one of ${fields.join(", ")}.`;
    const hint = meant ? `Did you mean ${meant}?` : otherwise;
    return { path: [...path, key], code: "unknown_field", message: "is not a field here", hint };
  });
}

function fieldsAt(schema: z.core.$ZodType | undefined, path: Path): string[] {
  const [key, ...rest] = path;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return fieldsAt(schema.unwrap(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => fieldsAt(option, path));
  if (schema instanceof z.ZodRecord) return fieldsAt(schema.valueType, rest);
  if (!(schema instanceof z.ZodObject)) return [];
  return key === undefined ? Object.keys(schema.shape) : fieldsAt(schema.shape[key], rest);
}
