import { inspect } from "node:util";
import { TreeleaseError as ErrorOfAnotherCopy } from "@treelease/resource-contract";
import { expect, it } from "vitest";
import { ERROR_CODES, formatBytes, isTreeleaseError, TreeleaseError, toTreeleaseError } from "../src/index.js";

it("calls only refusals permanent, unless told otherwise", () => {
  const permanent = ERROR_CODES.filter((code) => new TreeleaseError(code, "m", { hint: "h" }).permanent);
  expect(permanent).toEqual(["resource_invalid", "resource_not_found", "resource_unsupported"]);
  expect(new TreeleaseError("resource_invalid", "m", { hint: "h", permanent: false }).permanent).toBe(false);
});

it("keeps a resource's environment out of whatever prints the error", () => {
  const resource = { kind: "k", ref: "r", dir: "/w", env: { TOKEN: "hush" }, data: {}, summary: "" };
  const error = new TreeleaseError("resource_setup", "m", { hint: "h", resource });
  expect(error.resource).toBe(resource);
  expect(inspect(error, { depth: 9 }) + JSON.stringify(error) + JSON.stringify({ ...error })).not.toContain("hush");
});

it("recognises an error of another installed copy, and no look-alike", () => {
  const error = new ErrorOfAnotherCopy("resource_invalid", "m", { hint: "h" });
  expect(error).not.toBeInstanceOf(TreeleaseError);
  expect([isTreeleaseError(error, "resource_invalid"), isTreeleaseError(error, "resource_setup")]).toEqual([
    true,
    false,
  ]);
  expect(isTreeleaseError(Object.assign(new Error(), { code: "resource_invalid" }))).toBe(false);
});

it.each([
  [Object.assign(new Error("m"), { code: "ENOSPC" }), "resource_exhausted"],
  [Object.assign(new Error("m"), { code: "EDQUOT" }), "resource_exhausted"],
  [Object.assign(new Error("m"), { code: "EIO" }), "resource_unavailable"],
  ["text", "resource_unavailable"],
])("gives %o the code %s", (cause, code) => {
  expect(toTreeleaseError(cause)).toMatchObject({ code, cause, permanent: false });
});

it("spells sizes for people", () => {
  expect([0, 1023, 1536, 300 * 2 ** 20, 2 ** 60].map(formatBytes)).toEqual([
    "0 B",
    "1023 B",
    "1.5 KiB",
    "300 MiB",
    "1024 PiB",
  ]);
});
