import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createGitServer, createTestPool } from "@treelease/fixtures";
import { createHost, type Host } from "@treelease/host";
import { mapConcurrently } from "@treelease/system";
import { measureCall } from "../measure.js";
import { alone, type Row } from "../report.js";
import { COMPLETED, hostFor, type Subject } from "../subject.js";

const FINDINGS = Array.from({ length: 1000 }, (_, index) => index);

/** Lists 1,000 real findings of each kind. Making them takes a few minutes. */
export async function* review(subject: Subject): AsyncGenerator<Row> {
  const leaveWork = (host: Host) =>
    mapConcurrently(FINDINGS, 4, async () => {
      const { dir, owner } = await host.acquire({ fetch: "never", params: { sparse: ["none"] } });
      await writeFile(join(dir, "notes"), "unsaved");
      await host.finish(owner, COMPLETED);
    });
  for (const [onUnsaved, what] of [
    ["rescue", "rescues"],
    ["keep", "kept workspaces"],
  ]) {
    await using host = await hostFor(subject, { onUnsaved, warm: { spares: 0 } }, { background: false });
    await leaveWork(host);
    yield await measureList(host, what);
  }

  await using volume = await createTestPool();
  const server = await createGitServer();
  try {
    const { url } = await server.addRepository("library");
    const authority = { tenant: "default", principal: "bench" };
    await using host = await createHost({
      stateDir: volume.stateDir,
      pool: { path: volume.path },
      reference: { allowOrigins: [server.origin] },
      background: false,
    });
    await mapConcurrently(FINDINGS, 4, async () => {
      const { id, dir } = await host.worktrees.create({ authority, url });
      await writeFile(join(dir, "notes"), "unsaved");
      await host.worktrees.release({ authority, id });
    });
    yield await measureList(host, "retained worktrees");
  } finally {
    await server.close();
  }
}

async function measureList(host: Host, what: string | undefined): Promise<Row> {
  const list = async (): Promise<void> => {
    const { length } = await host.review.list({ authority: "operator" });
    if (length !== FINDINGS.length) throw new Error(`Listed ${length} findings.`);
  };
  return alone(`Listing 1,000 findings: ${what}`, await measureCall(5, list));
}
