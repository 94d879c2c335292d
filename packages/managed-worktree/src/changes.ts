import { describeChanges } from "@treelease/git";
import { withAccess } from "./access.js";
import type { ChangesRequest, WorktreeChanges } from "./api.js";
import type { Context } from "./context.js";
import { workTreeOf } from "./layout.js";
import { checkSetting } from "./settings.js";
import { poolOf } from "./storage.js";

export async function changesOf(context: Context, request: ChangesRequest): Promise<WorktreeChanges> {
  const { changedPathAllowance, disposable } = context.settings;
  const { patch, maxPatchBytes, signal } = request;
  const allowance = checkSetting("changedPathAllowance", request.allowance ?? changedPathAllowance);
  return withAccess(context, request, async (_held, { id, root, commit: start }) => {
    await poolOf(context, root);
    const changes = await describeChanges(workTreeOf(root), { start, disposable, patch, maxPatchBytes, signal });
    const count = changes.paths.length;
    return { id, count, allowance, withinAllowance: count <= allowance, ...changes };
  });
}
