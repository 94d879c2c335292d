import { stat } from "node:fs/promises";
import { formatBytes } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";
import type { HostContext } from "../context.js";
import { count, type Diagnosis } from "./diagnosis.js";

export async function checkRecords({ providers, journal, stateDir }: HostContext): Promise<Diagnosis> {
  const git = await providers.git.get();
  const [leases, rescues, works, folder] = await Promise.all([
    git.list(),
    git.rescues.list(),
    journal.works.list(),
    unlessMissing(stat(stateDir)),
  ]);
  const damaged = [...leases.damaged, ...rescues.damaged, ...works.damaged.map(({ error }) => error)];
  if (damaged.length > 0) {
    const detail = `${count(damaged.length, "record")} cannot be read`;
    return {
      level: "warn",
      state: "damaged",
      detail,
      items: damaged.map(({ message }) => message),
      hint: damaged[0]?.hint,
    };
  }
  if (folder && (folder.mode & 0o077) !== 0) {
    const hint = "Give Treelease a folder of its own, with mode 0700.";
    return { level: "info", state: "not_private", detail: "other users can list the state directory", hint };
  }
  return { level: "ok", state: "ok", detail: "every record is readable" };
}

export async function checkRescues({ providers }: HostContext): Promise<Diagnosis> {
  const { rescues } = await (await providers.git.get()).rescues.list();
  if (rescues.length === 0) return { level: "ok", state: "ok", detail: "no rescues" };
  const bytes = rescues.reduce((sum, rescue) => sum + rescue.bytes, 0);
  return {
    ...{ level: "info", state: "rescued", detail: `${count(rescues.length, "rescue")}, ${formatBytes(bytes)}` },
    items: rescues.map(({ id, mode, ref, detail }) => `${id} from ${mode} ${ref}: ${detail}`),
    hint: "Rescues never expire. Use treelease rescue restore or treelease rescue drop.",
  };
}
