import { createHash } from "node:crypto";
import { baselineEnv } from "@treelease/resource-contract";
import { runProcess } from "../process/run.js";
import { mountsInside } from "./mounts.js";

/** Names the state of a tree by the change time of everything in it, which no program can set back. It reads no file. */
export async function digestOfTree(dir: string, signal?: AbortSignal): Promise<string> {
  // Always staying on one device would also skip nested Btrfs subvolumes.
  const bounds = (await mountsInside(dir)).length > 0 ? ["-xdev"] : [];
  const hash = createHash("sha256");
  const options = { cwd: "/", env: baselineEnv(), signal, onStdout: (chunk: Buffer): unknown => hash.update(chunk) };
  // Only GNU find prints times itself.
  const print =
    process.platform === "linux" ? ["-printf", "%i %s %C@\\n"] : ["-exec", "stat", "-f%i %z %Fc", "{}", "+"];
  await runProcess("find", [dir, ...bounds, ...print], options);
  return hash.digest("hex");
}
