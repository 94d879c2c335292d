import { constants } from "node:fs";
import { link, lstat, mkdir, open, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { randomId, syncPath, unlessMissing } from "@treelease/system";
import { invalid } from "../errors.js";
import { tool } from "./tools.js";

const LABEL = "treelease";
const SUPERBLOCK = { offset: 0x10000, magicAt: 0x40, labelAt: 0x12b };
const MIB = 2 ** 20;

/** Room beyond the ceiling for checksums, part-filled chunks, the kernel's reserve, and the writes that deleting takes. */
export function imageBytesFor(ceilingBytes: number): number {
  return (Math.ceil((ceilingBytes * 1.25) / MIB) + 1024) * MIB;
}

/** Whether there is a pool's image at a path already. Anything else that holds data is refused. */
export async function isPoolImage(image: string): Promise<boolean> {
  const stats = await unlessMissing(lstat(image));
  if (!stats || (stats.isFile() && stats.size === 0)) return false;
  if (stats.isFile() && (await hasOurLabel(image))) return true;
  throw invalid(
    `${image} exists and is not a pool's image. Nothing that may hold data is formatted.`,
    "Name a file that does not exist. To adopt an empty Btrfs volume, mount it and leave out --image.",
  );
}

/** Formats a new file and then gives it its name, so that no existing file is ever opened for writing. */
export async function createImage(image: string, sizeBytes: number): Promise<void> {
  await mkdir(dirname(image), { recursive: true });
  const temporary = `${dirname(image)}/.treelease-${randomId()}`;
  const file = await open(temporary, "wx", 0o600);
  try {
    await file.truncate(sizeBytes);
    const args = ["--quiet", "--label", LABEL, "--data", "single", "--metadata", "single", temporary];
    await tool("mkfs.btrfs", args, "Install btrfs-progs, and check that the image's file system has room.");
    if ((await unlessMissing(lstat(image)))?.size === 0) await rm(image);
    await link(temporary, image);
  } finally {
    await file.close();
    await rm(temporary);
  }
  await syncPath(dirname(image));
}

async function hasOurLabel(image: string): Promise<boolean> {
  const file = await open(image, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    const { buffer } = await file.read(Buffer.alloc(4096), 0, 4096, SUPERBLOCK.offset);
    const has = (text: string, at: number): boolean => buffer.toString("latin1", at, at + text.length) === text;
    return has("_BHRfS_M", SUPERBLOCK.magicAt) && has(`${LABEL}\0`, SUPERBLOCK.labelAt);
  } finally {
    await file.close();
  }
}
