import { readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { noPoolError } from "@treelease/btrfs-pool";
import { exec, PACKAGES, tempDir } from "@treelease/fixtures";
import { describe, expect, it } from "vitest";
import { parseRevision } from "../src/access/revision.js";
import { coversUrl, parseRepositoryUrl, parseUrlPrefix } from "../src/access/url.js";
import { referenceConfigSchema } from "../src/config.js";
import { createReferenceSource } from "../src/index.js";
import { staysInside } from "../src/storage/links.js";
import { alice, bob, credentials } from "./harness.js";

const withoutPool = async (options = {}) => ({
  stateDir: await tempDir(),
  pool: () => Promise.reject(noPoolError()),
  credentials,
  ...options,
});

describe("URLs and revisions", () => {
  it.each([
    "https://forge.test/acme/app",
    " HTTPS://Forge.Test.:443//acme/%61pp.git/\r\n",
    "\uFEFFgit+https://forge.test/acme/other/../app.git",
    "git@forge.test:acme/app.git",
    "forge.test:acme/app",
    "ssh://git@forge.test:2222/acme/app.git",
    "git+ssh://git@forge.test:acme/app.git",
    "git://forge.test/acme/app",
  ])("reads %j as the one https form", (text) => {
    expect(parseRepositoryUrl(text).url).toBe("https://forge.test/acme/app");
  });

  it.each([
    ...[
      "",
      "/srv/app",
      "../app",
      "file:///srv/app",
      "ext::sh",
      "--upload-pack=x",
      "ftp://forge.test/a",
      "https:///a/b",
    ],
    ...[
      "",
      "/a?b",
      "/a#b",
      "/a%2F..%2Fb",
      "/a/%252e%252e/b",
      "/a/..;/b",
      "/a\\b",
      "/a\nb",
      "/a/%00",
      "/%zz",
      "/a/...git",
    ].map((path) => `https://forge.test${path}`),
    `https://forge.test/${"a".repeat(3000)}`,
    undefined,
  ])("refuses URL %#", (text) => {
    expect(() => parseRepositoryUrl(text)).toThrow(expect.objectContaining({ code: "resource_invalid" }));
  });

  it("refuses a password in a URL without repeating it", () => {
    expect(() => parseRepositoryUrl("https://me:hunter2@forge.test/a")).toThrow(/^(?!.*hunter2).*password/);
  });

  it("matches a prefix by whole segments", () => {
    const covers = (url) =>
      coversUrl(parseUrlPrefix("git@forge.test:acme/").url, parseRepositoryUrl(`https://${url}`).url);
    expect(["forge.test/acme/app", "forge.test/acme/group/app.git"].map(covers)).toEqual([true, true]);
    const outside = [
      "forge.test/acme-corp/app",
      "forge.test/acme/%2e%2e/b",
      "forge.test:8443/acme/a",
      "forge.test.b.test/acme/a",
    ];
    expect(outside.filter(covers)).toEqual([]);
  });

  it.each(["", "-x", "a b", "a\nwant", "HEAD~1", "a..b", "a:b", "refs/*", "x".repeat(600), 5])(
    "refuses revision %#",
    (rev) => {
      expect(() => parseRevision(rev)).toThrow(/is not a revision/);
    },
  );

  it("keeps only links that climb within their own folders and then descend", () => {
    expect(["b", "./b/", "../b", "..", "."].filter((target) => !staysInside("a/link", target))).toEqual([]);
    expect(
      ["/b", "../..", "../../tree/b", "b/..", "../b/../c"].filter((target) => staysInside("a/link", target)),
    ).toEqual([]);
  });
});

describe("without a pool", () => {
  it("adds, lists and revokes grants, for every instance", async () => {
    const options = await withoutPool();
    const [{ grants }, other] = [createReferenceSource(options), createReferenceSource(options)];
    const grant = await grants.add({ ...alice, prefix: "git@forge.test:acme/", credential: "forge" });
    expect(await grants.add({ ...alice, prefix: "https://forge.test/acme", credential: "forge" })).toEqual(grant);
    await grants.add({ ...bob, prefix: "https://forge.test/acme", credential: "forge" });
    await expect(grants.add({ ...grant, credential: "constructor" })).rejects.toThrow(/Known: forge/);
    expect(await other.grants.list(alice)).toEqual([grant]);
    expect(await other.grants.revoke(grant)).toEqual([grant]);
    await expect(grants.revoke(grant)).rejects.toMatchObject({ code: "resource_not_found" });
    expect(await grants.list()).toMatchObject([bob]);
    expect(await other.usage()).toMatchObject({ sources: [], grants: 1 });
  });

  it("refuses source by naming the command that makes a pool", async () => {
    const reference = createReferenceSource(await withoutPool({ resolver: async () => [] }));
    await expect(reference.get({ authority: alice, url: "https://forge.test/a" })).rejects.toMatchObject({
      code: "resource_unsupported",
      hint: expect.stringContaining("pool init"),
    });
  });

  it.each([{ authority: { tenant: "" } }, { holdSeconds: -1 }, { holdSeconds: Number.NaN }])(
    "refuses %j",
    async (bad) => {
      const options = await withoutPool();
      const request = { authority: alice, url: "https://forge.test/a", ...bad };
      await expect(createReferenceSource(options).get(request)).rejects.toMatchObject({ code: "resource_invalid" });
      expect(await readdir(options.stateDir)).toEqual([]);
    },
  );

  it.each([
    { maxActive: 0 },
    { maxActive: 1.5 },
    { validationSeconds: "300" },
    { allowOrigins: ["https://forge.test/acme"] },
    { credentials: { forge: { username: "a", passwordEnv: "not a name" } } },
  ])("refuses the setting %j, as the schema does", async (bad) => {
    const options = await withoutPool(bad);
    expect(() => createReferenceSource(options)).toThrow(Object.keys(bad)[0]);
    expect(referenceConfigSchema.safeParse(bad).success).toBe(false);
  });

  it("loads neither zod nor isomorphic-git with its main entry", async () => {
    const dir = await tempDir();
    await writeFile(
      join(dir, "hooks.mjs"),
      `export const resolve = (name, context, next) => /^(zod|isomorphic-git)/.test(name) ? Promise.reject(new Error("heavy")) : next(name, context);`,
    );
    const script = `(await import("node:module")).register("file://${dir}/hooks.mjs");
      for (const entry of ["index", "config"]) console.log(await import(\`${PACKAGES}/reference-source/dist/\${entry}.js\`).then(() => "light", (error) => error.message));`;
    expect(await exec(dir, process.execPath, ["--input-type=module", "-e", script])).toBe("light\nheavy");
  });
});
