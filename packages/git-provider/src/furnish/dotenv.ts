import type { Env } from "@treelease/resource-contract";

const DOUBLE_QUOTED = /^([ \t]*(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*")((?:\\[\s\S]|[^"\\])*)(?="[ \t]*(?:#.*)?$)/gm;
const HIDDEN = ['"', "\\", "#"];

/**
 * The values of a `.env`, whose text holds no NUL. The library keeps the backslash of `"a \"b\""` and cuts `pass#word`
 * short, where a shell does neither, so those characters are hidden from it.
 */
export async function parseDotenv(text: string): Promise<Env> {
  const { parse } = await import("dotenv");
  const masked = text
    .replace(DOUBLE_QUOTED, (_, head: string, value: string) => head + value.replace(/\\(["\\])/g, (_, it) => hide(it)))
    .replace(/(?<=[^\s"'`])#/g, hide);
  // The default parser takes quadratic time over blank lines.
  return Object.fromEntries(
    Object.entries(parse(masked, { fast: true })).map(([name, value]) => [name, reveal(value)]),
  );
}

function hide(character: string): string {
  return `\0${HIDDEN.indexOf(character)}`;
}

function reveal(value: string): string {
  return value.replace(/\0(\d)/g, (_, index: string) => HIDDEN[Number(index)] ?? "");
}
