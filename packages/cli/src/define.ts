import { type Command, Option } from "commander";
import { parseText } from "./input/values.js";
import { type CommonOptions, Session } from "./session.js";

type Example = readonly [words: string, comment?: string];

interface Help {
  /** One line for the list of commands. */
  summary: string;
  /** More for the command's own help. */
  detail?: string;
  examples?: readonly Example[];
}

/** Adds a command, or a group of them. `usage` is such as `finish <ref>`. */
export function define(parent: Command, usage: string, { summary, detail, examples }: Help): Command {
  const sentence = `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
  const command = parent
    .command(usage)
    .summary(summary)
    .description(detail ? `${sentence} ${detail}` : sentence);
  if (examples) command.addHelpText("after", examplesHelp(examples));
  return command;
}

/** To a command and all below it, so that they are taken anywhere on the line. */
export function addCommonOptions(command: Command): Command {
  for (const below of command.commands) addCommonOptions(below);
  const options = [
    new Option("--config <file>", "default: ~/.config/treelease/config.json").argParser(parseText),
    new Option("--state-dir <dir>", "default: ~/.local/state/treelease").argParser(parseText),
    new Option("--json", "print one JSON value on standard output"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Common options:"));
  return command;
}

export function examplesHelp(examples: readonly Example[]): string {
  const lines = examples.flatMap(([words, comment]) => [
    ...(comment ? [`  # ${comment}`] : []),
    `  ${words.includes("treelease") ? words : `treelease ${words}`}`,
  ]);
  return ["\nExamples:", ...lines].join("\n");
}

/** A commander action that runs `handle` in a session, with the command's options and then its arguments. */
export function action<Options extends object, Args extends unknown[]>(
  handle: (session: Session, options: Options, ...args: Args) => Promise<void>,
): (this: Command) => Promise<void> {
  return function () {
    const options = this.optsWithGlobals<Options & CommonOptions>();
    return new Session(options).run((session) => handle(session, options, ...(this.processedArgs as Args)));
  };
}
