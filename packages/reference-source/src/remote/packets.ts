/** Git's wire framing: four hex digits of length, themselves included, then the payload. */
export function packets(lines: readonly string[]): string {
  return lines.map((line) => `${(Buffer.byteLength(line) + 5).toString(16).padStart(4, "0")}${line}\n`).join("");
}

export const FLUSH = "0000";
export const DELIMITER = "0001";

/** The payloads in a stream, as many at a time as have come. Flushes and delimiters are left out. */
export async function* readPackets(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let rest: Buffer = Buffer.alloc(0);
  let isFlushed = false;
  for await (const chunk of chunks) {
    rest = rest.length === 0 ? chunk : Buffer.concat([rest, chunk]);
    const payloads: Buffer[] = [];
    while (rest.length >= 4) {
      const digits = rest.toString("latin1", 0, 4);
      if (!/^[0-9a-f]{4}$/i.test(digits)) throw new Error("its answer is not in git's protocol");
      const length = Math.max(Number.parseInt(digits, 16), 4);
      if (rest.length < length) break;
      if (length > 4) payloads.push(rest.subarray(4, length));
      isFlushed = digits === FLUSH;
      rest = rest.subarray(length);
    }
    yield payloads;
  }
  // A listing that was cut short would pass for one without the ref.
  if (rest.length > 0 || !isFlushed) throw new Error("its answer was cut short");
}
