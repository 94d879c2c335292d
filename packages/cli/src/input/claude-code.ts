import { isAbsolute } from "node:path";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";

export interface CreatePayload {
  event: "WorktreeCreate";
  name: string;
  cwd: string | undefined;
}

export interface RemovePayload {
  event: "WorktreeRemove";
  path: string;
}

const MAX_BYTES = 2 ** 20;

/** The event that Claude Code writes to a hook's standard input. Fields that we do not know are ignored. */
export async function readHookPayload(): Promise<CreatePayload | RemovePayload> {
  const payload = parseObject(await readInput());
  const field = (name: string): string => {
    const value = payload[name];
    if (typeof value === "string" && value !== "") return value;
    throw invalid(`The hook's input has no ${name}.`);
  };
  const event = field("hook_event_name");
  if (event === "WorktreeCreate") {
    return { event, name: field("name"), cwd: payload.cwd === undefined ? undefined : field("cwd") };
  }
  if (event !== "WorktreeRemove")
    throw invalid(`The event ${JSON.stringify(event)} is not one that this hook answers.`);
  const path = field("worktree_path");
  // Anything else could be taken for the start of some other lease's ref.
  if (!isAbsolute(path)) throw invalid("The hook's worktree_path is not an absolute path.");
  return { event, path };
}

async function readInput(): Promise<string> {
  if (process.stdin.isTTY) throw invalid("The hook reads its event from standard input, which is a terminal.");
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw invalid(`The hook's input is longer than ${formatBytes(MAX_BYTES)}.`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw invalid("The hook's input is not JSON.");
  }
}

function invalid(message: string): TreeleaseError {
  return new TreeleaseError("resource_invalid", message, {
    hint: "Use treelease hook claude-code as the command of Claude Code's WorktreeCreate and WorktreeRemove hooks.",
  });
}
