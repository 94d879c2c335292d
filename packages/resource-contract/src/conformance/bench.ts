import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, realpath, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ErrorCode, isTreeleaseError, messageOf, type TreeleaseError } from "../errors.js";
import type { OwnerStatus, ResourceOwner } from "../owner.js";
import type { LeaseFate, ResourceProvider } from "../provider.js";
import type { Resource } from "../resource.js";
import type { ConformanceOptions, ConformanceSettings } from "./api.js";

export type Checks = Record<string, (bench: Bench) => Promise<void>>;

export const OWNER: ResourceOwner = { scopeId: "scope-a", workId: "work-a", executionId: "execution-a" };
export const NEIGHBOUR: ResourceOwner = { scopeId: "scope-a", workId: "work-b", executionId: "execution-b" };
export const RUNNING: OwnerStatus = { execution: "running", work: "running", excluded: false };
export const COMPLETED: OwnerStatus = { execution: "completed", work: "completed", excluded: true };
export const FAILED: OwnerStatus = { execution: "failed", work: "failed", excluded: true };

/** One provider on a state directory of its own, and the runtime that judges its owners. */
export interface Bench {
  dir: string;
  stateDir: string;
  ownedBy: "execution" | "work";
  /** What the runtime says of `OWNER`: `undefined` is no record, and an error is thrown. Everyone else is running. */
  status: OwnerStatus | undefined | Error;
  settings: ConformanceSettings;
  acquire(owner?: ResourceOwner): Promise<Resource>;
  lookup(ref: string, owner?: ResourceOwner): Promise<Resource>;
  /** One pass, with its background work. Returns what it says of the leases that are not live. */
  reconcile(statusId?: string): Promise<LeaseFate[]>;
  restart(whileDown?: () => Promise<void>): Promise<void>;
  /** From now on setup counts its runs, which the returned function reads. */
  countSetups(): () => Promise<number>;
}

export async function withBench(options: ConformanceOptions, check: (bench: Bench) => Promise<void>): Promise<void> {
  const dir = await realpath(await mkdtemp(join(tmpdir(), "conformance-")));
  const [stateDir, configDir] = [join(dir, "state"), join(dir, "subject")];
  let provider: ResourceProvider | undefined;
  try {
    await Promise.all([mkdir(stateDir, { mode: 0o700 }), mkdir(configDir)]);
    const configure = await options.prepare(configDir);
    const open = async (): Promise<ResourceProvider> => {
      provider ??= await options.open({ stateDir, configDir });
      return provider;
    };
    const status = async ({ scopeId, workId }: ResourceOwner): Promise<OwnerStatus | undefined> => {
      if (scopeId !== OWNER.scopeId || workId !== OWNER.workId) return RUNNING;
      if (bench.status instanceof Error) throw bench.status;
      return bench.status;
    };
    const binding = () => ({ config: configure(bench.settings), judge: { statusId: "conformance", status } });
    const bench: Bench = {
      dir,
      stateDir,
      ownedBy: options.ownedBy ?? "execution",
      status: RUNNING,
      settings: { retainSeconds: 3600 },
      acquire: async (owner = OWNER) => (await open()).acquire({ ...binding(), owner, mode: options.mode }),
      lookup: async (ref, owner = OWNER) => (await open()).lookup({ ...binding(), owner, ref }),
      async reconcile(statusId = "conformance") {
        const { leases } = await (await open()).reconcile({ statusId, status });
        await provider?.settled?.();
        return leases.filter(({ fate }) => fate !== "live");
      },
      async restart(whileDown) {
        await provider?.close?.();
        provider = undefined;
        await whileDown?.();
      },
      countSetups() {
        const counter = join(dir, "setups");
        bench.settings.setup = `printf . >> ${quote(counter)}`;
        return async () => ((await exists(counter)) ? (await readFile(counter)).length : 0);
      },
    };
    await open();
    await check(bench);
  } finally {
    await provider?.close?.();
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

export async function refusalOf(call: Promise<unknown>, code: ErrorCode, what: string): Promise<TreeleaseError> {
  const error = await call.then(
    () => assert.fail(`${what} succeeded; it must fail with ${code}.`),
    (failure: unknown) => failure,
  );
  assert(isTreeleaseError(error, code), `${what} must fail with ${code}, and failed otherwise: ${messageOf(error)}`);
  return error;
}

export function assertSameLease(actual: Resource, expected: Resource, what: string): void {
  assert.deepEqual([actual.ref, actual.dir], [expected.ref, expected.dir], `${what} gave another ref or dir.`);
}

export function assertFate(fates: LeaseFate[], { ref }: Pick<Resource, "ref">, ...allowed: LeaseFate["fate"][]): void {
  const fate = fates.find((lease) => lease.ref === ref)?.fate;
  assert(fate && allowed.includes(fate), `Reconcile must report ${allowed.join(" or ")}, and reported ${fate}.`);
}

export function exists(path: string): Promise<boolean> {
  return stat(path).then(
    () => true,
    () => false,
  );
}

export function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
