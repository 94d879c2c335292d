import { expect, it } from "vitest";
import { parseAge, parseBytes, parseSeconds } from "../src/input/values.js";

it.each([
  ["1073741824", 2 ** 30],
  ["1_024", 1024],
  ["500M", 500 * 2 ** 20],
  [" 1.5 GiB ", 1.5 * 2 ** 30],
  ["2gi", 2 ** 31],
  ["10GB", 1e10],
  ["64 bytes", 64],
])("reads the size %j", (text, bytes) => expect(parseBytes(text)).toBe(bytes));

it.each(["", "G", "-1", "1.5", "1,500M", "1e9", "0x10", "10 gigs", "99999999T"])("refuses the size %j", (text) => {
  expect(() => parseBytes(text)).toThrow("Give a size");
});

it.each([
  ["0", 0],
  ["90", 90],
  ["0.5s", 0.5],
  ["15m", 900],
  ["1h 30min", 5400],
  ["1.5 Hours", 5400],
  ["7D", 604_800],
  ["2 weeks", 1_209_600],
])("reads the duration %j", (text, seconds) => expect(parseSeconds(text)).toBe(seconds));

it.each(["", "d", "-1d", "1M", "1 month", "500ms", "1h30", "1.2.3", "soon", "1d ago", "999999w"])(
  "refuses the duration %j",
  (text) => expect(() => parseSeconds(text)).toThrow("Give a duration"),
);

it("wants a unit for an age that decides what is deleted", () => {
  expect(() => parseAge("30")).toThrow("such as 30d");
  expect([parseAge("30d"), parseAge("0")]).toEqual([2_592_000, 0]);
});
