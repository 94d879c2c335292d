import { join } from "node:path";
import { TreeleaseError } from "@treelease/resource-contract";
import { allFinished } from "@treelease/system";
import { parseAuthority } from "./access/authority.js";
import { parseRevision } from "./access/revision.js";
import { parseRepositoryUrl } from "./access/url.js";
import { type Obtained, obtain } from "./acquisition/obtain.js";
import type { SourceLease, SourceRequest, SourceResult } from "./api.js";
import { refOf } from "./catalog/key.js";
import type { Release } from "./catalog/leases.js";
import type { Context } from "./context.js";
import { YEAR_SECONDS } from "./settings.js";
import { currentIn, partsOf } from "./storage/layout.js";
import { showInView } from "./views/mirrors.js";
import { viewNameOf } from "./views/viewers.js";

export interface Located extends Obtained {
  package?: { name: string; version: string; directory: string };
}

export async function getSource(context: Context, request: SourceRequest): Promise<SourceLease> {
  const { holdSeconds } = request;
  if (holdSeconds !== undefined && !(Number.isFinite(holdSeconds) && holdSeconds >= 0 && holdSeconds <= YEAR_SECONDS)) {
    throw new TreeleaseError("resource_invalid", `A lease cannot last ${String(holdSeconds).slice(0, 40)} seconds.`, {
      hint: `Give a number from 0 to ${YEAR_SECONDS}.`,
    });
  }
  const located = await locate(context, request);
  const { id } = located.record;
  const untilMs = context.settings.now() + (holdSeconds ?? 0) * 1000;
  async function noteAndShow(): Promise<void> {
    await context.leases.noteUse(id, request.authority);
    if (await context.viewers.read(viewNameOf(request.authority))) await showInView(context, located.record, request);
  }
  const [releaseTimed] = await allFinished([
    holdSeconds ? context.leases.holdUntil(id, untilMs) : undefined,
    noteAndShow(),
  ]).catch((error: unknown) => located.release().then(() => Promise.reject(error)));
  if (holdSeconds === 0) await located.release();
  if (!releaseTimed) return withRelease(describe(located), located.release);
  // The timed lease protects it from here on, so the caller need not wait for the process's own to end.
  context.operations.addChore(located.release());
  const result = { ...describe(located), heldUntil: new Date(untilMs).toISOString() };
  return withRelease(result, () => located.release().then(releaseTimed));
}

export async function locate(context: Context, request: SourceRequest): Promise<Located> {
  const asker = { ...request, authority: parseAuthority(request.authority) };
  if (!isPackageSpec(request.url))
    return obtain(context, asker, parseRepositoryUrl(request.url), parseRevision(request.rev));
  const { obtainPackage } = await import("./npm/obtain.js");
  return obtainPackage(context, asker);
}

export function isPackageSpec(url: unknown): boolean {
  return typeof url === "string" && /^\s*npm:/.test(url);
}

export function describe({ record, refreshError, package: npm }: Omit<Located, "release">): SourceResult {
  const { treeDir } = partsOf(currentIn(record.folder));
  return {
    dir: join(treeDir, npm?.directory ?? ""),
    url: record.url,
    commit: record.commit,
    visibility: refOf(record).visibility,
    freshness: refreshError ? "stale" : "fresh",
    refreshedAt: new Date(record.refreshedAtMs).toISOString(),
    ...(refreshError && { refreshError }),
    ...(npm && { package: { ...npm, repositoryDir: treeDir } }),
  };
}

export function withRelease<T extends object>(data: T, release: Release): T & AsyncDisposable & { release: Release } {
  const methods = { release: { value: release }, [Symbol.asyncDispose]: { value: release } };
  return Object.defineProperties(data, methods) as T & AsyncDisposable & { release: Release };
}
