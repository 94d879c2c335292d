import { canTest, exec, tempDir } from "@treelease/fixtures";
import { onTestFinished } from "vitest";

export const canMount = await canTest("mounting", async () => {
  await exec("/", "sh", ["-ec", 'mount -t tmpfs tmpfs "$0"; umount "$0"', await tempDir()]);
});

/** Mounts until the test ends. */
export async function mount(args, dir) {
  await exec("/", "mount", [...args, dir]);
  onTestFinished(async () => void (await exec("/", "umount", [dir])));
  return dir;
}

export const mountTmpfs = (dir) => mount(["-t", "tmpfs", "-o", "size=1m", "tmpfs"], dir);
