import { close, closeSync, fsync, open, read, writeFile } from "node:fs";
import { promisify } from "node:util";

// For small files, the callback forms with plain descriptors cost a third of what `fs/promises` does.

export const writeSmallFile = promisify(writeFile);
export const openFile = promisify(open);
export const closeFile = promisify(close);
export const syncFile = promisify(fsync);
const readChunk = promisify(read);

/** Reads a file in two trips to the thread pool, where `readFile` makes four. Closing one that was only read waits for nothing. */
export async function readSmallFile(path: string, { usualBytes = 4000, comesInPieces = false } = {}): Promise<Buffer> {
  const fd = await openFile(path, "r");
  try {
    const chunks: Buffer[] = [];
    for (let size = usualBytes; ;) {
      const { buffer, bytesRead } = await readChunk(fd, Buffer.allocUnsafe(size), 0, size, null);
      chunks.push(buffer.subarray(0, bytesRead));
      if (bytesRead === 0 || (bytesRead < size && !comesInPieces)) return Buffer.concat(chunks);
      if (!comesInPieces) size *= 4;
    }
  } finally {
    closeSync(fd);
  }
}

export async function readSmallText(path: string): Promise<string> {
  return (await readSmallFile(path)).toString();
}
