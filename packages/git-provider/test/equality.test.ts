import { mkdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { openPool } from "@treelease/btrfs-pool";
import { canTestPool, createTestPool, git, sh } from "@treelease/fixtures";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ownerOf, setUp } from "./harness.js";

// A few names that serve as files in one commit and as folders in the next.
const path = fc
  .array(fc.constantFrom("a", "b", "c d", "-é*", "x.txt", "y.up"), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join("/"));
const edit = fc.record({
  path,
  kind: fc.constantFrom("file", "file", "executable", "link", "gitlink", "delete"),
  text: fc.constantFrom("", "one\n", "two\nlines\n", "$Id$\n"),
});
const attributes = fc.option(
  fc.constantFrom("*.txt text eol=crlf\n", "*.txt ident\n*.up filter=upper\n", "*.up filter=upper\n"),
  { freq: 3 },
);
const commit = fc.record({
  edits: fc.array(edit, { minLength: 1, maxLength: 6 }),
  attributes: fc.oneof({ arbitrary: fc.constant(null), weight: 4 }, attributes),
});

/** What a last owner can leave in a workspace that the inspector still finds clean. */
const LEFTOVERS = {
  ignored: "mkdir -p node_modules/x; echo 1 > node_modules/x/y",
  emptyFolders: "mkdir -p empty/inside",
  modes: "chmod 600 f; chmod 700 keep",
  hardLink: 'ln -f keep/k "$OUTSIDE/link"',
  sameContent: "cat f > tmp; mv tmp f",
  movedAndBack: "mv keep moved; mv moved keep",
  indexFlags: "git update-index --assume-unchanged f; git update-index --skip-worktree keep/k",
  ownRefs: "git update-ref refs/worktree/mine HEAD; git checkout -q --detach; git reset -q --hard",
  otherCommit: "git checkout -q --detach $(git rev-list --max-parents=0 HEAD)",
  committed: "git checkout -q -B side-$$; git mv keep renamed; echo new > added; git add added; git commit -qm side",
  fifo: "mkdir -p node_modules; mkfifo node_modules/pipe",
  sparse: "git sparse-checkout set nothing",
};
const round = fc.record({
  commits: fc.array(commit, { maxLength: 2 }),
  mode: fc.constantFrom("fresh", "work"),
  leftover: fc.option(fc.subarray(Object.keys(LEFTOVERS), { maxLength: 3 }), { nil: [] }),
});

async function applyCommit(dir, { edits, attributes: rules }) {
  const links = [];
  for (const { path: name, kind, text } of edits) {
    const parts = name.split("/");
    for (let depth = 1; depth < parts.length; depth++) await rm(join(dir, ...parts.slice(0, depth))).catch(() => {});
    await rm(join(dir, name), { recursive: true, force: true });
    if (kind === "delete") continue;
    await mkdir(dirname(join(dir, name)), { recursive: true });
    if (kind === "link") await symlink("../nowhere", join(dir, name));
    else if (kind === "gitlink") links.push(name);
    else await writeFile(join(dir, name), text, { mode: kind === "executable" ? 0o755 : 0o644 });
  }
  if (rules) await writeFile(join(dir, ".gitattributes"), rules);
  await git(dir, "add", "-A");
  for (const name of links)
    await git(dir, "update-index", "--add", "--replace", "--cacheinfo", `160000,${"1".repeat(40)},${name}`);
  await sh(dir, "git commit -q --allow-empty -m next; git push -q origin HEAD:main");
}

const describeWorktree = (dir) =>
  sh(
    dir,
    `find . -mindepth 1 \\( -type d -printf '%p %y %m\\n' -o -printf '%p %y %m %n %l\\n' \\) | sort
     find . -type f ! -name .git -exec sha1sum {} + | sort
     git ls-files --stage -v; git rev-parse HEAD; git status --porcelain --ignored
     git for-each-ref refs/worktree refs/bisect; git log -g --format=%H HEAD | uniq; git config --list`,
  );

/** Returns how each workspace was made. */
async function checkEquality({ runs, config, withProvider }) {
  const methods = [];
  const property = fc.asyncProperty(
    fc.array(commit, { minLength: 1, maxLength: 2 }),
    fc.array(round, { minLength: 3, maxLength: 3 }),
    (history, rounds) =>
      withProvider(async (options) => {
        const t = await setUp({ repository: { files: { "keep/k": "k\n" } }, config, ...options });
        await sh(
          t.checkout,
          `git clone -q ../remote.git ../author; git config filter.upper.smudge 'sed s/one/ONE/'; git config filter.upper.clean 'sed s/ONE/one/'
         mkdir -p .git/hooks; printf '#!/bin/sh\\necho "$* $(git rev-parse HEAD)" > "%s/hook-$(basename "$PWD")"\\n' '${t.root}' > .git/hooks/post-checkout
         chmod +x .git/hooks/post-checkout`,
        );
        for (const each of history) await applyCommit(join(t.root, "author"), each);
        await t.warm();
        for (const [index, { commits, mode, leftover }] of rounds.entries()) {
          for (const each of commits) await applyCommit(join(t.root, "author"), each);
          const owner = ownerOf(`w${index}`);
          const { dir, data } = await t.acquire(mode, { owner });
          methods.push(data.method);
          const plain = join(t.root, `plain${index}`);
          await git(t.checkout, "worktree", "add", "-q", "--detach", plain, "origin/main");
          expect(await describeWorktree(dir)).toBe(await describeWorktree(plain));
          const hookOf = (worktree) => readFile(join(t.root, `hook-${worktree.split("/").at(-1)}`), "utf8");
          expect(await hookOf(dir)).toBe(await hookOf(plain));
          // One leftover can get in the way of the next, as it would for a real owner.
          for (const name of leftover) await sh(dir, LEFTOVERS[name], { OUTSIDE: t.root }).catch(() => {});
          await t.finish(owner);
        }
      }),
  );
  await fc.assert(property, {
    seed: Number(process.env.TREELEASE_TEST_SEED ?? 2027),
    numRuns: Number(process.env.TREELEASE_TEST_RUNS ?? runs),
    endOnFailure: true,
  });
  return methods;
}

describe("a workspace equals git worktree add, over random trees, histories and leftovers", {
  timeout: 3_600_000,
}, () => {
  it("from spares and recycled trees", async () => {
    const methods = await checkEquality({ runs: 15, config: {}, withProvider: (use) => use({}) });
    expect(new Set(methods)).toEqual(new Set(["spare", "recycled", "checkout"]));
  });
});

describe.skipIf(!(await canTestPool()))(
  "on the pool, a workspace equals git worktree add",
  { timeout: 3_600_000 },
  () => {
    it("from snapshots", async () => {
      const withProvider = async (use) => {
        const volume = await createTestPool();
        const pool = await openPool({ path: volume.path, stateDir: dirname(volume.path) });
        try {
          await use({ provider: { pool: async () => pool } });
        } finally {
          await pool.close();
          await volume.dispose();
        }
      };
      expect(await checkEquality({ runs: 5, config: { pool: true }, withProvider })).toContain("snapshot");
    });
  },
);
