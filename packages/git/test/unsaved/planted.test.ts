import { git, holdsContent, PLANTERS, type Planter, PRINT_STATE, sh } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { dropSaved, inspect, parseSavedWork, restoreSaved } from "../../src/unsaved/index.js";
import { createWorkspace, hasLfs, hasReftable } from "./workspace.js";

const CONTENT = "planted-7f3a";
const [lfs, reftable] = [await hasLfs(), await hasReftable()];

/** What `git gc --prune=now` deletes, in a third of its processes. */
const PRUNE = "git repack -adqn; git prune";

async function roundTrip(kind, planter: Planter, initFlags: string[] = []) {
  const w = await createWorkspace(kind, { initFlags, submodule: planter.needs === "submodule" });
  // Every plain workspace starts out the same, and other tests find that one clean.
  if (planter.needs || initFlags.length > 0) expect(await w.look()).toMatchObject({ state: "clean", head: w.start });
  await planter.plant(w.dir, CONTENT);
  if (planter.keepsWorkspace) return expect(w.save()).rejects.toThrow(/worktree/);
  const saved = parseSavedWork(JSON.parse(JSON.stringify(await w.save())));
  const before = await sh(w.dir, PRINT_STATE);

  await sh(w.checkout, `rm -rf "$DIR" "$ADMIN"; ${PRUNE}; git fsck`, { DIR: w.dir, ADMIN: w.tree.gitDir });
  const restored = await w.addTree("restored", saved.head, false);
  await restoreSaved(restored, saved, w.place);
  await dropSaved(saved, w.place);
  await sh(w.checkout, PRUNE);
  expect(await sh(restored.dir, PRINT_STATE)).toBe(before);
  expect(await holdsContent(CONTENT, restored.dir, restored.commonDir)).toBe(true);
  expect(await inspect(restored, { ...w.criteria, start: saved.start })).toMatchObject({ state: "unsaved" });
}

const planters: [string, Planter][] = Object.entries(PLANTERS);
/** Files are found by the same code in both kinds, so a clone gets a sample, unless TREELEASE_TEST_ALL is set. */
const IN_BOTH =
  /changed again|HEAD has left|paused rebase|commit in a submodule$|clean filter|ignored folder|UTF-8|placed inside/;

describe("in a worktree", () => {
  for (const [name, planter] of planters.filter(([, { cloneOnly }]) => !cloneOnly)) {
    it(`finds, saves and restores ${name}`, () => roundTrip("worktree", planter));
  }
});

describe("in a clone", () => {
  const chosen = planters.filter(
    ([name, { cloneOnly }]) => process.env.TREELEASE_TEST_ALL || cloneOnly || IN_BOTH.test(name),
  );
  for (const [name, planter] of chosen) {
    it.skipIf(planter.needs === "lfs" && !lfs)(`finds, saves and restores ${name}`, () => roundTrip("clone", planter));
  }
});

describe.each(["worktree", "clone"])("in a %s of another format", (kind) => {
  it("keeps a paused merge in a sha256 repository", () =>
    roundTrip(kind, PLANTERS["a paused merge"], ["--object-format=sha256"]));

  it.skipIf(!reftable).each(["a commit that HEAD has left", "a paused cherry-pick", "a paused bisect"])(
    "keeps %s in a reftable repository",
    async (name) => {
      await git("/", "config", "--global", "init.defaultRefFormat", "reftable");
      try {
        await roundTrip(kind, PLANTERS[name]);
      } finally {
        await git("/", "config", "--global", "--unset", "init.defaultRefFormat");
      }
    },
  );
});
