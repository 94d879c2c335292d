import { stripVTControlCharacters } from "node:util";
import { isCapableTerminal, printable } from "./text.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
/** A step that ends sooner shows nothing. */
const QUIET_MS = 400;

/** Progress on standard error: the provider's own lines and, on a terminal, one line that says a long step goes on. */
export class Progress {
  readonly #quiet: boolean;
  #label = "";
  #timer: NodeJS.Timeout | undefined;
  #isDrawn = false;
  #isMidLine = false;

  constructor(quiet: boolean) {
    this.#quiet = quiet;
  }

  /** Names the step that runs now. */
  start(label: string): void {
    this.#label = printable(label);
    if (this.#timer || this.#quiet || !isCapableTerminal(process.stderr)) return;
    const startedAt = performance.now();
    this.#timer = setInterval(() => this.#draw(performance.now() - startedAt), FRAME_MS).unref();
  }

  readonly log = (text: string): void => {
    if (this.#quiet || text === "") return;
    this.#erase();
    const lines = printable(stripVTControlCharacters(text).replace(/\r\n?/g, "\n"), "\n\t");
    process.stderr.write(lines);
    this.#isMidLine = !lines.endsWith("\n");
  };

  /** Leaves the cursor at the start of an empty line. */
  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.#erase();
    if (this.#isMidLine) this.log("\n");
  }

  #draw(elapsedMs: number): void {
    if (elapsedMs < QUIET_MS || this.#isMidLine) return;
    const frame = FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length];
    const line = `${frame} ${this.#label} (${(elapsedMs / 1000).toFixed(1)} s)`;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
    this.#isDrawn = true;
  }

  #erase(): void {
    if (this.#isDrawn) process.stderr.write("\r\x1b[K");
    this.#isDrawn = false;
  }
}
