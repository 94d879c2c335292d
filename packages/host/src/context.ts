import { join } from "node:path";
import type { Executor } from "@treelease/executor";
import type { Judge, LooseEnv, ResourceStatusFunc } from "@treelease/resource-contract";
import { digestOf } from "@treelease/system";
import type { HostOptions } from "./api.js";
import { Bindings, type BindingsSetup } from "./bindings.js";
import { Calls } from "./calls.js";
import { Events } from "./events.js";
import { Journal } from "./journal/journal.js";
import { journalStatus } from "./journal/status.js";
import { Lazy } from "./lazy.js";
import { Schedule } from "./maintenance/schedule.js";
import { resolvePath } from "./paths.js";
import { Providers } from "./providers/registry.js";
import type { StateDir } from "./state-dir.js";
import { Services } from "./storage/services.js";

export const JOURNAL_STATUS_ID = "treelease-journal";

export interface HostSetup extends BindingsSetup {
  config: HostOptions;
  stateDir: StateDir;
  configDir: string;
  /** The config files that were read. */
  files?: readonly string[] | undefined;
  /** The host of one command or one call. */
  isShortLived?: boolean | undefined;
}

/** The parts of one host. Making them touches no disk and loads no other package. */
export class HostContext {
  readonly setup: HostSetup;
  readonly stateDir: string;
  readonly env: LooseEnv;
  readonly now: () => number;
  readonly poolPath: string | undefined;
  /** Holds what belongs to this host's status source alone, so that no other prunes or reschedules it. */
  readonly judgeDir: string;
  readonly judge: Judge;
  readonly calls: Calls;
  readonly events: Events;
  readonly bindings: Bindings;
  readonly providers: Providers;
  readonly journal: Journal;
  readonly schedule: Schedule;
  readonly services: Services;
  readonly executor: Lazy<Executor>;
  /** The fate last announced for each lease that is still there, so that a pass does not repeat it. */
  readonly announced = new Map<string, string>();

  constructor(setup: HostSetup) {
    const { config, configDir } = setup;
    const { env = process.env, now = Date.now } = config;
    const statusId = statusIdOf(config);
    const stateDir = setup.stateDir.path;
    this.setup = setup;
    this.stateDir = stateDir;
    this.env = env;
    this.now = now;
    this.poolPath = config.pool && resolvePath(config.pool.path, configDir, env);
    this.judgeDir = join(stateDir, "judges", statusId === JOURNAL_STATUS_ID ? "journal" : digestOf(statusId, 16));
    this.judge = { statusId, status: (owner) => this.statusForPass()(owner) };
    this.calls = new Calls(setup.stateDir.refusal);
    this.events = new Events(now);
    this.bindings = new Bindings(setup, env);
    this.journal = new Journal(this.judgeDir, now);
    this.schedule = new Schedule(this.judgeDir, now, config.maintenance);
    this.services = new Services(this);
    this.providers = new Providers({
      ...{ stateDir, configDir, env, declared: config.providers },
      git: {
        ...{ now, diskSpace: config.diskSpace, isShortLived: setup.isShortLived },
        pool: this.poolPath === undefined ? undefined : () => this.services.pool.get(),
        onEvent: (event) => this.events.emit(event),
      },
    });
    this.executor = new Lazy(async () => {
      const { createExecutor } = await import("@treelease/executor");
      return createExecutor({ stateDir: join(stateDir, "runs") });
    });
    if (config.onEvent) this.events.subscribe(config.onEvent);
  }

  /** A status function for many questions in a row. The runtime's own answer comes first. */
  statusForPass(): ResourceStatusFunc {
    const theirs = this.setup.config.status;
    const ours = journalStatus(this, { isFallback: theirs !== undefined });
    return theirs ? async (owner) => (await theirs(owner)) ?? ours(owner) : ours;
  }
}

/** A name without its `status` gets a journal of its own, which must not judge the leases of that `status`. */
function statusIdOf({ status, statusId }: HostOptions): string {
  if (status) return statusId ?? "runtime";
  return statusId === undefined ? JOURNAL_STATUS_ID : `${JOURNAL_STATUS_ID}:${statusId}`;
}
