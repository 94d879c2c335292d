import { createRequire } from "node:module";
import { TreeleaseError } from "@treelease/resource-contract";
import type * as Koffi from "koffi";

export interface Libc {
  koffi: typeof Koffi;
  library: ReturnType<typeof Koffi.load>;
}

let loaded: Libc | undefined;

/** The C library, loaded on first use: commands that only read never pay for it. */
export function libc(): Libc {
  if (loaded) return loaded;
  assertSupportedPlatform();
  const koffi: typeof Koffi = createRequire(import.meta.url)("koffi");
  // `null` names the running program, whose symbols include those of whichever libc it was linked with.
  loaded = { koffi, library: koffi.load(null) };
  return loaded;
}

export function loadedLibc(): Libc | undefined {
  return loaded;
}

export function assertSupportedPlatform(platform: string = process.platform): void {
  if (platform === "linux" || platform === "darwin") return;
  throw new TreeleaseError("resource_unsupported", `Treelease runs on Linux and macOS, not on ${platform}.`, {
    hint: "On Windows, run it inside WSL 2, with the repository on the Linux file system.",
  });
}
