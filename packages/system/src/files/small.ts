import { close, fsync, open, readFile, writeFile } from "node:fs";
import { promisify } from "node:util";

// For small files, the callback forms with plain descriptors cost a third of what `fs/promises` does.

export const readSmallFile = promisify(readFile);
export const writeSmallFile = promisify(writeFile);
export const openFile = promisify(open);
export const closeFile = promisify(close);
export const syncFile = promisify(fsync);
