// Does whatever a request's `mode` says, so that a test can play each kind of provider.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { TreeleaseError } from "../../dist/index.js";
import { serveProvider } from "../../dist/protocol/index.js";

const resourceOf = (data) => ({ kind: "k", ref: "r", dir: "/w", env: { TOKEN: "hush" }, data, summary: "s" });
const ask = (status, owner) =>
  status(owner).then(
    (answer) => JSON.stringify(answer) ?? "unknown",
    () => "threw",
  );

await serveProvider((context) => ({
  async acquire({ mode, log, signal, judge, ...request }) {
    if (mode === "die") process.kill(process.pid, "SIGKILL");
    if (mode === "print") process.stdout.write("debug: hush\r\n\r\n");
    if (mode === "relative") return { ...resourceOf({}), dir: "w" };
    if (mode === "crash") throw new RangeError("Out of range.");
    if (mode === "setup") {
      const options = { hint: "Mend it.", permanent: true, reason: "exit", resource: resourceOf({}) };
      throw new TreeleaseError("resource_setup", "Setup failed.", options);
    }
    log(`${mode} one\n`);
    if (mode === "deaf") await new Promise(() => setInterval(() => {}, 1000));
    if (mode === "wait") {
      if (!signal.aborted) await once(signal, "abort");
      await writeFile(join(context.stateDir, "undone"), "");
      throw new TreeleaseError("resource_unavailable", "Undone.", { hint: "Ask again.", reason: "aborted" });
    }
    log(`${mode} two\n`);
    const status = judge && (await ask(judge.status, request.owner));
    return resourceOf({ request, context, status, statusId: judge?.statusId, env: process.env, pid: process.pid });
  },
  lookup: async ({ ref }) => resourceOf({ ref }),
  reconcile: async ({ status, owner }) => ({ leases: [{ ref: "r", fate: "live", reason: await ask(status, owner) }] }),
  sweep: async ({ dryRun }) => ({ dryRun, removed: [{ ref: "r", mode: "m", dir: "/w", reason: "orphan" }], kept: [] }),
  validate: async ({ config, mode }) => ({
    problems: [{ path: [0, ...Object.keys(config)], code: "c", message: "m", hint: "h" }],
    defaultMode: mode,
  }),
  settled: () => writeFile(join(context.stateDir, "settled"), ""),
  close: () => writeFile(join(context.stateDir, "closed"), ""),
}));
