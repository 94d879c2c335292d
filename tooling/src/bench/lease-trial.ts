import type { Host, Workspace, WorkspaceRequest } from "@treelease/host";
import { measure, type Trial } from "./measure.js";
import { COMPLETED, firstStatus, newOwner, type Subject } from "./subject.js";

/** Acquires for a new owner, and fails if the workspace did not come the way that the row says. */
export async function acquireBy(host: Host, methods: readonly string[], request: WorkspaceRequest): Promise<Workspace> {
  const workspace = await host.acquire({ ...newOwner(), ...request });
  if (methods.includes(String(workspace.data.method))) return workspace;
  throw new Error(`Expected a workspace by ${methods.join(" or ")}, not by ${workspace.data.method}.`);
}

export async function finishAndSettle(host: Host, { owner }: Workspace): Promise<void> {
  const [fate] = await host.finish(owner, COMPLETED);
  if (fate?.fate !== "removed") throw new Error(`The workspace was not removed: ${JSON.stringify(fate)}`);
  await host.settled();
}

/** Acquisition with a spare ready and the remote one commit ahead; then the first status. */
function spareTrial(subject: Subject, host: Host, request: WorkspaceRequest): Trial<Workspace> {
  return {
    before: () => host.warm({ mode: request.mode }).then(() => subject.advance()),
    run: () => acquireBy(host, ["spare", "recycled", "snapshot", "prepared"], request),
    next: ({ dir }) => firstStatus(dir),
    after: (workspace) => finishAndSettle(host, workspace),
  };
}

/** The same for a comparison with a tool that does not fetch. */
export function unfetchedTrial(subject: Subject, host: Host, mode: string): Trial<Workspace> {
  return { ...spareTrial(subject, host, { mode, fetch: "never" }), before: () => host.warm({ mode }) };
}

export function measureWithSpare(
  subject: Subject,
  host: Host,
  request: WorkspaceRequest,
  more: Partial<Trial<Workspace>> = {},
): ReturnType<typeof measure> {
  return measure(subject.rounds, { ...spareTrial(subject, host, request), ...more });
}
