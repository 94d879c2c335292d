import { TreeleaseError } from "@treelease/resource-contract";
import { z } from "zod";
import type { AgentTool, AgentToolsOptions, ToolResult, Turn } from "../api.js";
import { toRefusal } from "./refusal.js";

export type Answer = Pick<ToolResult, "value" | "sandbox">;

export interface ToolDefinition<Input> extends Omit<AgentTool, "inputSchema" | "call"> {
  schema: z.ZodType<Input>;
  run(input: Input, turn: Turn): Promise<Answer>;
}

export function defineTool<Input>(
  { schema, run, ...shown }: ToolDefinition<Input>,
  { onError }: Pick<AgentToolsOptions, "onError">,
): AgentTool {
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return Object.freeze({
    ...shown,
    inputSchema: { ...inputSchema, type: "object" as const },
    async call(input: unknown, turn: Turn) {
      try {
        return toResult(await run(parseInput(schema, input), turn), false);
      } catch (error) {
        onError?.(error);
        return toResult({ value: { error: toRefusal(error) } }, true);
      }
    },
  });
}

export function invalidArguments(problem: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `The arguments are not valid. ${problem}`, {
    hint: "Correct them as the tool's description says, and call again.",
  });
}

function parseInput<Input>(schema: z.ZodType<Input>, input: unknown): Input {
  // Models under a strict schema spell an argument that they leave out as null.
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  const given = isObject ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)) : input;
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path, message.slice(0, 200)].join(": "));
  throw invalidArguments(`${problems.join(". ")}.`);
}

function toResult({ value, sandbox }: Answer, isError: boolean): ToolResult {
  const text = JSON.stringify(value);
  // Parsed again, so that the value is exactly what arrives over a wire.
  return { isError, value: JSON.parse(text), text, sandbox };
}
