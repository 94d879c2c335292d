const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;

export type Style = keyof typeof STYLES;
export type Span = string | { text: string; style: Style | undefined };
/** Output for people. It stays data until `writeLines`, so no command can forget to make its text safe. */
export type Line = Span | Span[];

export function styled(style: Style | undefined, text: string): Span {
  return { text, style };
}

export function textOf(span: Span): string {
  return typeof span === "string" ? span : span.text;
}

export function writeLines(stream: NodeJS.WriteStream, lines: readonly Line[]): void {
  const hasColour = wantsColour(stream);
  const paint = (span: Span): string => {
    const text = printable(textOf(span));
    return hasColour && typeof span !== "string" && span.style ? `\x1b[${STYLES[span.style]}m${text}\x1b[0m` : text;
  };
  if (lines.length > 0) stream.write(lines.map((line) => `${[line].flat().map(paint).join("")}\n`).join(""));
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const UNSAFE = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Spells out the characters that would move the cursor, command the terminal or reorder the line. */
export function printable(text: string, spared = ""): string {
  return text.replace(UNSAFE, (character) => {
    if (spared.includes(character)) return character;
    const escaped = JSON.stringify(character).slice(1, -1);
    return escaped === character ? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}` : escaped;
  });
}

function wantsColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" && FORCE_COLOR !== "false" : isCapableTerminal(stream);
}

export function isCapableTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== "dumb";
}
