import { type GitContext, type GitSetting, gitFields, runGit } from "../runner.js";
import { retryWhileContended } from "./retry.js";

export interface ConfigEntry {
  /** `system`, `global`, `local`, `worktree` or `command`. */
  scope: string;
  /** The file that it stands in, as git names it. */
  file: string | undefined;
  /** Lower case, but for a subsection. */
  key: string;
  value: string;
}

/** A repository's settings at one moment, includes followed. */
export class GitConfig {
  readonly entries: readonly ConfigEntry[];

  constructor(entries: readonly ConfigEntry[]) {
    this.entries = entries;
  }

  get(key: string): string | undefined {
    return this.entries.findLast((entry) => entry.key === key)?.value;
  }

  isOn(key: string): boolean {
    return !/^(false|no|off|0|)$/i.test(this.get(key) ?? "");
  }

  matching(pattern: RegExp): GitSetting[] {
    return this.entries.filter(({ key }) => pattern.test(key)).map(({ key, value }) => [key, value]);
  }
}

/** The settings in force, or with `file` those of that one file, without its includes. Reading them runs nothing. */
export async function readConfig(context: GitContext, file?: string): Promise<GitConfig> {
  const source = file === undefined ? [] : ["--no-includes", `--file=${file}`];
  const flags = [...source, "--list", "--show-scope", "--show-origin", "-z"];
  const fields = await gitFields(context, { verb: "config", flags, timeoutMs: 60_000, maxOutputBytes: 2 ** 24 });
  const entries: ConfigEntry[] = [];
  for (let index = 0; index < fields.length; index += 3) {
    const [scope = "", origin = "", setting = ""] = fields.slice(index, index + 3);
    const [key = "", ...lines] = setting.split("\n");
    const value = lines.length === 0 ? "true" : lines.join("\n");
    entries.push({ scope, file: /^file:(.*)$/s.exec(origin)?.[1], key, value });
  }
  return new GitConfig(entries);
}

/** Sets keys in the repository's own config, or in one file. */
export async function setConfig(context: GitContext, settings: readonly GitSetting[], file?: string): Promise<void> {
  const target = file === undefined ? "--local" : `--file=${file}`;
  for (const setting of settings) {
    await retryWhileContended(context, () =>
      runGit(context, { verb: "config", flags: [target, "--replace-all"], paths: setting }),
    );
  }
}

/** The text of a config file with these settings. */
export function formatConfig(settings: readonly GitSetting[]): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  let lastHeader = "";
  return settings
    .map(([key, value]) => {
      const [first, last] = [key.indexOf("."), key.lastIndexOf(".")];
      const header = `[${key.slice(0, first)}${first === last ? "" : ` ${quote(key.slice(first + 1, last))}`}]\n`;
      const line = `${header === lastHeader ? "" : header}\t${key.slice(last + 1)} = ${quote(value)}\n`;
      lastHeader = header;
      return line;
    })
    .join("");
}
