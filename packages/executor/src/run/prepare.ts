import { realpath, stat } from "node:fs/promises";
import {
  type Log,
  messageOf,
  type Resource,
  TreeleaseError,
  throwIfAborted,
  toTreeleaseError,
} from "@treelease/resource-contract";
import type { RunRequest, RunWorkspace } from "../api.js";
import { openSandbox } from "../sandbox/bubblewrap.js";
import type { Launch } from "../supervisor/order.js";
import { type Ending, refusal, workspaceEnding } from "./endings.js";
import { environmentOf } from "./environment.js";

interface Preparation {
  stateDir: string;
  marker: string;
  log: Log;
  signal: AbortSignal;
}

/** What to start, or why nothing starts. */
type Prepared = { workspace?: RunWorkspace | undefined } & (
  | { launch: Launch; ending?: undefined }
  | { launch?: undefined; ending: Ending }
);

/** Everything between the intent and the start. Each step's failure has a code of its own. */
export async function prepareLaunch(request: RunRequest, preparation: Preparation): Promise<Prepared> {
  const { stateDir, marker } = preparation;
  const sandboxEnding = (error: TreeleaseError): Ending => refusal("sandbox_unavailable", error);
  let workspace: RunWorkspace | undefined;
  let endingOf = sandboxEnding;
  try {
    const confine = request.sandbox && (await openSandbox(request.sandbox, stateDir));

    endingOf = workspaceEnding;
    const resource = await obtainResource(request, preparation);
    workspace = resource && withoutEnv(resource);
    const dir = await checkDir(resource?.dir ?? request.dir ?? process.cwd());
    const [program = "", ...args] = request.command;
    const env = environmentOf(request, { dir, env: resource?.env ?? {} }, marker);
    const plain = { program, args, cwd: dir, env };

    endingOf = sandboxEnding;
    const launch = confine ? await confine(plain, resource) : plain;

    endingOf = (error) => refusal("interrupted", error);
    if (workspace) await request.onWorkspace?.(workspace);
    return { workspace, launch };
  } catch (cause) {
    const error = toTreeleaseError(cause);
    return { workspace: error.resource ? withoutEnv(error.resource) : workspace, ending: endingOf(error) };
  }
}

async function obtainResource(request: RunRequest, { log, signal }: Preparation): Promise<Resource | undefined> {
  const { broker, mode, params, resume } = request;
  throwIfAborted(signal);
  // An empty base: the layers are merged here, and git's settings would otherwise be repeated.
  const options = { signal, baseEnv: {} };
  return resume ? broker?.lookup(resume.ref, options) : broker?.acquire({ ...options, mode, params, log });
}

function withoutEnv({ ref, kind, dir, data, summary }: Resource): RunWorkspace {
  return { ref, kind, dir, data, summary };
}

// A missing directory would otherwise pass for a missing command.
async function checkDir(dir: string): Promise<string> {
  try {
    if (!(await stat(dir)).isDirectory()) throw new Error("it is not a directory");
    return await realpath(dir);
  } catch (cause) {
    throw new TreeleaseError("resource_invalid", `Cannot run in ${dir}: ${messageOf(cause)}`, {
      hint: "Name a directory that exists.",
      cause,
    });
  }
}
