import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { flushVolume } from "@treelease/btrfs-pool";
import { exportUnsaved, type Inspection } from "@treelease/git";
import { baselineEnv, TreeleaseError } from "@treelease/resource-contract";
import { assertNoMountInside, isInside, removeTree, runProcess } from "@treelease/system";
import { workTreeOf } from "../layout.js";

interface ExportRequest {
  poolPath: string;
  root: string;
  inspection: Inspection | undefined;
  /** A real path that does not exist yet. */
  toDir: string;
  signal: AbortSignal | undefined;
}

export async function exportWork({ poolPath, root, inspection, toDir, signal }: ExportRequest): Promise<void> {
  if (isInside(toDir, poolPath)) {
    throw new TreeleaseError("resource_invalid", `Cannot export to ${toDir}: it is on the pool.`, {
      hint: "Name a folder outside the pool, or none for one in the state directory.",
    });
  }
  if (inspection?.state === "unsaved") await exportUnsaved(workTreeOf(root), inspection, { toDir, signal });
  else await copyWhole(root, toDir, signal);
}

/** When git cannot say what is work, everything may be. */
async function copyWhole(root: string, toDir: string, signal: AbortSignal | undefined): Promise<void> {
  await assertNoMountInside(root);
  await mkdir(toDir, { mode: 0o700 });
  try {
    // `cp` copies links as links and pipes as pipes, and takes names that are not UTF-8. It drops set-id bits.
    const args = ["-R", "-P", "--preserve=links,timestamps", "--", root, join(toDir, "worktree")];
    const { exitCode, stderr } = await runProcess("cp", args, { env: { ...baselineEnv(), LC_ALL: "C" }, signal });
    if (exitCode !== 0) {
      throw new TreeleaseError("resource_unavailable", `Could not copy the worktree: ${stderr.split("\n")[0]}`, {
        hint: "Mend that, then export it again. The worktree is untouched.",
      });
    }
    await flushVolume(toDir);
  } catch (error) {
    await removeTree(toDir, { within: dirname(toDir) });
    throw error;
  }
}
