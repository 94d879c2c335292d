import type { DamagedInfo, LeaseInfo, RescueInfo } from "@treelease/git-provider";
import type { FindingSource, Subject } from "@treelease/hygiene-review";
import { digestOf, digestOfTree, mapConcurrently } from "@treelease/system";
import type { HostContext } from "../context.js";
import { notFound } from "../prefix.js";
import { GIT } from "../providers/registry.js";

/** The git provider's workspaces that are due for removal and still there. Only the operator sees them. */
export function workspaceFindings(host: HostContext): FindingSource {
  return {
    name: "workspaces",
    async scan({ authority, only, signal }) {
      if (authority !== "operator") return [];
      const { leases, damaged } = await (await host.providers.git.get()).list();
      const waiting = leases.filter(
        ({ id, kept, state }) => (kept || state === "cleanup_failed") && (only ?? id) === id,
      );
      const subjects = await mapConcurrently(waiting, 4, async (lease) => ({
        ...(await subjectOfLease(lease, signal)),
        atStake: lease.unsaved ? `${lease.unsaved.detail}, when last inspected` : "not inspected",
        asOf: lease.unsaved?.inspectedAt ?? lease.createdAt,
      }));
      return [...subjects, ...damaged.map((record) => subjectOfDamage(host, record))];
    },
    async withSubject({ id, ref }, { signal }, use) {
      const git = await host.providers.git.get();
      const lease = await git.get(ref);
      if (!lease) throw notFound("lease", ref, "treelease review list");
      const judge = lease.statusId === host.judge.statusId ? host.judge : undefined;
      return git.withFinished(ref, { judge, hostEnv: host.bindings.hostEnvFor(GIT) }, async (held) => {
        // A ref comes back when its owner acquires again; an id never does.
        if (held.lease.id !== id) throw notFound("lease", ref, "treelease review list");
        return use({
          subject: await subjectOfLease(held.lease, signal),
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

async function subjectOfLease(lease: LeaseInfo, signal: AbortSignal | undefined): Promise<Subject> {
  const { id, ref, dir, mode, owner, state, unsaved } = lease;
  const hasFailed = state === "cleanup_failed";
  const why = `${hasFailed ? "could not be removed" : "is kept"}: ${lease.detail ?? lease.reason}`;
  // Where git cannot say what is work, everything may be, and the inspector's fingerprint covers only its reason.
  const content = unsaved?.state === "unknown" ? await digestOfTree(dir, signal) : undefined;
  return {
    ...{ id, ref, dir },
    kind: hasFailed ? "cleanup_failed" : "kept_workspace",
    summary: `The ${mode} workspace of work ${owner.workId} ${why}`,
    atStake: unsaved?.detail ?? "not inspected",
    bytes: unsaved?.bytes ?? 0,
    since: lease.createdAt,
    evidence: digestOf([hasFailed, unsaved?.state, unsaved?.fingerprint, content]),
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
