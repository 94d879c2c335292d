import { join } from "node:path";
import { sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { findMainCheckout } from "../src/index.js";
import { ownerOf, setUp } from "./harness.js";

describe("config", () => {
  it("reports every problem with its path, and never a value", async () => {
    const { provider } = await setUp();
    const config = {
      checkout: ".",
      base_branch: "hunter2",
      mode: "hunter2",
      copy: ["/hunter2", "../hunter2", ".git/hunter2"],
      remote: "-hunter2",
      branchTemplate: "{hunter2}",
      warm: { spares: -1 },
    };
    const { problems } = await provider.validate({ config });
    expect(problems.map(({ path }) => path.join(".")).sort()).toEqual([
      "base_branch",
      "branchTemplate",
      "copy.0",
      "copy.1",
      "copy.2",
      "mode",
      "remote",
      "warm.spares",
    ]);
    expect(JSON.stringify(problems)).toContain("Did you mean baseBranch?");
    expect(JSON.stringify(problems)).not.toContain("hunter2");
    expect(await provider.validate({ config: { checkout: ".", mode: "clone" }, sandboxed: true })).toEqual({
      problems: [],
      defaultMode: "clone",
    });
    for (const bad of [undefined, null, [], "x", {}])
      expect((await provider.validate({ config: bad })).problems).not.toEqual([]);
  });

  it("refuses a mode or a param that it cannot honour", async () => {
    const t = await setUp();
    await expect(t.acquire("nope")).rejects.toMatchObject({ code: "resource_unsupported" });
    for (const [mode, params] of [
      ["work", { branch: "-f" }],
      ["work", { brnach: "x" }],
      ["fresh", { branch: "x" }],
      ["shared", { base: "x" }],
      ["fresh", { fetch: true }],
      ["fresh", { sparse: ["../x"] }],
    ]) {
      await expect(t.acquire(mode, { params })).rejects.toMatchObject({ code: "resource_invalid" });
    }
    await expect(t.acquire("fresh", { config: { pool: true } })).rejects.toMatchObject({
      hint: expect.stringContaining("treelease pool init"),
    });
    await expect(t.acquire("fresh", { config: { remote: "upstream" } })).rejects.toThrow(/no remote named upstream/);
  });
});

describe("the checkout", () => {
  it("must be the root of a work tree", async () => {
    const t = await setUp({ repository: { files: { "sub/x": "" } } });
    for (const checkout of [join(t.checkout, "sub"), t.remote, t.root, join(t.root, "absent"), join(t.checkout, "f")]) {
      await expect(t.acquire("fresh", { config: { checkout } }), checkout).rejects.toMatchObject({
        code: "resource_invalid",
        permanent: true,
      });
    }
  });

  it("gives one lease however its path is written, and another for another repository", async () => {
    const [t, other] = [await setUp(), await setUp()];
    await sh(t.root, "ln -s r link");
    const { ref } = await t.acquire("work");
    expect((await t.acquire("work", { config: { checkout: join(t.root, "link", ".") } })).ref).toBe(ref);
    expect((await t.acquire("work", { config: { checkout: other.checkout } })).ref).not.toBe(ref);
    t.setStatus(ownerOf(), "completed", "completed");
    expect(await t.reconcile({ owner: ownerOf() })).toMatchObject([{ fate: "removed" }, { fate: "removed" }]);
  });

  it("is found from inside it and from its workspaces", async () => {
    const t = await setUp({ repository: { files: { "sub/x": "" } } });
    const { dir } = await t.acquire("fresh");
    expect(await Promise.all([join(t.checkout, "sub"), join(dir, "sub"), t.root].map(findMainCheckout))).toEqual([
      t.checkout,
      t.checkout,
      undefined,
    ]);
  });
});
