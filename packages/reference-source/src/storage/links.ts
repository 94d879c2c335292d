import { readFile, readlink, symlink, unlink, writeFile } from "node:fs/promises";
import { mapConcurrently } from "@treelease/system";

const CONCURRENCY = 8;

/** Turns each of these links that could lead outside the tree into a plain file of its target. Returns those. */
export async function disarmLinks(treeDir: string, links: readonly string[]): Promise<string[]> {
  const disarmed = await mapConcurrently(links, CONCURRENCY, async (link) => {
    const path = bytesOf(treeDir, link);
    const target = await readlink(path, "latin1");
    if (staysInside(link, target)) return [];
    await unlink(path);
    await writeFile(path, target, { encoding: "latin1", flag: "wx" });
    return [link];
  });
  return disarmed.flat();
}

export async function restoreLinks(treeDir: string, links: readonly string[]): Promise<void> {
  await mapConcurrently(links, CONCURRENCY, async (link) => {
    const path = bytesOf(treeDir, link);
    const target = await readFile(path);
    await unlink(path);
    await symlink(target, path);
  });
}

/**
 * A link may climb through its own folders, which are real, and then only descend. Whatever it meets on the way down
 * obeys the same rule, so no chain of links gets out, and a refresh need not look at the links that it left alone.
 */
export function staysInside(link: string, target: string): boolean {
  const steps = target.split("/").filter((step) => step !== "" && step !== ".");
  const climbs = steps.lastIndexOf("..") + 1;
  const isClimbFirst = steps.slice(0, climbs).every((step) => step === "..");
  return !target.startsWith("/") && isClimbFirst && climbs < link.split("/").length;
}

function bytesOf(treeDir: string, link: string): Buffer {
  return Buffer.concat([Buffer.from(`${treeDir}/`), Buffer.from(link, "latin1")]);
}
