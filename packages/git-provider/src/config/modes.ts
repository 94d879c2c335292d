export const MODES = ["shared", "work", "fresh", "clone"] as const;

export type Mode = (typeof MODES)[number];

export function isMode(value: unknown): value is Mode {
  return MODES.some((mode) => mode === value);
}

/** `work` and `clone` belong to a Work and outlive its attempts; the others belong to one execution. */
export function belongsToWork(mode: Mode): boolean {
  return mode === "work" || mode === "clone";
}
