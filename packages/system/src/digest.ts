import { createHash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";

/** A stable name for a JSON value, in hex. */
export function digestOf(value: unknown, length = 32): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
}

/** The SHA-256 of a file's bytes, in hex. */
export async function digestOfFile(path: string | Buffer): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}

export function randomId(length = 16): string {
  return randomBytes(length).toString("hex").slice(0, length);
}
