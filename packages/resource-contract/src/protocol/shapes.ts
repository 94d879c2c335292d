import { isAbsolute } from "node:path";
import { TreeleaseError } from "../errors.js";
import type { OwnerStatus } from "../owner.js";
import type { ReconcileResult, SweepResult, ValidationResult } from "../provider.js";
import type { Resource } from "../resource.js";

type Fields = Record<string, unknown>;

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An object's fields, less the nulls that other languages write for what is absent. */
export function fieldsOf(value: unknown): Fields {
  return Object.fromEntries(Object.entries(isObject(value) ? value : {}).filter(([, field]) => field !== null));
}

export function parseResource(value: unknown): Resource {
  const { kind, ref, dir, env = {}, data = {}, summary, sandbox } = fieldsOf(value);
  if (!isString(kind) || !isString(ref) || !isPath(dir) || !isString(summary)) {
    throw malformed("a resource needs kind, ref, summary and an absolute dir");
  }
  if (!isObject(data) || !isObject(env) || !Object.values(env).every(isString)) {
    throw malformed("a resource's data is an object, and its env an object of strings");
  }
  const resource = { kind, ref, dir, env: env as Resource["env"], data, summary };
  if (sandbox === undefined) return resource;
  const { writable, readOnly = [] } = fieldsOf(sandbox);
  if (isListOf(writable, isPath) && isListOf(readOnly, isPath)) return { ...resource, sandbox: { writable, readOnly } };
  throw malformed("a resource's sandbox needs are lists of absolute paths");
}

export function parseReconciled(value: unknown): ReconcileResult {
  return { leases: listAt(value, "leases", ["ref", "fate", "reason"]) };
}

export function parseSwept(value: unknown): SweepResult {
  return {
    dryRun: fieldsOf(value).dryRun === true,
    removed: listAt(value, "removed", ["ref", "mode", "dir", "reason"]),
    kept: listAt(value, "kept", ["ref", "mode", "dir", "reason", "why", "detail"]),
  };
}

export function parseValidated(value: unknown): ValidationResult {
  const { defaultMode } = fieldsOf(value);
  const problems = listAt<ValidationResult["problems"][number]>(value, "problems", ["code", "message", "hint"]);
  if (!problems.every(({ path }) => Array.isArray(path))) throw malformed("a problem's path is a list");
  return { problems, ...(isString(defaultMode) && { defaultMode }) };
}

/** Only `null` says that there is no record. Anything else that is not a status throws, which means live. */
export function parseStatus(value: unknown): OwnerStatus | undefined {
  if (value === null) return undefined;
  const { execution, work, excluded } = fieldsOf(value);
  if (isString(execution) && isString(work)) return { execution, work, excluded: excluded === true } as OwnerStatus;
  throw malformed("a status needs execution and work");
}

export function isString(value: unknown): value is string {
  return typeof value === "string";
}

export function isListOf<T>(value: unknown, isItem: (item: unknown) => item is T): value is T[] {
  return Array.isArray(value) && value.every(isItem);
}

function isPath(value: unknown): value is string {
  return isString(value) && isAbsolute(value) && !value.includes("\0");
}

function listAt<T>(value: unknown, name: string, strings: (keyof T & string)[]): T[] {
  const list = isObject(value) ? (value[name] ?? []) : undefined;
  const isItem = (item: unknown): item is Fields => isObject(item) && strings.every((field) => isString(item[field]));
  if (isListOf(list, isItem)) return list.map(fieldsOf) as T[];
  throw malformed(`${name} is a list whose items have ${strings.join(", ")}`);
}

function malformed(rule: string): TreeleaseError {
  return new TreeleaseError("resource_unavailable", `An answer broke the provider protocol: ${rule}.`, {
    hint: "Report it to the author of the program that answered.",
    reason: "protocol",
  });
}
