import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdir, readFile, stat } from "node:fs/promises";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { openPool, type Pool } from "@treelease/btrfs-pool";
import { createTestPool, OTHER_USER, runAsUser, type TestPool } from "@treelease/fixtures";
import { allFinished, sleep, stopGroup, unlessMissing } from "@treelease/system";
import { payloadOf, pick, type Step, type WorkerInput } from "./pool-plan.js";

export interface PoolDrillOptions {
  rounds: number;
  seed: number;
  log?: ((line: string) => void) | undefined;
}

export interface PoolDrillCounts {
  kills: number;
  reservations: number;
  refusals: number;
  deletions: number;
  /** Reservations that outlived their holder because its child did. */
  orphaned: number;
  /** Creations and deletions that a kill left half done. */
  recovered: number;
}

type History = Map<string, Set<Step>>;

const MIB = 2 ** 20;
const WORKER = fileURLToPath(new URL("../../dist/drills/pool-worker.js", import.meta.url));
const TRIGGERS: Step[] = ["reserved", "writing", "deleting", "deleting"];

/**
 * Kills processes that reserve, create and delete in one pool, as its owner, who is not root. Nothing finished may be
 * harmed, nothing half done may show, no room may be promised twice, and nothing may leak. A violation throws.
 */
export async function runPoolDrill({ rounds, seed, log }: PoolDrillOptions): Promise<PoolDrillCounts> {
  const counts = { kills: 0, reservations: 0, refusals: 0, deletions: 0, orphaned: 0, recovered: 0 };
  const volume = await createTestPool({ ceilingBytes: 64 * MIB, perRootBytes: 16 * MIB, owner: OTHER_USER });
  try {
    const source = await asOwner<string>(
      volume,
      `const { path } = await pool.create(await pool.area("source") + "/root");
      await fs.writeFile(path + "/shared", Buffer.alloc(4 * 2 ** 20, 1));
      await pool.seal(path);
      return path;`,
    );
    const pool = await openPool(volume);
    const baseline = await measure(pool);
    for (let round = 1; round <= rounds; round++) {
      const inputs = ["a", "b", "c"].map((worker) => ({ ...volume, source, seed, name: `${round}${worker}` }));
      await crash(pool, inputs, counts);
      counts.recovered += await cleanUp(volume);
      const after = await measure(pool);
      demand(after.usedBytes - baseline.usedBytes < MIB / 2, `${after.usedBytes - baseline.usedBytes} bytes leaked`);
      demand(after.names === baseline.names, `something leaked: ${after.names}, where there was ${baseline.names}`);
      log?.(`pool round ${round}/${rounds}: ${JSON.stringify(counts)}`);
    }
    return counts;
  } catch (cause) {
    throw new Error(`The pool drill failed with seed ${seed}: ${String(cause)}`, { cause });
  } finally {
    await volume.dispose();
  }
}

async function crash(pool: Pool, inputs: WorkerInput[], counts: PoolDrillCounts): Promise<void> {
  const history: History = new Map();
  const groups: number[] = [];
  try {
    await allFinished(inputs.map((input) => runUntilKilled(pool, input, history, groups)));
    const { reservations } = await pool.status();
    for (const [name, steps] of history) {
      const state = reservations.find(({ purpose }) => purpose === name)?.state;
      demand(state !== "held", `a dead process still holds the reservation of ${name}`);
      const isWriting = steps.has("writing") && !steps.has("ready");
      demand(!isWriting || state === "orphaned", `${name} lost its reservation while a child could still write`);
      await checkRoot(pool, name, steps);
      counts.reservations += Number(steps.has("reserved"));
      counts.refusals += Number(steps.has("refused"));
      counts.deletions += Number(steps.has("deleting"));
      counts.orphaned += Number(isWriting);
    }
    counts.kills += inputs.length;
  } finally {
    await Promise.all(groups.map((group) => stopGroup(group)));
  }
}

/** Kills the worker alone, a little after a chosen step. Its children live on, in its group. */
async function runUntilKilled(pool: Pool, input: WorkerInput, history: History, groups: number[]): Promise<void> {
  const choose = (what: string, bound: number): number => pick([input.seed, input.name, what], bound);
  const { uid } = await stat(pool.path);
  const worker = spawn(process.execPath, [WORKER, JSON.stringify(input)], {
    cwd: "/",
    uid,
    gid: uid,
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
    timeout: 30_000,
  });
  if (worker.pid !== undefined) groups.push(worker.pid);
  const exited = once(worker, "exit");
  const trigger = TRIGGERS[choose("step", TRIGGERS.length)];
  let remaining = 1 + choose("count", 3);
  let refusals = 0;
  for await (const line of createInterface(worker.stdout)) {
    const [name = "", step] = line.split(" ") as [string, Step];
    history.getOrInsert(name, new Set()).add(step);
    // The orphans of the others may hold all the room for the rest of the round.
    const isDue = step === "refused" ? ++refusals === 50 : step === trigger && --remaining === 0;
    if (isDue) void sleep(choose("delay", 16)).then(() => worker.kill("SIGKILL"));
    else if (step === "reserved" && remaining > 1) {
      const { reservedBytes } = await pool.status();
      demand(reservedBytes <= pool.ceilingBytes, `${reservedBytes} bytes were promised at once`);
    }
  }
  const [code, signal] = await exited;
  demand(signal === "SIGKILL", `worker ${input.name} ended by itself, with ${code ?? signal}`);
}

async function checkRoot(pool: Pool, name: string, steps: Set<Step>): Promise<void> {
  const root = await pool.inspect(`${pool.path}/drill/${name}`);
  if (steps.has("deleted")) return demand(!root, `${name} is back after its deletion`);
  if (!root) return demand(!steps.has("ready") || steps.has("deleting"), `${name} was lost`);
  demand(root.limitBytes === pool.perRootBytes, `${name} has no limit of its own`);
  if (!steps.has("ready")) return;
  demand(root.sealed === steps.has("sealed"), `${name} was left unsealed`);
  demand(payloadOf(name).equals(await readFile(`${root.path}/payload`)), `${name} was left half deleted`);
}

async function cleanUp(volume: TestPool): Promise<number> {
  return asOwner<number>(
    volume,
    `const { operations, failures } = await pool.recover();
    if (failures.length > 0) throw new Error(failures[0]);
    const area = await pool.area("drill");
    for (const name of await fs.readdir(area)) if (!name.startsWith(".")) await pool.delete(area + "/" + name);
    await pool.reclaim();
    await pool.recover();
    return operations;`,
  );
}

/** The bytes in use, and everything by name that should not pile up. */
async function measure(pool: Pool): Promise<{ usedBytes: number; names: string }> {
  await pool.reclaim();
  const { usedBytes, uuid, stateDir } = await pool.status();
  const own = ["drill", ".treelease/jobs", ".treelease/slots"].map((folder) => `${pool.path}/${folder}`);
  const folders = [...own, `${stateDir}/pool/${uuid}`, `/sys/fs/btrfs/${uuid}/qgroups`];
  const listings = await Promise.all(folders.map(async (folder) => (await unlessMissing(readdir(folder))) ?? []));
  const names = listings.flat().filter((name) => !/^(1_|\.reserve$|\.tmp-)/.test(name));
  return { usedBytes, names: names.sort().join(" ") };
}

function asOwner<T>(volume: TestPool, body: string): Promise<T> {
  const prelude = `const fs = await import("node:fs/promises"), pool = await (await load("btrfs-pool")).openPool(input);`;
  return runAsUser<T>(prelude + body, { home: volume.home, input: volume });
}

function demand(holds: boolean, violation: string): void {
  if (!holds) throw new Error(violation);
}
