import { canTestPool, createTestPool, OTHER_USER, runAsUser } from "@treelease/fixtures";
import { describe, expect, test } from "vitest";

describe.skipIf(!(await canTestPool()))("without root", () => {
  test("a worktree is made, retained, seen to change and discarded, read-only folders and all", async () => {
    await using volume = await createTestPool({ owner: OTHER_USER });
    const script = `
      const { createGitServer, sh } = await load("fixtures");
      const { path, stateDir } = input;
      const [server, opened] = [await createGitServer(), await (await load("btrfs-pool")).openPool({ path, stateDir })];
      const common = { stateDir, pool: async () => opened };
      const reference = (await load("reference-source")).createReferenceSource({ ...common, allowOrigins: [server.origin] });
      const worktrees = (await load("managed-worktree")).createManagedWorktrees({ ...common, reference });
      const request = { authority: { tenant: "t", principal: "p" }, url: (await server.addRepository("app")).url };
      try {
        const [work, twin] = [await worktrees.create(request), await worktrees.create(request)];
        await sh(work.dir, "mkdir cache; echo x > cache/a; chmod a-w cache");
        const fates = [await worktrees.release({ ...request, ...work }), await worktrees.release({ ...request, ...twin })];
        const [before] = await worktrees.findings.scan(request);
        await sh(work.dir, "echo y >> cache/a");
        const [after] = await worktrees.findings.scan(request);
        await worktrees.findings.withSubject(work, request, (held) => held.discard());
        return { fates, hasChanged: before.evidence !== after.evidence, left: await sh(path, "ls worktrees") };
      } finally {
        await Promise.all([reference.close(), server.close()]);
      }`;
    expect(await runAsUser(script, { home: volume.home, input: volume })).toMatchObject({
      fates: [{ reason: "unsaved" }, { outcome: "removed" }],
      hasChanged: true,
      left: "",
    });
  });
});
