const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** A size as messages spell it: `300 MiB`, `1.5 GiB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}
