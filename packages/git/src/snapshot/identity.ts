import { gitFields } from "../runner.js";

export interface Committer {
  name: string;
  email: string;
}

/** Who commits on this host outside any repository, if git has been told. */
export async function hostCommitter(): Promise<Committer | undefined> {
  const command = { verb: "config", flags: ["--null", "--get-regexp"], operands: ["^user\\.(name|email)$"] };
  const entries = await gitFields({ cwd: "/" }, { ...command, exits: [0, 1] });
  const last = (key: string) => entries.findLast((entry) => entry.startsWith(`${key}\n`))?.slice(key.length + 1);
  const [name, email] = [last("user.name"), last("user.email")];
  return name && email ? { name, email } : undefined;
}
