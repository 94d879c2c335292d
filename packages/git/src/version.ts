import { type GitContext, runGit } from "./runner.js";

const OLDEST_SUPPORTED = [2, 39] as const;

export interface GitVersion {
  /** Such as `2.43.0`. */
  version: string;
  isSupported: boolean;
  oldestSupported: string;
}

export async function gitVersion(context: GitContext): Promise<GitVersion> {
  const { stdout } = await runGit(context, { verb: "version" });
  const version = /\d+\.\d+\S*/.exec(stdout.toString())?.[0] ?? "unknown";
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const isSupported = (major - OLDEST_SUPPORTED[0] || minor - OLDEST_SUPPORTED[1]) >= 0;
  return { version, isSupported, oldestSupported: OLDEST_SUPPORTED.join(".") };
}
