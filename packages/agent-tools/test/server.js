// Scripted services, for what the tools add to them. The whole story on a real pool is in tooling/test.
import { once } from "node:events";

export const authority = { tenant: "t", principal: "p" };

const fresh = { freshness: "fresh", refreshedAt: "2030-01-01T00:00:00.000Z" };
let cancelled = 0;

export const services = {
  reference: {
    async get({ authority: { tenant, principal }, url, signal, onProgress }) {
      if (url === "slow") {
        onProgress({ phase: "fetching", receivedBytes: 2048 });
        await once(signal, "abort");
        cancelled++;
      }
      return { dir: `/views/${tenant}/${principal}`, url, commit: `${cancelled} cancelled`, ...fresh };
    },
  },
  worktrees: {
    async create({ authority, url }) {
      const sandbox = { writable: ["/w"], readOnly: ["/w/.git/config"] };
      return { id: "wt-1", dir: "/w", url, authority, limitBytes: 100, sandbox, ...fresh };
    },
    async changes({ id }) {
      return { id, count: 5000, allowance: 1000, paths: Array(5000).fill({ path: "f", status: "modified" }) };
    },
  },
};

if (process.argv[2] === "serve") {
  const { serveMcp } = await import("../dist/index.js");
  await serveMcp({ ...services, authority });
  process.stderr.write("ended\n");
}
