import { type Line, printable, type Span, type Style, styled, textOf } from "./text.js";

interface Column<Row> {
  title: string;
  /** A column with no value in any row is left out. */
  cell(row: Row): Span | undefined;
  /** On a narrow terminal it may be cut. An id never is: people copy those. */
  canShrink?: boolean;
}

const GAP = 2;
const MIN_WIDTH = 12;

export function table<Row>(rows: readonly Row[], columns: readonly Column<Row>[], maxWidth = screenWidth()): Line[] {
  const shown = columns
    .map(({ title, cell, canShrink }) => ({ title, canShrink, values: rows.map(cell) }))
    .filter(({ values }) => values.some((value) => value !== undefined))
    .map(({ title, canShrink, values }) => {
      const cells = [styled("bold", title), ...values.map((value) => value ?? styled("dim", "-"))].map(measured);
      const width = cells.reduce((widest, cell) => Math.max(widest, cell.width), 0);
      return { canShrink, cells, width };
    });

  let excess = shown.reduce((sum, { width }) => sum + width + GAP, -GAP) - maxWidth;
  for (; excess > 0; excess--) {
    const [widest] = shown.filter((column) => column.canShrink).sort((a, b) => b.width - a.width);
    if (!widest || widest.width <= MIN_WIDTH) break;
    widest.width--;
  }

  return Array.from({ length: rows.length + 1 }, (_, row) =>
    shown.flatMap(({ cells, width }, index) => {
      const whole = cells[row] ?? measured("");
      const cell = whole.width > width ? measured(styled(whole.style, cut(whole.text, width))) : whole;
      return index === shown.length - 1 ? [cell] : [cell, " ".repeat(width - cell.width + GAP)];
    }),
  );
}

/** Names and their values, one pair to a line. */
export function fields(pairs: Record<string, Span | undefined>): Line[] {
  const width = Math.max(...Object.keys(pairs).map((name) => name.length)) + GAP;
  return Object.entries(pairs).flatMap(([name, value]) => (value ? [[styled("dim", name.padEnd(width)), value]] : []));
}

function screenWidth(): number {
  return (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
}

function measured(span: Span): { text: string; style: Style | undefined; width: number } {
  const text = printable(textOf(span));
  return { text, style: typeof span === "string" ? undefined : span.style, width: widthOf(text) };
}

function cut(text: string, width: number): string {
  let kept = "";
  for (const character of text) {
    if (widthOf(kept + character) >= width) break;
    kept += character;
  }
  return `${kept}…`;
}

/** The cells that a terminal gives it: none to a combining mark, two to East Asian letters and to emoji. */
function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{20000}-\u{3fffd}\p{EPres}]/gu;
  return [...text.replace(/[\p{Mn}\p{Cf}]/gu, "").replace(wide, "..")].length;
}
