import { resolve } from "node:path";
import { isValidEnvName, type LooseEnv, TreeleaseError } from "@treelease/resource-contract";
import type { ReferenceSourceOptions } from "./api.js";

const DAY_SECONDS = 24 * 60 * 60;
export const YEAR_SECONDS = 365 * DAY_SECONDS;

export const DEFAULTS = {
  validationSeconds: 300,
  refreshCooldownSeconds: 300,
  maxActive: 2,
  maxEntries: 500_000,
  waitSeconds: 600,
  stallSeconds: 30,
};

export const RANGES: Record<keyof typeof DEFAULTS, { min: number; max: number; isWhole?: boolean }> = {
  validationSeconds: { min: 0, max: YEAR_SECONDS },
  refreshCooldownSeconds: { min: 0, max: YEAR_SECONDS },
  maxActive: { min: 1, max: 64, isWhole: true },
  maxEntries: { min: 1, max: 10_000_000, isWhole: true },
  waitSeconds: { min: 0, max: DAY_SECONDS },
  stallSeconds: { min: 0.01, max: DAY_SECONDS },
};

/** The options, checked and with their defaults. */
export interface Settings
  extends Readonly<typeof DEFAULTS>,
    Pick<ReferenceSourceOptions, "pool" | "resolver" | "policy" | "permits" | "npmRegistry"> {
  /** Our folder of the state directory. */
  dir: string;
  allowOrigins: ReadonlySet<string>;
  credentials: ReadonlyMap<string, { username: string; passwordEnv: string }>;
  env: LooseEnv;
  now: () => number;
}

export function toSettings(options: ReferenceSourceOptions): Settings {
  const { stateDir, pool, resolver, policy, permits, npmRegistry, allowOrigins = [] } = options;
  if (typeof stateDir !== "string" || stateDir === "") throw invalid("stateDir", "a folder's path");
  const amounts = { ...DEFAULTS };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    const { min, max, isWhole } = RANGES[name];
    const value = options[name] ?? DEFAULTS[name];
    const isNumber = isWhole ? Number.isInteger(value) : Number.isFinite(value);
    if (!isNumber || value < min || value > max) {
      throw invalid(name, `a ${isWhole ? "whole " : ""}number from ${min} to ${max}`);
    }
    amounts[name] = value;
  }
  if (!Array.isArray(allowOrigins) || !allowOrigins.every(isOrigin)) {
    throw invalid("allowOrigins", "a list of origins without a path, such as http://127.0.0.1:3000");
  }
  if (npmRegistry !== undefined && !isWebUrl(npmRegistry)) throw invalid("npmRegistry", "an http or https URL");
  const credentials = new Map(Object.entries(options.credentials ?? {}));
  for (const [name, credential] of credentials) {
    const { username, passwordEnv } = credential ?? {};
    if (typeof username !== "string" || username.includes(":") || !isValidEnvName(passwordEnv ?? "")) {
      throw invalid(`credentials.${name}`, "a username without a colon and a passwordEnv that names a variable");
    }
  }
  return {
    ...amounts,
    ...{ pool, resolver, policy, permits, npmRegistry, credentials },
    dir: resolve(stateDir, "reference"),
    allowOrigins: new Set(allowOrigins.map((origin) => new URL(origin).origin)),
    env: options.env ?? process.env,
    now: options.now ?? Date.now,
  };
}

export function isWebUrl(text: string): boolean {
  return URL.canParse(text) && /^https?:$/.test(new URL(text).protocol);
}

export function isOrigin(text: string): boolean {
  return isWebUrl(text) && new URL(text).href === `${new URL(text).origin}/`;
}

function invalid(name: string, expected: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", `The reference setting ${name} must be ${expected}.`, {
    hint: `Correct ${name}, or leave it out.`,
  });
}
