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

export function findInjectableProblems(options: Injectables & Pick<HostOptions, "stateDir">): ConfigProblem[] {
  const problem = (name: string, message: string, hint: string): ConfigProblem[] => [
    { path: [name], code: "invalid_value", message, hint },
  ];
  const mistyped = Object.entries(TYPES).flatMap(([name, type]) => {
    const value = options[name as keyof Injectables];
    const isRight = value === undefined || (value !== null && typeof value === type);
    return isRight ? [] : problem(name, `must be of type ${type}`, "Correct it, or leave it out.");
  });
  const { status, statusId, stateDir } = options;
  if (statusId === "" || String(statusId).startsWith(JOURNAL_STATUS_ID)) {
    return [...mistyped, ...problem("statusId", "is empty or reserved", "Name it after your runtime.")];
  }
  if (!status || statusId || stateDir) return mistyped;
  // Two nameless runtimes there would each take the other's owners for unknown ones.
  const message = "is needed in the default state directory, which every program of this user shares";
  const hint = "Give a name that stays the same across restarts, or a stateDir of your own.";
  return [...mistyped, ...problem("statusId", message, hint)];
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
