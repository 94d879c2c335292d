import { realpath, rm } from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { unregisterWorktree, type WorkTree } from "@treelease/git";
import { allFinished, listMounts, makePrivateDir, mountOf, pathExists, randomId, removeTree } from "@treelease/system";
import type { Checkout } from "../checkout/open.js";
import type { Services } from "../services.js";

/** The place of one workspace, from its first file to its last. No id, and so no path, is ever used twice. */
export interface Site {
  /** Also the marker of its processes. */
  id: string;
  /** `checkout` is the user's own, and is never removed. */
  kind: WorkTree["kind"] | "checkout";
  checkout: string;
  /** The checkout's common directory. */
  commonDir: string;
  dir: string;
  /** A folder of ours for its tree before it is handed out and after it is given up. Nothing in it is anybody's work. */
  scratch: string;
  /** `dir` is a root on the pool. */
  onPool: boolean;
  /** Where the file system that holds `dir` is mounted. */
  mountPoint: string;
}

export const SITE_ID_DIGITS = 12;
export const POOL_AREA = "workspaces";

export interface SiteRoots {
  workspaces: string;
  scratch: string;
  mountPoint: string;
}

/** The folders that hold plain workspaces. Scratch must be on their file system, as trees move by renaming. */
export async function findRoots({ stateDir }: Services): Promise<SiteRoots> {
  const named = join(stateDir, "workspaces");
  const workspaces = await realpath(named).catch(() => makePrivateDir(named).then(() => named));
  const mountPoint = (await mountOf(workspaces))?.mountPoint ?? "/";
  const isApart = workspaces !== named || mountPoint === workspaces;
  return { workspaces, mountPoint, scratch: isApart ? join(workspaces, ".scratch") : join(stateDir, "scratch") };
}

/** Names a new site. Nothing is made at it yet. */
export async function planSite(
  services: Services,
  checkout: Pick<Checkout, "dir" | "commonDir">,
  { kind, onPool }: Pick<Site, "kind" | "onPool">,
): Promise<Site> {
  const id = randomId(SITE_ID_DIGITS);
  const label = basename(checkout.dir)
    .replace(/[^\w-]+/g, "-")
    .replace(/^-+|-+$/g, "");
  const name = `${label.slice(0, 32) || "repo"}-${id}`;
  const [roots, pool] = await Promise.all([findRoots(services), onPool ? services.pool() : undefined]);
  const dir = kind === "checkout" ? checkout.dir : join(pool ? await pool.area(POOL_AREA) : roots.workspaces, name);
  const mountPoint = pool?.path ?? roots.mountPoint;
  return {
    id,
    kind,
    checkout: checkout.dir,
    commonDir: checkout.commonDir,
    dir,
    scratch: join(roots.scratch, id),
    onPool,
    mountPoint,
  };
}

export function workTreeOf({ kind, dir, commonDir }: Site): WorkTree {
  return kind === "clone"
    ? { kind, dir, gitDir: join(dir, ".git"), commonDir: join(dir, ".git") }
    : { kind: "worktree", dir, gitDir: join(commonDir, "worktrees", basename(dir)), commonDir };
}

/** Where a plain tree waits as a spare, and where it goes at the commit point of its removal. */
export function parkedTreeOf(site: Pick<Site, "scratch">): string {
  return join(site.scratch, "tree");
}

/** Whether its file system is there. While it is not, a missing directory proves nothing. */
export async function isSiteMounted(services: Services, site: Site): Promise<boolean> {
  if (!site.onPool) return (await listMounts()).some(({ mountPoint }) => mountPoint === site.mountPoint);
  return services.pool().then(
    (pool) => pool.isMounted(),
    () => false,
  );
}

/** Deletes everything of a site, whatever it holds. It can be repeated after a crash at any point. */
export async function eraseSite(services: Services, site: Site): Promise<void> {
  if (site.kind === "checkout") return;
  if (site.onPool) await (await services.pool()).delete(site.dir);
  else if (await pathExists(site.dir)) await removeTree(site.dir, { within: (await findRoots(services)).workspaces });
  if (site.kind === "worktree") await unregisterWorktree(workTreeOf(site));
  await allFinished([
    removeTree(site.scratch, { within: dirname(site.scratch) }),
    services.placed.remove(site.id, { durable: false }),
  ]);
}

/** Deletes the few small files that a site's scratch folder holds once its tree has left. */
export function clearScratch(site: Site): Promise<void> {
  return rm(site.scratch, { recursive: true, force: true });
}

/** Paths from a record get deleted, so they must at least bear the site's random id. */
export function isSite(value: unknown): value is Site {
  const { id, kind, checkout, commonDir, dir, scratch, mountPoint } = (value ?? {}) as Site;
  return (
    [checkout, commonDir, dir, scratch, mountPoint].every((path) => typeof path === "string" && isAbsolute(path)) &&
    typeof id === "string" &&
    id.length === SITE_ID_DIGITS &&
    basename(scratch) === id &&
    (kind === "checkout" || ((kind === "worktree" || kind === "clone") && dir.endsWith(`-${id}`)))
  );
}
