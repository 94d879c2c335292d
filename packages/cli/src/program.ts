import { TreeleaseError } from "@treelease/resource-contract";
import { Command, CommanderError } from "commander";
import { addCommonOptions, examplesHelp } from "./define.js";
import { reportError, survivePipes } from "./output/report.js";

type Loader = () => Promise<{ register(program: Command): void }>;

/** In the order of the help. Only the command that is named gets loaded. */
const COMMANDS: Record<string, Record<string, Loader>> = {
  "Workspaces:": {
    run: () => import("./commands/run.js"),
    acquire: () => import("./commands/acquire.js"),
    finish: () => import("./commands/finish.js"),
    list: () => import("./commands/list.js"),
    path: () => import("./commands/path.js"),
    changes: () => import("./commands/changes.js"),
    history: () => import("./commands/history.js"),
    warm: () => import("./commands/warm.js"),
  },
  "Cleanup:": {
    rescue: () => import("./commands/rescue.js"),
    review: () => import("./commands/review.js"),
    reconcile: () => import("./commands/reconcile.js"),
    sweep: () => import("./commands/sweep.js"),
    daemon: () => import("./commands/daemon.js"),
  },
  "Set-up:": {
    doctor: () => import("./commands/doctor.js"),
    config: () => import("./commands/config.js"),
    trust: () => import("./commands/trust.js"),
  },
  "Reference source (needs a Btrfs pool):": {
    pool: () => import("./commands/pool.js"),
    grant: () => import("./commands/grant.js"),
    source: () => import("./commands/source.js"),
    worktree: () => import("./commands/worktree.js"),
  },
  "For other programs:": {
    mcp: () => import("./commands/mcp.js"),
    hook: () => import("./commands/hook.js"),
    "provider-serve": () => import("./commands/provider-serve.js"),
  },
};

/** What to type in place of `git worktree`'s commands. */
const IN_PLACE_OF = new Map([
  ["add", "acquire --branch NAME"],
  ["remove", "finish REF"],
  ["rm", "finish REF"],
  ["prune", "sweep"],
]);

const EXAMPLES = [
  ["run -- npm test", "in a clean checkout of the remote's head"],
  ["run --mode work --work issue-12 -- claude", "on a branch that the next run finds again"],
  ["list", "see what is leased"],
  ["rescue list", "see the unsaved work that cleanup put aside"],
] as const;

export async function runProgram(argv: string[], version: string): Promise<void> {
  survivePipes();
  const ownWords = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const json = ownWords.includes("--json");
  const program = await buildProgram(argv[0], version, json);
  try {
    await program.parseAsync(argv.length === 0 ? ["--help"] : argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    reportError(usageError(error, program, ownWords), json);
    process.exitCode = 2;
  }
}

async function buildProgram(wanted: string | undefined, version: string, json: boolean): Promise<Command> {
  const program = new Command("treelease")
    .description("A git workspace for every agent or job, cleaned up without losing work.")
    .version(version, "-V, --version", "print the version")
    .helpOption("-h, --help", "print help")
    .helpCommand(false)
    .enablePositionalOptions()
    .exitOverride()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {}, ...(json && { writeErr: () => {} }) })
    .addHelpText("after", examplesHelp(EXAMPLES));
  const all = Object.entries(COMMANDS).flatMap(([group, loaders]) =>
    Object.entries(loaders).map(([name, load]) => ({ group, name, load })),
  );
  const named = all.filter(({ name }) => name === (wanted === "ls" ? "list" : wanted));
  for (const { group, load } of named.length > 0 ? named : all) (await load()).register(program.commandsGroup(group));
  return addCommonOptions(program.helpCommand("help [command]", "print a command's help"));
}

function usageError(error: CommanderError, program: Command, words: string[]): TreeleaseError {
  const names = [program.name()];
  let command = program;
  for (const word of words) {
    const next = command.commands.find((candidate) => candidate.name() === word);
    if (next) names.push(word);
    command = next ?? command;
  }
  const message =
    error.code === "commander.help"
      ? `${names.join(" ")} needs one of: ${command.commands.map((next) => next.name()).join(", ")}.`
      : error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase()).replace("\n(Did", " (did");
  const meant = IN_PLACE_OF.get(words[0] ?? "");
  const hint = `${meant ? `Try treelease ${meant}. ` : ""}See ${names.join(" ")} --help.`;
  return new TreeleaseError("resource_invalid", message, { hint, reason: "usage" });
}
