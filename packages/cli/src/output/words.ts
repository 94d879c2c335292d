const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
] as const;

/** To the nearest of its largest unit: `40s`, `5m`, `3h`, `12d`. */
export function formatSeconds(seconds: number): string {
  const [name, size] = UNITS.find(([, length]) => seconds >= length) ?? ["s", 1];
  return `${Math.max(0, Math.round(seconds / size))}${name}`;
}

export function ageOf(time: string): string {
  return formatSeconds((Date.now() - Date.parse(time)) / 1000);
}

/** `in 3h`, or `5m ago`. */
export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  return seconds > 0 ? `in ${formatSeconds(seconds)}` : `${ageOf(time)} ago`;
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 12);
}
