import { closeSync, constants as fileConstants } from "node:fs";
import { Socket } from "node:net";
import { constants } from "node:os";
import { clearTimeout, setImmediate, setTimeout } from "node:timers";
import { loadedLibc } from "../libc.js";
import type { Child, ChildRequest, Exit } from "./child.js";

// On Linux, Node starts a program by forking, which copies the page tables of the whole embedding program with its event
// loop stopped: 4 ms at 130 MB, and more with every megabyte. `posix_spawn` copies nothing.

const O_CLOEXEC = 0o2_000_000;
const [SETSIGDEF, SETSIGMASK, SETSID] = [0x04, 0x08, 0x80];
const WNOHANG = 1;
/** More than any libc needs for its opaque structures. */
const STRUCT_BYTES = 1024;
const MAX_POLL_MS = 50;

type Calls = ReturnType<typeof bind>;

let calls: Calls | false | undefined;

/** `undefined` leaves the start, and the reporting of whatever is wrong with it, to Node. */
export function startWithoutFork({ program, args, cwd, env, hasInput }: ChildRequest): Child | undefined {
  const c = findCalls();
  const argv = [program, ...args];
  const envp = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  // libc searches its own PATH, not the child's, and a C string ends at a NUL.
  if (
    !c ||
    (!program.includes("/") && env.PATH !== c.getenv("PATH")) ||
    [cwd ?? "", ...argv, ...envp].some((text) => text.includes("\0"))
  ) {
    return undefined;
  }

  const [input, output, errors] = [hasInput ? openPipe(c) : undefined, openPipe(c), openPipe(c)];
  const actions = Buffer.alloc(STRUCT_BYTES);
  const pid = Int32Array.of(0);
  c.initActions(actions);
  const failed =
    !output ||
    !errors ||
    (hasInput && !input) ||
    (input ? c.addDup(actions, input.read, 0) : c.addOpen(actions, 0, "/dev/null", fileConstants.O_RDONLY, 0)) ||
    c.addDup(actions, output.write, 1) ||
    c.addDup(actions, errors.write, 2) ||
    (cwd !== undefined && c.addChdir(actions, cwd)) ||
    c.spawn(pid, program, actions, c.attributes, [...argv, null], [...envp, null]);
  c.destroyActions(actions);
  const [theirs, ours] = [
    [input?.read, output?.write, errors?.write],
    [input?.write, output?.read, errors?.read],
  ];
  for (const fd of failed ? [...theirs, ...ours] : theirs) if (fd !== undefined) closeSync(fd);
  if (failed || pid[0] === undefined) return undefined;

  const stdout = new Socket({ fd: output.read, readable: true, writable: false });
  const stderr = new Socket({ fd: errors.read, readable: true, writable: false });
  const stdin = input ? new Socket({ fd: input.write, readable: false, writable: true }) : null;
  const exited = waitFor(c, pid[0], stderr).finally(() => stdin?.destroy());
  return { pid: pid[0], stdin, stdout, stderr, exited };
}

/** Node does not know this child. Its end nearly always shows as the end of its pipe; polling covers the rest. */
function waitFor(c: Calls, pid: number, pipe: Socket): Promise<Exit> {
  return new Promise((resolve) => {
    const status = Int32Array.of(0);
    let timer: NodeJS.Timeout | undefined;
    let isOver = false;
    const poll = (pauseMs: number): void => {
      clearTimeout(timer);
      if (isOver) return;
      const reaped = c.waitpid(pid, status, WNOHANG);
      isOver = reaped !== 0;
      // Where someone else has reaped it, its status is unknown, which must not pass for success.
      if (isOver) resolve(reaped === pid ? decodeStatus(status[0] ?? 0) : { exitCode: null, signal: null });
      else if (pauseMs < 1) setImmediate(poll, pauseMs + 0.25);
      else timer = setTimeout(poll, pauseMs, Math.min(pauseMs * 2, MAX_POLL_MS));
    };
    pipe.once("end", () => poll(0));
    poll(MAX_POLL_MS);
  });
}

function decodeStatus(status: number): Exit {
  const number = status & 0x7f;
  if (number === 0) return { exitCode: (status >> 8) & 0xff, signal: null };
  const names = Object.keys(constants.signals) as NodeJS.Signals[];
  return { exitCode: null, signal: names.find((name) => constants.signals[name] === number) ?? null };
}

function openPipe(c: Calls): { read: number; write: number } | undefined {
  const ends = new Int32Array(2);
  return c.pipe(ends, O_CLOEXEC) === 0 ? { read: ends[0] ?? -1, write: ends[1] ?? -1 } : undefined;
}

/** Only once libc is loaded anyway, which takes longer than a few forks of a program that has just started. */
function findCalls(): Calls | false {
  const library = process.platform === "linux" ? loadedLibc()?.library : undefined;
  if (!library || calls !== undefined) return calls ?? false;
  try {
    calls = bind(library);
  } catch {
    // glibc before 2.29 cannot change the child's directory.
    calls = false;
  }
  return calls;
}

function bind(library: NonNullable<ReturnType<typeof loadedLibc>>["library"]) {
  const call = (declaration: string): ((...args: unknown[]) => number) => library.func(declaration);
  // A session of its own, no signal blocked, and none ignored, as Node ignores SIGPIPE.
  const attributes = Buffer.alloc(STRUCT_BYTES);
  const everySignal = Buffer.alloc(STRUCT_BYTES, 0xff);
  call("int posix_spawnattr_init(void *attributes)")(attributes);
  call("int posix_spawnattr_setsigdefault(void *attributes, const void *set)")(attributes, everySignal);
  if (
    call("int posix_spawnattr_setflags(void *attributes, short flags)")(attributes, SETSIGDEF | SETSIGMASK | SETSID) !==
    0
  ) {
    throw new Error("This libc cannot start a session.");
  }
  const getenv: (name: string) => string | null = library.func("const char *getenv(const char *name)");
  return {
    attributes,
    getenv,
    pipe: call("int pipe2(int *ends, int flags)"),
    initActions: call("int posix_spawn_file_actions_init(void *actions)"),
    destroyActions: call("int posix_spawn_file_actions_destroy(void *actions)"),
    addDup: call("int posix_spawn_file_actions_adddup2(void *actions, int from, int to)"),
    addOpen: call(
      "int posix_spawn_file_actions_addopen(void *actions, int fd, const char *path, int flags, unsigned int mode)",
    ),
    addChdir: call("int posix_spawn_file_actions_addchdir_np(void *actions, const char *path)"),
    spawn: call(
      "int posix_spawnp(int *pid, const char *file, const void *actions, const void *attributes, const char **argv, const char **envp)",
    ),
    waitpid: call("int waitpid(int pid, int *status, int options)"),
  };
}
