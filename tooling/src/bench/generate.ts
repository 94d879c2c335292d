import { mkdir, rename } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { git } from "@treelease/fixtures";
import { baselineEnv } from "@treelease/resource-contract";
import { pathExists, randomId, runProcess } from "@treelease/system";

const MEAN_FILE_BYTES = 12 * 1024;
const FILES_PER_FOLDER = 16;
const FOLDERS_PER_FOLDER = 18;

/** A bare repository of one commit with this many text files. It is made once, and kept in the temporary folder. */
export async function generatedRepository(files: number): Promise<string> {
  const cache = join(tmpdir(), "treelease-bench-cache");
  const path = join(cache, `${files}.git`);
  if (await pathExists(path)) return path;
  const draft = join(cache, `draft-${randomId()}`);
  await mkdir(cache, { recursive: true });
  await git(cache, "init", "-q", "--bare", "-b", "main", draft);
  await fastImport(draft, Readable.from(commitOf(files)));
  await rename(draft, path);
  return path;
}

export async function fastImport(repository: string, input: string | Readable): Promise<void> {
  // Without deltas between files, as in a real tree, whose files have little in common.
  const { exitCode, stderr } = await runProcess("git", ["fast-import", "--quiet", "--depth=0"], {
    cwd: repository,
    env: baselineEnv(),
    input,
  });
  if (exitCode !== 0) throw new Error(`git fast-import failed: ${stderr}`);
}

export function commitHeader(): string {
  return `commit refs/heads/main\ncommitter Benchmark <bench@example.com> ${Math.floor(Date.now() / 1000)} +0000\ndata 6\nChange\n`;
}

export function fileEntry(path: string, text: string): string {
  return `M 100644 inline ${JSON.stringify(path)}\ndata ${Buffer.byteLength(text)}\n${text}\n`;
}

function* commitOf(files: number): Generator<string> {
  let state = 1;
  const random = (): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const pick = (items: string[]): string => items[Math.floor(random() ** 2 * items.length)] ?? "";
  const words = Array.from({ length: 2000 }, () =>
    random()
      .toString(36)
      .slice(2, 5 + random() * 8),
  );
  const lines = Array.from(
    { length: 50_000 },
    () => `  ${pick(words)}(${pick(words)}, ${pick(words)}.${pick(words)});\n`,
  );
  yield commitHeader();
  for (let index = 0; index < files; index++) {
    // Most files are small and a few are large.
    const bytes = -Math.log(random()) * MEAN_FILE_BYTES;
    let text = `// ${index}\n`;
    while (text.length < bytes) text += pick(lines);
    const folders = [...Math.floor(index / FILES_PER_FOLDER).toString(FOLDERS_PER_FOLDER)].map(
      (digit) => `part-${digit}`,
    );
    yield fileEntry(`src/${folders.join("/")}/file-${index}.ts`, text);
  }
}
