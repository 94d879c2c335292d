import { expect, it } from "vitest";
import { table } from "../src/output/table.js";
import { textOf } from "../src/output/text.js";

const columns = [
  { title: "ID", cell: (row) => row.id },
  { title: "NAME", cell: (row) => row.name, canShrink: true },
  { title: "NOTE", cell: (row) => row.note },
];
const render = (rows, width) => table(rows, columns, width).map((line) => line.map(textOf).join(""));

it("aligns wide, combining and escaped characters", () => {
  const rows = ["日本語", "e\u0301", "a\nb"].map((name) => ({ id: "1", name, note: "x" }));
  expect(render(rows, 80)).toEqual(["ID  NAME    NOTE", "1   日本語  x", "1   e\u0301       x", "1   a\\nb    x"]);
});

it("fits a narrow terminal without cutting an id, and leaves out an empty column", () => {
  const [id, name] = ["0123456789abcdef", "a-name-that-goes-on-and-on"];
  expect(render([{ id, name }], 32)).toEqual(["ID                NAME", `${id}  a-name-that-g…`]);
});
