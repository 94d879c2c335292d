import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createFolderProvider, FOLDER_OBSTRUCTION, FOLDER_PROVIDER_PROGRAM, folderRefOf } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { conformanceCases } from "../../src/conformance/index.js";
import { TreeleaseError } from "../../src/index.js";
import { connectProvider } from "../../src/protocol/index.js";

const casesFor = (open) =>
  conformanceCases({
    open,
    prepare: async () => (settings) => ({ ...settings }),
    layout: { ledger: "leases", workspaces: "workspaces" },
    async obstruct({ dir }) {
      await writeFile(join(dir, FOLDER_OBSTRUCTION), "");
      return () => rm(join(dir, FOLDER_OBSTRUCTION), { force: true });
    },
  });

describe.concurrent.each([
  ["in process", createFolderProvider],
  [
    "out of process",
    (context) => connectProvider({ command: process.execPath, args: [FOLDER_PROVIDER_PROGRAM], context }),
  ],
])("a correct provider, %s", (_where, open) => {
  for (const { name, run } of casesFor(open)) it(name, run);
});

const judgedBy = (good, change) => ({
  reconcile: (request) => good.reconcile({ ...request, status: (owner) => change(request.status(owner)) }),
});

const FAULTS = [
  {
    guarantee: 1,
    fault: "makes a new lease each time",
    message: /another ref or dir/,
    change: (good) => ({
      acquire: (request) => good.acquire({ ...request, owner: { ...request.owner, workId: crypto.randomUUID() } }),
    }),
  },
  {
    guarantee: 1,
    fault: "gives every owner one workspace",
    message: /Two owners share/,
    change: (good) => ({
      acquire: (request) => good.acquire({ ...request, owner: { scopeId: "s", workId: "w", executionId: "e" } }),
    }),
  },
  {
    guarantee: 2,
    fault: "has no record on disk until setup is over",
    message: /reported undefined/,
    change: (good, stateDir) => ({
      acquire: (request) =>
        good.acquire({
          ...request,
          config: { ...request.config, setup: `rm '${stateDir}'/leases/*.json; ${request.config.setup ?? ""}` },
        }),
    }),
  },
  {
    guarantee: 2,
    fault: "makes the folder first",
    message: /appeared before/,
    only: "linux",
    change: (good, stateDir) => ({
      async acquire(request) {
        await mkdir(join(stateDir, "workspaces", folderRefOf(request.owner)), { recursive: true });
        return good.acquire(request);
      },
    }),
  },
  {
    guarantee: 3,
    fault: "lets anyone look a lease up",
    message: /Lookup by .* succeeded/,
    change: (good, stateDir) => ({
      async lookup(request) {
        const { owner } = JSON.parse(await readFile(join(stateDir, "leases", `${request.ref}.json`), "utf8"));
        return good.lookup({ ...request, owner });
      },
    }),
  },
  {
    guarantee: 3,
    fault: "makes the workspace on lookup",
    message: /Lookup made/,
    change: (good) => ({
      async lookup(request) {
        const resource = await good.lookup(request);
        await mkdir(resource.dir, { recursive: true });
        return resource;
      },
    }),
  },
  {
    guarantee: 4,
    fault: "leaves the resource out of a setup failure",
    message: /must carry the resource/,
    change: (good) => ({
      acquire: (request) =>
        good.acquire(request).catch(({ code, message, hint }) => {
          throw new TreeleaseError(code, message, { hint });
        }),
    }),
  },
  {
    guarantee: 4,
    fault: "hides a setup failure",
    message: /failing setup succeeded/,
    change: (good) => ({ acquire: (request) => good.acquire(request).catch((error) => error.resource) }),
  },
  {
    guarantee: 5,
    fault: "does not wait for an owner's processes",
    message: /not confirmed gone is live/,
    change: (good) => judgedBy(good, async (status) => ({ ...(await status), excluded: true })),
  },
  {
    guarantee: 5,
    fault: "takes an unreadable status for an unknown owner",
    message: /cannot be read is live/,
    change: (good) => judgedBy(good, (status) => status.catch(() => undefined)),
  },
  {
    guarantee: 5,
    fault: "forgets a failed cleanup",
    message: /must report removed, and reported undefined/,
    change: (good, stateDir) => ({
      async reconcile(request) {
        const result = await good.reconcile(request);
        for (const { ref, fate } of result.leases) {
          if (fate === "cleanup_failed") await rm(join(stateDir, "leases", `${ref}.json`));
        }
        return result;
      },
    }),
  },
];

describe.concurrent("a broken provider", () => {
  for (const { guarantee, fault, message, only, change } of FAULTS) {
    it.skipIf(only && only !== process.platform)(`fails guarantee ${guarantee} if it ${fault}`, async () => {
      const open = (context) => {
        const good = createFolderProvider(context);
        return { ...good, ...change(good, context.stateDir) };
      };
      const cases = casesFor(open).filter((each) => each.guarantee === guarantee);
      const results = await Promise.allSettled(cases.map(({ run }) => run()));
      expect(results.map((result) => result.reason?.message).join("\n")).toMatch(message);
    });
  }
});
