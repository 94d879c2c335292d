import { join } from "node:path";
import { type Committer, configureSnapshot } from "@treelease/git";
import type { Authority, SealedSource } from "@treelease/reference-source";
import { TreeleaseError, throwIfAborted } from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import { checkAuthority } from "../access.js";
import type { CreatedWorktree, CreateRequest } from "../api.js";
import type { Context } from "../context.js";
import { handOut } from "../describe.js";
import { AREA, newWorktreeId, workTreeOf } from "../layout.js";
import type { Held } from "../ledger.js";
import type { WorktreeRecord } from "../record.js";
import { addWorker } from "../workers.js";
import { undoCreation } from "./remove.js";
import { expiryFromNow } from "./renew.js";

/** The commit point is the record's change to `ready`. Before it, nobody has been told the path. */
export async function createWorktree(context: Context, request: CreateRequest): Promise<CreatedWorktree> {
  const { url, commit, projectDir, signal, onProgress } = request;
  const authority = checkAuthority(request.authority);
  const workers = await addWorker([], request.worker);
  const committer = request.identity ? checkIdentity(request.identity) : defaultCommitter(context, authority);
  // A package's version fixes its commit, so one that is given as well can only be checked.
  const rev = /^\s*npm:/.test(url) ? undefined : commit;
  const source = { authority, url, rev, projectDir, signal, onProgress };
  return context.ledger.withLock(newWorktreeId(), signal, async (held) => {
    try {
      return await context.reference.withRoot(source, async (sealed) => {
        if (rev !== commit && commit !== sealed.commit) throw otherCommitError(sealed);
        const made = await snapshot(context, held, sealed, { authority, workers, committer, signal });
        const record: WorktreeRecord = { ...made, phase: "ready" };
        throwIfAborted(signal);
        const [worktree] = await allFinished([handOut(record, context.now()), held.write(record)]);
        const { freshness, refreshedAt, refreshError } = sealed;
        return { ...worktree, freshness, refreshedAt, ...(refreshError && { refreshError }) };
      });
    } catch (error) {
      // If this fails too, the record stays for reconcile.
      await undoCreation(context, held).catch(() => {});
      throw error;
    }
  });
}

interface Plan extends Pick<WorktreeRecord, "authority" | "workers"> {
  committer: Committer | Promise<Committer>;
  signal: AbortSignal | undefined;
}

async function snapshot(context: Context, held: Held, sealed: SealedSource, plan: Plan): Promise<WorktreeRecord> {
  const { authority, workers, signal } = plan;
  const { source, commit } = sealed;
  const pool = await context.pool();
  const root = join(await pool.area(AREA), held.id);
  // Record first: if we die after this line, reconcile has something to follow.
  const record = await held.write({
    id: held.id,
    phase: "creating",
    authority,
    source,
    commit,
    root,
    packageDirectory: sealed.package?.directory,
    limitBytes: pool.perRootBytes,
    createdAt: new Date(context.now()).toISOString(),
    expiresAt: expiryFromNow(context),
    workers,
  });
  // Nothing is set aside for what its worker may write: the kernel's limits bound that.
  const [{ limitBytes }] = await allFinished([
    context.reference.withRoom({ signal }, () => pool.snapshot(sealed.rootPath, root, { signal })),
    sealed.pin(held.id),
  ]);
  await sealed.prepare(root);
  await configureSnapshot(workTreeOf(root).gitDir, source.url, await plan.committer);
  return { ...record, limitBytes };
}

/** A sandbox hides the host's git config, and git does not commit without a name. */
async function defaultCommitter(context: Context, { tenant, principal }: Authority): Promise<Committer> {
  const plain = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, "-");
  return (await context.hostCommitter()) ?? { name: plain(principal), email: `treelease@${plain(tenant)}.invalid` };
}

function checkIdentity({ name, email }: Committer): Committer {
  const isUsable = (text: unknown): boolean => typeof text === "string" && /^[^\p{Cc}<>]{1,256}$/u.test(text);
  if (isUsable(name) && isUsable(email)) return { name, email };
  throw new TreeleaseError("resource_invalid", "Git cannot commit under that identity.", {
    hint: "Give a name and an email of up to 256 characters, each on one line and without < or >.",
  });
}

function otherCommitError({ url, commit }: SealedSource): TreeleaseError {
  return new TreeleaseError("resource_invalid", `That package version is at commit ${commit}, not the one given.`, {
    hint: `Leave the commit out, or give it with the repository's URL, ${url}.`,
  });
}
