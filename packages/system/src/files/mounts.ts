import { readFileSync } from "node:fs";
import { statfs } from "node:fs/promises";
import { askSystem } from "../process/table.js";
import { isInside } from "./paths.js";

export interface Mount {
  mountPoint: string;
  type: string;
  source: string;
  /** The mount's options and its file system's. */
  options: string[];
}

export interface DiskSpace {
  totalBytes: number;
  /** What a user other than root may still write. */
  freeBytes: number;
}

/** Every mount, in the order mounted. */
export async function listMounts(): Promise<Mount[]> {
  if (process.platform !== "linux") {
    return [...(await askSystem("mount", [])).matchAll(/^(.*?) on (.*) \((.*)\)$/gm)].map((row) => {
      const [type = "", ...options] = (row[3] ?? "").split(", ");
      return { source: row[1] ?? "", mountPoint: row[2] ?? "", type, options };
    });
  }
  // The kernel answers from its own tables, in less time than one trip to the thread pool takes.
  const lines = readFileSync("/proc/self/mountinfo", "utf8").split("\n").filter(Boolean);
  return lines.map((line) => {
    const fields = line.split(" ").map((field) => field.replace(/\\([0-7]{3})/g, fromOctal));
    const [type = "", source = "", shared = ""] = fields.slice(fields.indexOf("-", 6) + 1);
    return { mountPoint: fields[4] ?? "", type, source, options: `${fields[5]},${shared}`.split(",") };
  });
}

function fromOctal(_escape: string, digits: string): string {
  return String.fromCharCode(Number.parseInt(digits, 8));
}

/** The mount points at or below a real path. Device numbers would miss a bind mount of the same file system. */
export async function mountsInside(dir: string): Promise<string[]> {
  return (await listMounts()).map(({ mountPoint }) => mountPoint).filter((mountPoint) => isInside(mountPoint, dir));
}

/** The mount that holds a real path, which need not exist. */
export async function mountOf(path: string): Promise<Mount | undefined> {
  return (await listMounts())
    .filter(({ mountPoint }) => isInside(path, mountPoint))
    .sort((a, b) => a.mountPoint.length - b.mountPoint.length)
    .at(-1);
}

export async function diskSpaceAt(path: string): Promise<DiskSpace> {
  const { bsize, blocks, bavail } = await statfs(path);
  return { totalBytes: blocks * bsize, freeBytes: bavail * bsize };
}
