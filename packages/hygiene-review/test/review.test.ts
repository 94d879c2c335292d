import { cp, mkdir, readdir, readFile, rm, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { tempDir, writeFiles } from "@treelease/fixtures";
import { pathExists, withLock } from "@treelease/system";
import { describe, expect, test } from "vitest";
import { createHygieneReview, type FindingSource, type Subject } from "../src/index.js";

const one = { tenant: "t", principal: "one" };
const two = { tenant: "t", principal: "two" };
const operator = { authority: "operator" } as const;
const START = Date.parse("2030-01-01T00:00:00Z");

/** Each folder with a `work` file is a subject. Its name says who owns it. */
async function setUp(files = { "one-a/work": "first", "one-b/work": "twin" } as Record<string, string>) {
  const root = await tempDir();
  const [dir, stateDir] = [join(root, "subjects"), join(root, "state")];
  await writeFiles(dir, files);
  const world = { now: START + 90_000, users: [], beforeLock: async () => {}, canRetry: false };
  const subjectOf = async (name): Promise<Subject> => {
    const work = await readFile(join(dir, name, "work"), "utf8");
    return {
      ...{ id: name, ref: name, kind: "retained_work", summary: `Folder ${name}.`, atStake: "1 file" },
      ...{ bytes: work.length, since: new Date(START).toISOString(), evidence: work, dir: join(dir, name) },
      effects: name.endsWith("fixed") ? ["keep"] : ["keep", "export", "discard", "retry"],
      owner: { one, two }[name.split("-")[0]],
    };
  };
  const source: FindingSource = {
    name: "folders",
    scan: async () => Promise.all((await readdir(dir)).map(subjectOf)),
    async withSubject({ id }, _request, use) {
      await world.beforeLock();
      const discard = () => rm(join(dir, id), { recursive: true });
      return withLock(join(root, "lock"), {}, async () =>
        use({
          subject: await subjectOf(id),
          users: world.users,
          discard,
          export: (to) => cp(join(dir, id), to, { recursive: true }),
          retry: async () => world.canRetry && discard(),
        }),
      );
    },
  };
  const open = (...more) => createHygieneReview({ stateDir, sources: [source, ...more], now: () => world.now });
  const review = open();
  const find = async (ref) => (await review.list({ ...operator, all: true })).find((found) => found.ref === ref);
  const approve = async (ref) => {
    const { id, fingerprint } = await find(ref);
    return { ...operator, id, fingerprint };
  };
  const refs = async (authority = "operator") => (await review.list({ authority })).map(({ ref }) => ref).sort();
  return { root, dir, stateDir, world, source, open, review, find, approve, refs };
}

describe("listing", () => {
  test("gives the same findings in every scan and instance, and writes nothing", async () => {
    const { review, open, stateDir, find } = await setUp();
    expect(await open().list(operator)).toEqual(await review.list(operator));
    expect(await find("one-a")).toMatchObject({ ageSeconds: 90, bytes: 5, atStake: "1 file", status: "open" });
    expect(await pathExists(stateDir)).toBe(false);
  });

  test("shows an authority only its own, and never takes a missing one for the operator", async () => {
    const { review, refs } = await setUp({ "one-a/work": "", "two-a/work": "", "nobody/work": "" });
    expect(await refs(one)).toEqual(["one-a"]);
    expect(await refs({ ...one, tenant: "other" })).toEqual([]);
    expect(await refs()).toEqual(["nobody", "one-a", "two-a"]);
    for (const request of [undefined, {}, { authority: { tenant: "t" } }, { authority: "admin" }]) {
      await expect(review.list(request)).rejects.toMatchObject({ code: "resource_invalid" });
    }
  });

  test("reports a failing source beside the others, with its cause for the operator alone", async () => {
    const { open, source } = await setUp({ "one-a/work": "" });
    const review = open({ ...source, name: "broken", scan: () => Promise.reject(new Error("two's secret")) });
    const all = await review.list(operator);
    expect(all.map(({ kind }) => kind)).toEqual(["retained_work", "scan_failed"]);
    expect(all[1].summary).toContain("two's secret");
    const own = await review.list({ authority: one });
    expect(own).toHaveLength(2);
    expect(JSON.stringify(own)).not.toContain("secret");
  });
});

describe("dismissing and snoozing", () => {
  test("a dismissal deletes nothing, survives a restart, and ends when the evidence changes", async () => {
    const { review, open, dir, find, refs } = await setUp();
    const { id } = await find("one-a");
    await review.dismiss({ authority: one, id: id.slice(0, 8) });
    expect((await open().list(operator)).map(({ ref }) => ref)).toEqual(["one-b"]);
    expect(await readFile(join(dir, "one-a/work"), "utf8")).toBe("first");
    await writeFiles(dir, { "one-a/work": "other" });
    expect(await refs()).toEqual(["one-a", "one-b"]);
    expect(await find("one-a")).toMatchObject({ id, reopened: true });
  });

  test.each([50, 51])("hides and discards nothing on old evidence, among %i remembered subjects", async (count) => {
    const files = Object.fromEntries(Array.from({ length: count }, (_, index) => [`one-${index}/work`, "first"]));
    const { source, stateDir, dir, world } = await setUp(files);
    const asOf = new Date(START).toISOString();
    const remembered = (await source.scan(operator)).map((subject) => ({ ...subject, asOf }));
    const review = createHygieneReview({ stateDir, sources: [{ ...source, scan: async () => remembered }] });
    const [edited, twin, unseen, other] = await review.list(operator);
    expect(other.asOf).toBe(count > 50 ? asOf : undefined);

    await writeFiles(dir, { [`${unseen.ref}/work`]: "before the dismissal" });
    for (const { id } of [edited, twin, unseen]) await review.dismiss({ ...operator, id });
    await writeFiles(dir, { [`${edited.ref}/work`]: "second", [`${other.ref}/work`]: "second" });
    const listed = await review.list(operator);
    expect(listed.filter(({ reopened }) => reopened).map(({ id }) => id)).toEqual([edited.id, unseen.id]);
    expect(listed).toHaveLength(count - 1);
    const approval = { ...operator, id: other.id, fingerprint: other.fingerprint };
    for (const refused of [() => review.dismiss(approval), () => review.apply({ ...approval, effect: "discard" })]) {
      await expect(refused()).rejects.toMatchObject({ reason: "evidence_changed" });
    }

    world.beforeLock = () => Promise.reject(new Error("busy"));
    expect((await review.list(operator)).find(({ id }) => id === twin.id)).toMatchObject({ asOf, status: "open" });
  });

  test("a snooze ends on time, or sooner on new evidence", async () => {
    const { review, world, dir, approve, refs } = await setUp();
    for (const ref of ["one-a", "one-b"]) await review.snooze({ ...(await approve(ref)), seconds: 60 });
    world.now += 59_999;
    await writeFiles(dir, { "one-b/work": "more" });
    expect(await refs()).toEqual(["one-b"]);
    world.now += 1;
    expect(await refs()).toEqual(["one-a", "one-b"]);
  });

  test.each([0, -1, Number.NaN, 1e12, "60"])("refuses a snooze of %s seconds", async (seconds) => {
    const { review, approve } = await setUp();
    await expect(review.snooze({ ...(await approve("one-a")), seconds })).rejects.toThrow("cannot be snoozed");
  });

  test("forgets a decision with its subject, but not while the source cannot be scanned", async () => {
    const { review, dir, stateDir, source, approve } = await setUp();
    for (const ref of ["one-a", "one-b"]) await review.dismiss(await approve(ref));
    const stored = async () => (await readdir(join(stateDir, "review/decisions"))).filter((n) => n.endsWith(".json"));
    const failing = { ...source, scan: () => Promise.reject(new Error("away")) };
    await createHygieneReview({ stateDir, sources: [failing] }).list(operator);
    expect(await stored()).toHaveLength(2);
    await rm(join(dir, "one-a"), { recursive: true });
    expect(await review.list(operator)).toEqual([]);
    expect(await stored()).toHaveLength(1);
  });

  test("a damaged decision hides nothing, and a newer one is left untouched", async () => {
    const { review, stateDir, approve, refs } = await setUp();
    const [a, b] = [await approve("one-a"), await approve("one-b")];
    const decisions = join(stateDir, "review/decisions");
    await writeFiles(decisions, { [`${a.id}.json`]: "{", [`${b.id}.json`]: '{"formatVersion":9}' });
    expect(await refs()).toEqual(["one-a", "one-b"]);
    await review.dismiss(a);
    await expect(review.dismiss(b)).rejects.toMatchObject({ reason: "record_newer" });
    expect(await readFile(join(decisions, `${b.id}.json`), "utf8")).toBe('{"formatVersion":9}');
  });
});

describe("effects", () => {
  test("exports, then discards under the same approval, records both, and spares the twin", async () => {
    const { review, open, approve, refs, stateDir } = await setUp();
    const approval = await approve("one-a");
    const { exportedTo } = await review.apply({ ...approval, effect: "export" });
    expect(await review.apply({ ...approval, authority: one, effect: "discard" })).toMatchObject({ resolved: true });
    expect(await readFile(join(exportedTo, "work"), "utf8")).toBe("first");
    expect((await stat(join(stateDir, "exports"))).mode & 0o777).toBe(0o700);
    expect(await refs()).toEqual(["one-b"]);
    expect(await open().history({ authority: one })).toMatchObject([
      { effect: "export", outcome: "applied", by: "operator", resolved: false },
      { effect: "discard", outcome: "applied", by: one, fingerprint: approval.fingerprint },
    ]);
    expect(await review.history({ authority: two })).toEqual([]);
    await expect(review.apply({ ...approval, effect: "discard" })).rejects.toMatchObject({
      code: "resource_not_found",
    });
  });

  test("an edit between the scan and the lock voids the approval, and the refusal is recorded", async () => {
    const { review, world, dir, approve, refs } = await setUp();
    world.beforeLock = () => writeFiles(dir, { "one-a/work": "late" });
    const discard = review.apply({ ...(await approve("one-a")), effect: "discard" });
    await expect(discard).rejects.toMatchObject({ reason: "evidence_changed" });
    expect(await refs()).toContain("one-a");
    expect(await review.history(operator)).toMatchObject([{ outcome: "refused" }]);
  });

  test("one finding's fingerprint approves no other, even with equal evidence", async () => {
    const { review, approve } = await setUp({ "one-a/work": "same", "one-b/work": "same" });
    const { fingerprint } = await approve("one-b");
    const discard = review.apply({ ...(await approve("one-a")), fingerprint, effect: "discard" });
    await expect(discard).rejects.toMatchObject({ reason: "evidence_changed" });
  });

  test("does not discard what is in use, or what is another's", async () => {
    const { review, world, approve, refs } = await setUp();
    const request = { ...(await approve("one-a")), effect: "discard" };
    await expect(review.apply({ ...request, authority: two })).rejects.toMatchObject({ code: "resource_not_found" });
    await expect(review.dismiss({ ...request, authority: two })).rejects.toMatchObject({ code: "resource_not_found" });
    world.users = [{ pid: 7, name: "vi" }];
    await expect(review.apply(request)).rejects.toThrow("Process 7 (vi)");
    expect(await refs()).toEqual(["one-a", "one-b"]);
  });

  test("keep closes a finding, and retry says whether it is gone", async () => {
    const { review, world, approve, find, refs } = await setUp();
    await review.apply({ ...(await approve("one-a")), effect: "keep" });
    expect(await find("one-a")).toMatchObject({ status: "kept" });
    const retry = { ...(await approve("one-b")), effect: "retry" };
    expect(await review.apply(retry)).toMatchObject({ resolved: false, detail: "Folder one-b." });
    world.canRetry = true;
    expect(await review.apply(retry)).toMatchObject({ resolved: true });
    expect(await refs()).toEqual([]);
  });

  test("exports neither over something nor, even by a link, into what may be discarded", async () => {
    const { review, root, dir, approve } = await setUp();
    await mkdir(join(root, "taken"));
    await writeFile(join(root, "taken/work"), "mine");
    await symlink(join(dir, "one-a"), join(root, "link"));
    const request = { ...(await approve("one-a")), effect: "export" };
    await expect(review.apply({ ...request, to: join(root, "taken") })).rejects.toThrow("exists already");
    await expect(review.apply({ ...request, to: join(root, "link/a/b") })).rejects.toThrow("is inside");
    expect(await readdir(join(dir, "one-a"))).toEqual(["work"]);
  });

  test.each([
    [{ effect: "delete" }, "is not an effect"],
    [{ effect: "discard", fingerprint: undefined }, "needs the fingerprint"],
    [{ effect: "discard", to: "/backup" }, "saves nothing"],
    [{ effect: "discard", id: "" }, "no finding"],
    [{ effect: "discard" }, "does not offer discard"],
  ])("refuses %j", async (change, message) => {
    const { review, approve, refs } = await setUp({ "one-fixed/work": "" });
    await expect(review.apply({ ...(await approve("one-fixed")), ...change })).rejects.toThrow(message);
    expect(await refs()).toEqual(["one-fixed"]);
  });
});
