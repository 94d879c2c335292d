import { TreeleaseError } from "@treelease/resource-contract";
import type { WorktreeSettings } from "./api.js";

export interface Settings extends WorktreeSettings {
  inactivitySeconds: number;
  changedPathAllowance: number;
}

const DAY_SECONDS = 24 * 60 * 60;

export const RANGES = {
  inactivitySeconds: { min: 1, max: 3660 * DAY_SECONDS, fallback: 3 * DAY_SECONDS },
  changedPathAllowance: { min: 0, max: 100_000_000, fallback: 1000 },
} as const;

export function resolveSettings(settings: WorktreeSettings): Settings {
  return {
    inactivitySeconds: checkSetting("inactivitySeconds", settings.inactivitySeconds),
    changedPathAllowance: checkSetting("changedPathAllowance", settings.changedPathAllowance),
    disposable: settings.disposable,
  };
}

export function checkSetting(name: keyof typeof RANGES, value: number = RANGES[name].fallback): number {
  const { min, max } = RANGES[name];
  if (Number.isInteger(value) && value >= min && value <= max) return value;
  throw new TreeleaseError("resource_invalid", `${name} cannot be ${String(value).slice(0, 80)}.`, {
    hint: `Give a whole number from ${min} to ${max}.`,
  });
}
