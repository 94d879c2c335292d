import type { ConfigProblem } from "@treelease/resource-contract";
import type { HostOptions, Injectables } from "../api.js";
import { isObject } from "../bindings.js";
import { JOURNAL_STATUS_ID } from "../context.js";
import { isProvider } from "../providers/registry.js";

const TYPES: Record<keyof Injectables, string> = {
  ...{ status: "function", statusId: "string", background: "boolean", onEvent: "function" },
  ...{ configDir: "string", env: "object", now: "function", diskSpace: "function" },
};
const REFERENCE_CALLBACKS = ["resolver", "policy", "permits"];

export function findInjectableProblems(options: Injectables): ConfigProblem[] {
  const problem = (name: string, message: string, hint: string): ConfigProblem[] => [
    { path: [name], code: "invalid_value", message, hint },
  ];
  const mistyped = Object.entries(TYPES).flatMap(([name, type]) => {
    const value = options[name as keyof Injectables];
    const isRight = value === undefined || (value !== null && typeof value === type);
    return isRight ? [] : problem(name, `must be of type ${type}`, "Correct it, or leave it out.");
  });
  const { status, statusId } = options;
  const hint = "Give both: a status function, and a name for it that stays the same across restarts.";
  if (status && (!statusId || statusId === JOURNAL_STATUS_ID)) {
    return [
      ...mistyped,
      ...problem("statusId", "must name your status, so that no other host judges its leases", hint),
    ];
  }
  return statusId !== undefined && !status ? [...mistyped, ...problem("status", "is missing", hint)] : mistyped;
}

/** The part of the options that a config file could hold. */
export function writtenPartOf(options: HostOptions): Record<string, unknown> {
  const without = (value: unknown, isCode: (key: string, entry: unknown) => boolean): unknown =>
    isObject(value) ? Object.fromEntries(Object.entries(value).filter((entry) => !isCode(...entry))) : value;
  return {
    ...(without(options, (key) => Object.hasOwn(TYPES, key)) as object),
    providers: without(options.providers, (_type, source) => typeof source === "function" || isProvider(source)),
    reference: without(options.reference, (key, value) => {
      return REFERENCE_CALLBACKS.includes(key) && (value === undefined || typeof value === "function");
    }),
  };
}
