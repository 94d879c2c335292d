import { createRequire } from "node:module";
import { dirname } from "node:path";
import { hasErrno, makePrivateDir } from "@treelease/system";

type Lockfile = typeof import("proper-lockfile");

const STALE_MS = 5000;

/** Elects the one process that runs background passes. A stalled leader loses the role, and two are harmless. */
export class Leadership {
  readonly #path: string;
  #release: (() => Promise<void>) | undefined;
  #claiming: Promise<boolean> | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  async claim(): Promise<boolean> {
    if (this.#release) return true;
    this.#claiming ??= this.#stand().finally(() => {
      this.#claiming = undefined;
    });
    return this.#claiming;
  }

  async resign(): Promise<void> {
    await this.#release?.().catch(() => {});
    this.#release = undefined;
  }

  async #stand(): Promise<boolean> {
    // The default for a lost lock throws from a timer, which would end the embedding program.
    const onCompromised = (): void => {
      this.#release = undefined;
    };
    try {
      await makePrivateDir(dirname(this.#path));
      this.#release = await loadLockfile().lock(this.#path, { realpath: false, stale: STALE_MS, onCompromised });
      return true;
    } catch (error) {
      // A full disk refuses the lock's folder just when cleanup is needed most.
      return !hasErrno(error, "ELOCKED");
    }
  }
}

/**
 * Loading proper-lockfile hooks every fatal signal and patches `process.emit`, which is not ours to do to the
 * embedding program. The hooks are taken off again; a lock that is left behind just goes stale.
 */
function loadLockfile(): Lockfile {
  const require = createRequire(import.meta.url);
  const listeners = process.listenerCount("SIGTERM");
  const lockfile: Lockfile = require("proper-lockfile");
  if (process.listenerCount("SIGTERM") > listeners) {
    createRequire(require.resolve("proper-lockfile"))("signal-exit").unload();
  }
  return lockfile;
}
