import { isAbsolute, join } from "node:path";
import { type Resource, type SandboxNeeds, TreeleaseError } from "@treelease/resource-contract";
import { pathExists, runProcess } from "@treelease/system";
import type { SandboxOptions } from "../api.js";
import { RUN_ENV } from "../run/environment.js";
import { type Launch, RELAYED_SIGNALS } from "../supervisor/order.js";
import { findOnPath, installsOf } from "./installs.js";
import { checkGrants, mountOptions } from "./mounts.js";
import { systemCallFilter } from "./seccomp.js";

type Confine = (launch: Launch, resource: Resource | undefined) => Promise<Launch>;

const ENV = "/usr/bin/env";
const SIGNALS = RELAYED_SIGNALS.join();
// Root keeps its capabilities unless told otherwise, and could undo the mounts with them.
const ISOLATION = ["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"];
const working = new Set<string>();

/** Throws `resource_unsupported` unless a sandbox really starts on this machine. Returns bubblewrap's path. */
export async function checkSandbox({ bubblewrap = "bwrap" }: SandboxOptions = {}): Promise<string> {
  if (process.platform !== "linux")
    throw unavailable("The sandbox needs Linux.", "Run it there, or without a sandbox.");
  systemCallFilter();
  const path = isAbsolute(bubblewrap) ? bubblewrap : await findOnPath(bubblewrap, process.env.PATH);
  if (path === undefined || !(await pathExists(path))) {
    throw unavailable("Bubblewrap is not installed.", "Install it (apt install bubblewrap). Nothing runs unconfined.");
  }
  if (working.has(path)) return path;
  const root = ["--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"];
  const args = argumentsOf(path, [...ISOLATION, ...root], ["/bin/sh", "-c", "echo $$"]);
  const { stdout, stderr } = await runProcess(ENV, args, { cwd: "/", env: {}, timeoutMs: 20_000, name: "bubblewrap" });
  // The first process after a new namespace's init has pid 2.
  if (stdout.toString() !== "2\n") {
    throw unavailable(
      `Bubblewrap cannot make a sandbox here: ${stderr.trim().split("\n", 1).join() || "it gave no reason."}`,
      "Allow unprivileged user namespaces, and install coreutils 8.31 or later. Nothing runs unconfined.",
    );
  }
  working.add(path);
  return path;
}

/** Checks what can be checked before there is a workspace, and returns what confines a launch. */
export async function openSandbox(options: SandboxOptions, stateDir: string): Promise<Confine> {
  const hide = [...(options.hide ?? []), stateDir];
  const [bubblewrap] = await Promise.all([checkSandbox(options), checkGrants({ ...options, hide })]);
  return async ({ program, args, cwd, env }, resource) => {
    const needs = await needsOf(resource, cwd);
    // A plain directory is no provider's word: it is held to the same rules as any other grant.
    if (!resource) await checkGrants({ ...needs, hide });
    const installs = await installsOf(program, env.PATH, [...needs.writable, ...(options.writable ?? [])]);
    const words = [
      ...ISOLATION,
      ...(options.network ? ["--share-net"] : []),
      ...(await mountOptions({ ...options, hide }, { needs, installs, scratch: [env.HOME, env.TMPDIR] })),
      ...["--chdir", cwd, "--seccomp", "4", "--json-status-fd", "5"],
      // As options and not as its environment, or an LD_PRELOAD would act on bubblewrap, outside the sandbox.
      ...Object.entries(env).flatMap(([name, value]) => ["--setenv", name, value]),
    ];
    return {
      program: ENV,
      args: argumentsOf(bubblewrap, ["--args", "3"], [program, ...args]),
      cwd: "/",
      env: { [RUN_ENV.marker]: env[RUN_ENV.marker] ?? "" },
      sandbox: { options: Buffer.from(`${words.join("\0")}\0`), filter: systemCallFilter() },
    };
  };
}

// Bubblewrap would die of the signals that are meant for the command, so it ignores them and the command does not.
// The shell is there because `env` would take a program with `=` in its path for a variable.
function argumentsOf(bubblewrap: string, options: string[], command: string[]): string[] {
  const inside = [ENV, `--default-signal=${SIGNALS}`, "/bin/sh", "-c", 'exec "$@"', "treelease", ...command];
  return [`--ignore-signal=${SIGNALS}`, bubblewrap, ...options, "--", ...inside];
}

async function needsOf(resource: Resource | undefined, dir: string): Promise<SandboxNeeds> {
  if (resource?.sandbox) return resource.sandbox;
  if (resource) {
    throw unavailable(
      `This workspace (${resource.kind}) cannot be used from a sandbox.`,
      "Ask for one that can, such as the git provider's clone mode.",
    );
  }
  const repository = join(dir, ".git");
  return { writable: [dir], readOnly: (await pathExists(repository)) ? [repository] : [] };
}

function unavailable(message: string, hint: string): TreeleaseError {
  return new TreeleaseError("resource_unsupported", message, { hint, reason: "sandbox_unavailable" });
}
