import { InvalidArgumentError } from "commander";

/** Refuses what an unset shell variable leaves, which would otherwise select a default without a word. */
export function parseText(text: string): string {
  if (text === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text.trim())) return Number(text);
  throw new InvalidArgumentError("Give a whole number above 0.");
}

/** `500M` and `500MiB` count in 1024s and `500MB` in 1000s, as for `dd`. A bare number is bytes. */
export function parseBytes(text: string): number {
  const match = /^(\d+(?:\.\d+)?|\.\d+)\s*(?:([kmgt])(i?)(b?)|b|bytes)?$/.exec(plain(text).toLowerCase());
  const [, amount, prefix, binary, suffix] = match ?? [];
  const unit = prefix ? (suffix && !binary ? 1000 : 1024) ** ("kmgt".indexOf(prefix) + 1) : 1;
  const bytes = unit === 1 ? Number(amount) : Math.round(Number(amount) * unit);
  if (Number.isSafeInteger(bytes)) return bytes;
  throw new InvalidArgumentError("Give a size such as 500M, 1.5GiB or a number of bytes.");
}

const TIME_UNITS: readonly [RegExp, number][] = [
  [/^s(ec(ond)?s?)?$/i, 1],
  // Not `M`, by which some mean months.
  [/^m$/, 60],
  [/^min(ute)?s?$/i, 60],
  [/^h((ou)?rs?)?$/i, 3600],
  [/^d(ays?)?$/i, 86_400],
  [/^w(eeks?)?$/i, 604_800],
];

/** `90s`, `1h30m`, `2 weeks`, as seconds. A bare number is seconds. */
export function parseSeconds(text: string): number {
  const duration = plain(text);
  const withUnit = /^[\d.]+$/.test(duration) ? `${duration}s` : duration;
  let seconds = 0;
  const rest = withUnit.replace(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/giy, (_, amount: string, unit: string) => {
    seconds += Number(amount) * (TIME_UNITS.find(([pattern]) => pattern.test(unit))?.[1] ?? Number.NaN);
    return "";
  });
  if (duration !== "" && rest === "" && seconds < 2 ** 32) return seconds;
  throw new InvalidArgumentError("Give a duration such as 90s, 15m, 1h30m, 7d or 2w.");
}

/** A duration that decides what is deleted, where `30` taken for seconds in place of days would cost work. */
export function parseAge(text: string): number {
  const seconds = parseSeconds(text);
  if (seconds === 0 || /[a-z]/i.test(text)) return seconds;
  throw new InvalidArgumentError(`Give a unit, such as ${text.trim()}d for days or ${text.trim()}s for seconds.`);
}

/** Without outer white space and the underscores of `1_000`. A comma stays, and is refused: `1,500` has two readings. */
function plain(text: string): string {
  return text.trim().replace(/(?<=\d)_(?=\d)/g, "");
}
