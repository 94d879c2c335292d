import { expect, it, vi } from "vitest";
import { bindResources, gitSettingsEnv, gitSettingsOf, TreeleaseError } from "../src/index.js";

const owner = { scopeId: "s", workId: "w", executionId: "e" };
const resourceWith = (env = {}) => ({ kind: "k", ref: "r", dir: "/w", env, data: {}, summary: "" });
const providerOf = (answer = async () => resourceWith()) => ({
  acquire: vi.fn(answer),
  lookup: vi.fn(answer),
  reconcile: vi.fn(),
});

it("acts for its own owner and binding, whatever a request or its maker later says", async () => {
  const provider = providerOf();
  const given = { ...owner };
  const broker = bindResources(provider, given, { a: 1 }, { sandboxed: true });
  given.workId = "other";
  const forged = { owner: given, config: {}, sandboxed: false, hostEnv: { A: "1" } };
  await broker.acquire({ ...forged, mode: "" });
  await broker.lookup("r", forged);
  expect(provider.acquire.mock.calls).toEqual([[{ owner, config: { a: 1 }, sandboxed: true }]]);
  expect(provider.lookup.mock.calls).toEqual([[{ owner, config: { a: 1 }, sandboxed: true, ref: "r" }]]);
  expect(Object.keys(broker)).toEqual(["acquire", "lookup"]);
});

it.each(["", "a\0b", "x".repeat(1025), 7, undefined])("refuses a bad id (%#)", (workId) => {
  expect(() => bindResources(providerOf(), { ...owner, workId }, {})).toThrow(/workId is not a usable id/);
});

it("keeps the base's git settings in the layer, also in a failed setup's resource", async () => {
  const [ours, theirs] = [
    ["commit.gpgsign", "false"],
    ["user.name", "A"],
  ];
  const baseEnv = { ...gitSettingsEnv([theirs]), OTHER: "1" };
  const resource = () => resourceWith(gitSettingsEnv([ours]));
  const { env } = await bindResources(
    providerOf(async () => resource()),
    owner,
    {},
  ).acquire({ baseEnv });
  expect(env).toEqual(gitSettingsEnv([theirs, ours]));
  const failing = providerOf(() =>
    Promise.reject(new TreeleaseError("resource_setup", "m", { hint: "h", resource: resource() })),
  );
  const error = await bindResources(failing, owner, {})
    .acquire({ baseEnv })
    .catch((thrown) => thrown);
  expect(gitSettingsOf(error.resource.env)).toEqual([theirs, ours]);
});

it("gives any failure a code, and never calls the provider for an aborted request", async () => {
  const provider = providerOf(() => Promise.reject(new Error("plain")));
  const broker = bindResources(provider, owner, {});
  await expect(broker.acquire({ signal: AbortSignal.abort() })).rejects.toMatchObject({ reason: "aborted" });
  expect(provider.acquire).not.toHaveBeenCalled();
  await expect(broker.acquire()).rejects.toMatchObject({ code: "resource_unavailable", message: "plain" });
});
