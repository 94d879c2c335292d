import { checkSandbox } from "@treelease/executor";
import { gitVersion } from "@treelease/git";
import { toTreeleaseError } from "@treelease/resource-contract";
import type { HostContext } from "../context.js";
import { count, type Diagnosis } from "./diagnosis.js";

export async function checkBindings({ setup, bindings }: HostContext): Promise<Diagnosis> {
  const refusals = [
    ...new Set([...(setup.refusals?.values() ?? [])].flatMap((it) => (it.isForSandbox ? [] : it.error))),
  ];
  const [first] = refusals;
  if (first) {
    const level = first.reason === "no_repository" ? "info" : "warn";
    const items = refusals.slice(1).map(({ message }) => message);
    return { level, state: first.reason ?? "invalid", detail: first.message, hint: first.hint, items };
  }
  return {
    level: "ok",
    state: "ok",
    detail: count(bindings.declared.length, "binding"),
    items: [...(setup.files ?? [])],
  };
}

export async function checkGit(): Promise<Diagnosis> {
  const { version, isSupported, oldestSupported } = await gitVersion({ cwd: "/" });
  if (isSupported) return { level: "ok", state: "ok", detail: `git ${version}` };
  return {
    level: "warn",
    state: "too_old",
    detail: `git ${version}`,
    hint: `Install git ${oldestSupported} or newer.`,
  };
}

export async function checkSandboxing({ bindings }: HostContext): Promise<Diagnosis> {
  try {
    return { level: "ok", state: "ok", detail: `bubblewrap works (${await checkSandbox()})` };
  } catch (error) {
    const { message, hint } = toTreeleaseError(error);
    const isNeeded = bindings.declared.some(({ binding }) => binding.executor?.sandbox);
    return { level: isNeeded ? "warn" : "info", state: "unavailable", detail: message, hint };
  }
}
