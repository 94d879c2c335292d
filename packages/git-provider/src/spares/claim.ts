import { rename } from "node:fs/promises";
import { measureChanges } from "@treelease/git";
import { throwIfAborted } from "@treelease/resource-contract";
import { untilAborted } from "@treelease/system";
import { readPlaced } from "../furnish/placed.js";
import type { Job } from "../job.js";
import type { Blueprint } from "../site/blueprint.js";
import { spareBytesOnDisk } from "../site/room.js";
import { applyMove, type Move, planMove, type Tree } from "../site/tree.js";
import { discardSpare } from "./discard.js";
import { type HeldSpare, idOf, isParked, isUsable, listSlot, type Spare, treeOf, tryHoldSpare } from "./store.js";
import { isIntact } from "./verify.js";
import { endWatch } from "./witness.js";

/** With this much room and so few files, what a move writes is not worth a process to measure. */
const AMPLE_BYTES = 8 * 2 ** 30;
const FEW_CHANGES = 50;

/** Locks a ready, untouched spare, if there is one. It runs beside the fetch, and never fails an acquisition. */
export async function startClaim(job: Job, slot: string): Promise<Claim | undefined> {
  const { services } = job;
  if (job.config.spares === 0) return undefined;
  // A refill that is under way ends sooner than a checkout that starts now, and would only slow that one down.
  const refill = job.config.spares === 1 && services.background.claimRunning(slot);
  if (refill) await untilAborted(refill, job.signal).catch(() => {});
  const listed = await listSlot(services, slot).catch(() => []);
  for (const candidate of listed.filter(({ isReady }) => isReady).sort((a, b) => b.usedAt - a.usedAt)) {
    const held = await tryHoldSpare(services, candidate).catch(() => undefined);
    if (!held) continue;
    const claim = new Claim(job, held);
    if ((await isUsable(services, held.spare)) && (await isIntact(job, held.spare))) return claim;
    claim.discard();
  }
  return undefined;
}

/**
 * A spare on its way to a lease. It turns into debris before the lease is written, so that no crash leaves a tree both
 * claimable and leased, and its record is gone, durably, before the tree is handed out.
 */
export class Claim {
  readonly spare: Spare;
  readonly #job: Job;
  #held: HeldSpare | undefined;

  constructor(job: Job, held: HeldSpare) {
    this.spare = held.spare;
    this.#job = job;
    this.#held = held;
  }

  /** The move that brings it to a blueprint. On any doubt it is discarded, and on a full disk let go. */
  async plan(blueprint: Blueprint): Promise<Move | undefined> {
    const [job, spare] = [this.#job, this.spare];
    const [move, roomBytes, placed] = await Promise.all([
      planMove(job, treeOf(spare), spare, blueprint).catch(() => undefined),
      spare.site.onPool ? Number.POSITIVE_INFINITY : spareBytesOnDisk(job.services, job.config.disk),
      spare.origin === "prepared" ? readPlaced(job.services, spare.site) : {},
    ]);
    throwIfAborted(job.signal);
    if (!move || move.changes.some(({ rawPath }) => Object.hasOwn(placed, Buffer.from(rawPath, "latin1").toString()))) {
      this.discard();
      return undefined;
    }
    const isAmple =
      roomBytes === Number.POSITIVE_INFINITY || (roomBytes > AMPLE_BYTES && move.changes.length <= FEW_CHANGES);
    if (isAmple || (await measureChanges(job.git, move.changes, blueprint.facts)) <= roomBytes) return move;
    await this.end();
    return undefined;
  }

  /** Call before the lease is written. */
  async withdraw(): Promise<void> {
    const { services } = this.#job;
    const spare = { ...this.spare, isReady: false, isClaimed: true };
    await services.spares.move(idOf(this.spare), idOf(spare), { durable: false });
    this.#held &&= { ...this.#held, spare };
    endWatch(services, spare.site.id);
  }

  /** Call once the lease is written: brings the tree to the lease's path and commit. */
  async take(move: Move, blueprint: Blueprint): Promise<Tree> {
    const { spare } = this;
    const tree = { ...treeOf(spare), dir: spare.site.dir };
    if (isParked(spare)) await rename(treeOf(spare).dir, tree.dir);
    await applyMove(this.#job, tree, move, blueprint);
    return tree;
  }

  /** Call once the lease is written, and wait for it before the tree is handed out. */
  async dropRecord(): Promise<void> {
    if (this.#held) await this.#job.services.spares.remove(idOf(this.#held.spare));
    await this.#letGo();
  }

  /** Deleting a large tree takes seconds, which the caller need not wait for. */
  discard(): void {
    const { services, env } = this.#job;
    if (this.#held) services.background.track(discardSpare(services, this.#held, env));
    this.#held = undefined;
  }

  /** An untouched spare stays for the next caller. One that was withdrawn for a lease that never came goes. */
  async end(): Promise<void> {
    if (this.#held?.spare.isClaimed) this.discard();
    await this.#letGo();
  }

  async #letGo(): Promise<void> {
    await this.#held?.lock.release();
    this.#held = undefined;
  }
}
