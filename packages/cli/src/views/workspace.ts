import type { Workspace } from "@treelease/host";
import { styled } from "../output/text.js";
import type { Session } from "../session.js";

export function printWorkspace(session: Session, workspace: Workspace): void {
  session.printDir(workspace, [[styled("green", "Leased"), `. When you are done: treelease finish ${workspace.ref}`]]);
}
