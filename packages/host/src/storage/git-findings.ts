import type { DamagedInfo, HeldWorkspace, LeaseInfo, RescueInfo } from "@treelease/git-provider";
import type { FindingSource, Subject } from "@treelease/hygiene-review";
import { digestOf, mapConcurrently } from "@treelease/system";
import type { HostContext } from "../context.js";
import { notFound } from "../prefix.js";
import { GIT } from "../providers/registry.js";

/** A longer list shows each workspace as reconcile last inspected it. An effect always looks again. */
const MAX_INSPECTED = 50;

/** The git provider's workspaces that are due for removal and still there. Only the operator sees them. */
export function workspaceFindings(host: HostContext): FindingSource {
  async function hold<T>(lease: LeaseInfo, use: (held: HeldWorkspace) => Promise<T>): Promise<T> {
    const judge = lease.statusId === host.judge.statusId ? host.judge : undefined;
    const git = await host.providers.git.get();
    return git.withFinished(lease.ref, { judge, hostEnv: host.bindings.hostEnvFor(GIT) }, use);
  }
  return {
    name: "workspaces",
    async scan({ authority, only }) {
      if (authority !== "operator") return [];
      const { leases, damaged } = await (await host.providers.git.get()).list();
      const waiting = leases.filter(
        ({ id, kept, state }) => (kept || state === "cleanup_failed") && (only ?? id) === id,
      );
      const inspect = (lease: LeaseInfo) => hold(lease, async (held) => held.lease).catch(() => lease);
      const inspected = waiting.length > MAX_INSPECTED ? waiting : await mapConcurrently(waiting, 4, inspect);
      return [...inspected.map(subjectOfLease), ...damaged.map((record) => subjectOfDamage(host, record))];
    },
    async withSubject({ id, ref }, _request, use) {
      const lease = await (await host.providers.git.get()).get(ref);
      if (!lease) throw notFound("lease", ref, "treelease review list");
      return hold(lease, (held) => {
        // A ref comes back when its owner acquires again; an id never does.
        if (held.lease.id !== id) throw notFound("lease", ref, "treelease review list");
        return use({
          subject: subjectOfLease(held.lease),
          users: held.users,
          export: (toDir) => held.export(toDir),
          discard: () => held.discard(),
          retry: () => held.retry(),
        });
      });
    },
  };
}

export function rescueFindings(host: HostContext): FindingSource {
  return {
    name: "rescues",
    async scan({ authority }) {
      if (authority !== "operator") return [];
      const { rescues, damaged } = await (await host.providers.git.get()).rescues.list();
      return [...rescues.map(subjectOfRescue), ...damaged.map((record) => subjectOfDamage(host, record))];
    },
    // A rescue never changes, so there is no lock to take.
    async withSubject({ id }, _request, use) {
      const { rescues } = await host.providers.git.get();
      const rescue = (await rescues.list()).rescues.find((entry) => entry.id === id);
      if (!rescue) throw notFound("rescue", id, "treelease rescue list");
      const subject = subjectOfRescue(rescue);
      return use({ subject, export: (toDir) => rescues.export(id, toDir), discard: () => rescues.drop(id) });
    },
  };
}

function subjectOfLease(lease: LeaseInfo): Subject {
  const { id, ref, dir, mode, owner, state, unsaved } = lease;
  const hasFailed = state === "cleanup_failed";
  const why = `${hasFailed ? "could not be removed" : "is kept"}: ${lease.detail ?? lease.reason}`;
  return {
    ...{ id, ref, dir },
    kind: hasFailed ? "cleanup_failed" : "kept_workspace",
    summary: `The ${mode} workspace of work ${owner.workId} ${why}`,
    atStake: unsaved?.detail ?? "not inspected",
    bytes: unsaved?.bytes ?? 0,
    since: lease.createdAt,
    evidence: digestOf([hasFailed, unsaved?.state, unsaved?.fingerprint]),
    effects: ["keep", "export", "discard", "retry"],
  };
}

function subjectOfRescue({ id, mode, owner, detail, bytes, createdAt, fingerprint, dir }: RescueInfo): Subject {
  return {
    ...{ id, ref: id, kind: "rescue", bytes, dir },
    summary: `Unsaved work was rescued from the ${mode} workspace of work ${owner.workId}`,
    atStake: detail,
    since: createdAt,
    evidence: fingerprint,
    effects: ["keep", "export", "discard"],
  };
}

function subjectOfDamage(host: HostContext, { id, path, message, hint }: DamagedInfo): Subject {
  return {
    ...{ id: `damaged-${id}`, ref: id, kind: "damaged_record", bytes: 0, effects: [] },
    summary: `${message} ${hint}`,
    atStake: "unknown",
    since: new Date(host.now()).toISOString(),
    evidence: digestOf([path, message]),
  };
}
