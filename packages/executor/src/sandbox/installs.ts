import { constants } from "node:fs";
import { access, open, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isInside, unlessMissing } from "@treelease/system";

/** A prefix such as `~/.local` or `~/.cargo` also holds credentials, so only these parts of it are shown. */
const PARTS_BY_FOLDER = new Map([
  ["bin", ["bin", "lib", "lib64", "libexec", "include", "share/git-core", "pyvenv.cfg"]],
  // A version manager, such as pyenv.
  ["shims", ["shims", "bin", "lib", "libexec", "plugins", "versions", "version", "installs"]],
]);
const SHEBANG = /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?(\S+)/;

/** The paths that a program, its interpreter, git and node need, wherever they are installed. Some may not exist. */
export async function installsOf(program: string, path: string | undefined, writable: string[]): Promise<string[]> {
  const roots = await Promise.all(writable.map(async (dir) => (await unlessMissing(realpath(dir))) ?? dir));
  const isWritable = (place: string): boolean => [...writable, ...roots].some((dir) => isInside(place, dir));
  const installs: string[] = [];
  const names = new Set([program, "git", "node"]);
  for (const name of names) {
    const found = name.includes("/") ? name : await findOnPath(name, path);
    if (found === undefined || !isAbsolute(found) || !(await isProgram(found))) continue;
    const [folder, real] = await Promise.all([realpath(dirname(found)), realpath(found)]);
    // A sandbox may have left a link or a script there, to choose what the next one is shown.
    if ([found, folder, real].some(isWritable)) continue;
    installs.push(found, ...(await surroundingsOf(real)));
    if (basename(folder) === "bin" && (await unlessMissing(stat(join(folder, "../pyvenv.cfg"))))) {
      installs.push(dirname(folder));
    }
    const interpreter = SHEBANG.exec(await firstBytesOf(real))?.[1];
    if (interpreter) names.add(interpreter);
  }
  return installs;
}

/** Relative entries are passed over: they would name something in the workspace. */
export async function findOnPath(name: string, path = "/usr/bin:/bin"): Promise<string | undefined> {
  for (const dir of path.split(":").filter(isAbsolute)) if (await isProgram(join(dir, name))) return join(dir, name);
  return undefined;
}

async function surroundingsOf(file: string): Promise<string[]> {
  const packages = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
  if (packages) return [packages];
  const prefix = dirname(dirname(file));
  const home = (await unlessMissing(realpath(homedir()))) ?? homedir();
  if (isInside(home, prefix)) return [];
  return (PARTS_BY_FOLDER.get(basename(dirname(file))) ?? []).map((part) => join(prefix, part));
}

function isProgram(path: string): Promise<boolean> {
  return Promise.all([stat(path), access(path, constants.X_OK)]).then(
    ([stats]) => stats.isFile(),
    () => false,
  );
}

async function firstBytesOf(path: string): Promise<string> {
  // A program can be executable without being readable.
  const file = await open(path).catch(() => undefined);
  try {
    const read = await file?.read(Buffer.alloc(256), 0, 256);
    return read?.buffer.toString("utf8", 0, read.bytesRead) ?? "";
  } finally {
    await file?.close();
  }
}
