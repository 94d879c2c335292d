import type { LooseEnv } from "@treelease/resource-contract";
import { gitBaselineEnv, gitFields } from "../runner.js";

export interface GitHttpSettings {
  proxy?: string | undefined;
  caFile?: string | undefined;
}

/** The user's and the system's `http.proxy` and `http.sslCAInfo` for a URL. Nothing else of their config is read. */
export async function readGitHttpSettings(url: string, env: LooseEnv): Promise<GitHttpSettings> {
  const fields = await gitFields(
    { cwd: "/", env: gitBaselineEnv(env), pins: { GIT_DIR: "/dev/null" } },
    { verb: "config", flags: ["-z", "--get-urlmatch"], operands: ["http", url], exits: [0, 1] },
  );
  const setting = (key: string): string | undefined =>
    fields.find((field) => field.startsWith(`${key}\n`))?.slice(key.length + 1);
  return { proxy: setting("http.proxy"), caFile: setting("http.sslcainfo")?.replace(/^~(?=\/)/, env.HOME ?? "~") };
}
