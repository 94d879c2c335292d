import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { createRepository, exec, tempDir, writeFiles } from "@treelease/fixtures";
import { messageOf, withoutGitRepositoryEnv } from "@treelease/resource-contract";
import { mapConcurrently, runProcess } from "@treelease/system";
import { ROOT } from "../../workspace.js";
import { type Block, blocksIn, type Page } from "./pages.js";

export interface Programs {
  /** A project in which every package resolves, with block N as `N.ts`. */
  dir: string;
  blocks: Block[];
}

const RUN_TIMEOUT_MS = 60_000;
const PROJECT = {
  extends: join(ROOT, "tooling/tsconfig.base.json"),
  // An example may name a value only to show that it is there.
  compilerOptions: { composite: false, noUnusedLocals: false, noUnusedParameters: false, moduleDetection: "force" },
};

/** The TypeScript blocks that do not say that they are excerpts. */
export async function programsOf(pages: Page[]): Promise<Programs> {
  const blocks = blocksIn(pages, "ts").filter(({ text }) => !/^ *\/\/ Excerpt/.test(text));
  const dir = await tempDir();
  await writeFiles(dir, {
    "package.json": JSON.stringify({ type: "module" }),
    "programs/tsconfig.json": JSON.stringify(PROJECT),
    ...Object.fromEntries(blocks.map(({ text }, index) => [`programs/src/${index}.ts`, text])),
  });
  await symlink(join(ROOT, "node_modules"), join(dir, "node_modules"));
  await symlink(join(ROOT, "tooling/node_modules"), join(dir, "programs/node_modules"));
  return { dir: join(dir, "programs"), blocks };
}

/** Compiles them all at once. Each error names its line of the page. */
export async function checkTypes({ dir, blocks }: Programs): Promise<string[]> {
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  const { exitCode, stdout, stderr } = await runProcess(tsc, ["--pretty", "false"], {
    cwd: dir,
    env: withoutGitRepositoryEnv(process.env),
  });
  if (exitCode === 0) return [];
  return `${stdout}${stderr}`
    .trim()
    .split(/\n(?! )/)
    .map((error) =>
      error.replace(/^src\/(\d+)\.ts\((\d+),\d+\)/, (whole, index: string, line: string) => {
        const block = blocks[Number(index)];
        return block ? `${block.path}:${block.line + Number(line)}` : whole;
      }),
    );
}

/** Runs what `checkTypes` compiled, each in a new repository and with folders of its own. */
export async function runPrograms({ dir, blocks }: Programs): Promise<string[]> {
  const failures = await mapConcurrently([...blocks.entries()], 4, async ([index, { path, line }]) => {
    const manifest = JSON.stringify({ name: "app", private: true, scripts: { test: "true" } });
    const { root, checkout } = await createRepository({ files: { "package.json": manifest } });
    await writeFiles(checkout, { ".env": "GREETING=hello\n" });
    const folders = ["CONFIG", "STATE", "DATA", "CACHE"].map((name) => [`XDG_${name}_HOME`, join(root, name)]);
    const program = join(dir, "dist", `${index}.js`);
    return exec(checkout, process.execPath, [program], Object.fromEntries(folders), RUN_TIMEOUT_MS).then(
      () => [],
      (error) => [`${path}:${line}: ${messageOf(error)}`],
    );
  });
  return failures.flat();
}
