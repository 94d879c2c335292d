// Each suite runs in a process of its own, so that none inherits another's memory or warm code.
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism, cpus, release, tmpdir } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { canTestPool, git, tempDir } from "@treelease/fixtures";
import { removeTree } from "@treelease/system";
import { PROJECT_ROOT } from "./cli-path.js";
import { generatedRepository } from "./generate.js";
import { HEADER, type Row } from "./report.js";
import { openSubject, type Subject } from "./subject.js";

interface Suite {
  /** `smallest`: its figures do not depend on the repository. `project`: it needs a pnpm project. */
  on: "each" | "smallest" | "project";
  needsPool?: boolean;
}

const SUITES: Record<string, Suite> = {
  workspaces: { on: "each" },
  clones: { on: "each" },
  cli: { on: "each" },
  protocol: { on: "smallest" },
  prepared: { on: "project" },
  pool: { on: "each", needsPool: true },
  reference: { on: "each", needsPool: true },
  review: { on: "smallest", needsPool: true },
  peers: { on: "each" },
};
const USAGE = `pnpm bench [SUITE...|all] [--sizes 200,3000,80000 | --repo PATH] [--rounds N] [--peers DIR] [--rift COMMAND]
Suites: ${Object.keys(SUITES).join(", ")}. Default: workspaces.`;

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    sizes: { ...text, default: "200,3000,80000" },
    repo: text,
    rounds: text,
    peers: text,
    rift: text,
    source: text,
  },
});

if (values.source === undefined) await runAll();
else await runOne(positionals[0] ?? "", values.source);

async function runAll(): Promise<void> {
  const everything = Object.keys(SUITES).filter((name) => name !== "peers" || values.peers);
  const names = positionals.includes("all") ? everything : positionals.length > 0 ? positionals : ["workspaces"];
  const sizes = values.sizes.split(",").map(Number);
  if (!names.every((name) => everything.includes(name)) || !sizes.every((size) => size > 0)) {
    console.error(USAGE);
    process.exit(2);
  }
  console.log(
    `${availableParallelism()} cores (${cpus()[0]?.model}), kernel ${release()}, Node ${process.version}, ${await git("/", "--version")}. Medians.`,
  );
  const given = values.repo && resolve(process.env.INIT_CWD ?? ".", values.repo);
  for (const name of names) {
    const { on, needsPool } = SUITES[name] ?? {};
    if (needsPool && !(await canTestPool())) continue;
    const sources = on === "project" ? [PROJECT_ROOT] : given ? [given] : on === "smallest" ? [200] : sizes;
    for (const source of sources)
      await runInChild(name, typeof source === "number" ? await generatedRepository(source) : source);
  }
}

async function runInChild(name: string, source: string): Promise<void> {
  const scratch = await tempDir("treelease-bench-");
  const passed = (["rounds", "peers", "rift"] as const).flatMap((flag) =>
    values[flag] ? [`--${flag}=${values[flag]}`] : [],
  );
  const child = fork(process.argv[1] ?? "", [name, `--source=${source}`, ...passed], {
    env: { ...process.env, TMPDIR: scratch },
  });
  const [exitCode] = await once(child, "exit");
  if (exitCode !== 0) process.exitCode = 1;
  await removeTree(scratch, { within: tmpdir() });
}

async function runOne(name: string, source: string): Promise<void> {
  const suites: Record<string, (subject: Subject, options: typeof values) => AsyncGenerator<Row>> = await import(
    `./suites/${name}.js`
  );
  const subject = await openSubject(source, values.rounds === undefined ? undefined : Number(values.rounds));
  console.log(`\n### ${name}, ${subject.files.toLocaleString("en")} files\n\n${HEADER}`);
  for await (const row of suites[name]?.(subject, values) ?? []) console.log(`| ${row.join(" | ")} |`);
}
