import { constants } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { withParentDir } from "@treelease/system";

export interface LogOptions {
  path: string;
  maxBytes?: number | undefined;
  secrets: readonly string[];
}

const DEFAULT_MAX_BYTES = 16 * 2 ** 20;
const GAP = Buffer.from("\n[treelease: the log is full, and output is left out here]\n");

/** A run's private log. It never fails a run: on a full disk, output is dropped. */
export class RunLog {
  readonly #options: LogOptions;
  /** Bytes as latin1 text, longest first, so that a secret is masked before one that it contains. */
  readonly #secrets: string[];
  #file: FileHandle | undefined;
  #size = 0;
  #heldBack = "";
  #queue: Promise<void> = Promise.resolve();

  constructor(options: LogOptions) {
    this.#options = options;
    this.#secrets = options.secrets
      .filter(Boolean)
      .map((secret) => Buffer.from(secret).toString("latin1"))
      .sort((a, b) => b.length - a.length);
  }

  /** Resolves once it is written, for those who can slow their source down. */
  write(output: string | Buffer): Promise<void> {
    return this.#enqueue(this.#mask(Buffer.from(output)));
  }

  async close(): Promise<void> {
    await this.#enqueue(Buffer.from(this.#heldBack, "latin1"));
    await this.#file?.close().catch(() => {});
  }

  #enqueue(bytes: Buffer): Promise<void> {
    this.#queue = this.#queue.then(() => this.#append(bytes)).catch(() => {});
    return this.#queue;
  }

  // A secret can be cut in two by a pipe, so an ending that could begin one waits for what follows.
  #mask(bytes: Buffer): Buffer {
    if (this.#secrets.length === 0) return bytes;
    let text = this.#heldBack + bytes.toString("latin1");
    for (const secret of this.#secrets) text = text.replaceAll(secret, "***");
    let cut = Math.max(0, text.length - (this.#secrets[0]?.length ?? 0));
    while (cut < text.length && !this.#secrets.some((secret) => secret.startsWith(text.slice(cut)))) cut++;
    this.#heldBack = text.slice(cut);
    return Buffer.from(text.slice(0, cut), "latin1");
  }

  async #append(bytes: Buffer): Promise<void> {
    const { path, maxBytes = DEFAULT_MAX_BYTES } = this.#options;
    if (!this.#file) {
      this.#file = await withParentDir(path, () => open(path, constants.O_RDWR | constants.O_CREAT, 0o600));
      this.#size = (await this.#file.stat()).size;
    }
    const eighth = Math.floor(maxBytes / 8);
    for (let start = 0; start < bytes.length; start += eighth) {
      const piece = bytes.subarray(start, start + eighth);
      if (this.#size + piece.length > maxBytes) await this.#dropMiddle(this.#file, 4 * eighth, 2 * eighth);
      this.#size += (await this.#file.write(piece, 0, piece.length, this.#size)).bytesWritten;
    }
  }

  async #dropMiddle(file: FileHandle, headBytes: number, tailBytes: number): Promise<void> {
    const tail = Buffer.alloc(tailBytes);
    await file.read(tail, 0, tailBytes, this.#size - tailBytes);
    this.#size = headBytes + (await file.writev([GAP, tail], headBytes)).bytesWritten;
    await file.truncate(this.#size);
  }
}
