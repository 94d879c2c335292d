import { join } from "node:path";
import { exec } from "@treelease/fixtures";
import { mapConcurrently } from "@treelease/system";
import { ROOT } from "../../workspace.js";
import { blocksIn, type Page } from "./pages.js";

interface Help {
  commands: string[];
  /** Each flag, and whether a value follows it. */
  flags: Map<string, boolean>;
}

const BIN = join(ROOT, "packages/cli/bin/treelease.cjs");
/** Where a shell, or a program that takes a command after `--`, would start it. */
const INVOCATION = /(?:^|[(|;&`]|\s--\s)\s*(?:(?:\$|\w+=\S*|sudo|npx|pnpm|exec|time)\s+)*treelease(?=(\s[^()|;&`]*))/g;
const WORD = /(?:"[^"]*"|'[^']*'|\S)+/g;
const helps = new Map<string, Promise<Help>>();

/** Every `treelease` command line with a command or a flag that the built program's help does not have. */
export async function checkCommands(pages: Page[]): Promise<string[]> {
  const problems = await mapConcurrently(blocksIn(pages, "sh"), 4, async ({ path, line, text }) => {
    const found = await Promise.all(text.replaceAll("\\\n", " ").split("\n").flatMap(invocationsIn).map(problemOf));
    return found.flatMap((problem) => (problem ? `${path}:${line}: ${problem}` : []));
  });
  return problems.flat();
}

function invocationsIn(line: string): string[][] {
  const code = line.replace(/(^|\s)#.*/, "");
  return [...code.matchAll(INVOCATION)].map(([, rest = ""]) => rest.match(WORD) ?? []);
}

async function problemOf(words: string[]): Promise<string | undefined> {
  const names: string[] = [];
  const named = (): string => ["treelease", ...names].join(" ");
  let help = await helpOf(names);
  for (let index = 0; index < words.length && words[index] !== "--"; index++) {
    const word = words[index] ?? "";
    if (/^--?[a-z]/i.test(word)) {
      const [flag = "", value] = word.split("=");
      if (!help.flags.has(flag)) return `${named()} has no flag ${flag}`;
      if (/^(--help|--version|-h|-V)$/.test(flag)) return undefined;
      if (help.flags.get(flag) && value === undefined) index++;
    } else if (help.commands.length > 0) {
      if (!help.commands.includes(word)) return `${named()} has no command ${word}`;
      if (word === "help") continue;
      names.push(word);
      help = await helpOf(names);
    }
  }
  return help.commands.length > 0 && words[0] !== "help" ? `${named()} needs a command` : undefined;
}

function helpOf(names: string[]): Promise<Help> {
  const help = helps.get(names.join(" ")) ?? exec(ROOT, process.execPath, [BIN, ...names, "--help"]).then(parseHelp);
  helps.set(names.join(" "), help);
  return help;
}

function parseHelp(text: string): Help {
  const listed = text.replace(/^(Arguments|Examples):\n( .*\n?)*/gm, "");
  const flags = [...listed.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( <)?/gm)].flatMap(([, short, long, value]) =>
    [short, long].flatMap((flag) => (flag ? [[flag, value !== undefined] as const] : [])),
  );
  return { commands: listed.match(/(?<=^ {2})[a-z][\w-]*/gm) ?? [], flags: new Map(flags) };
}
