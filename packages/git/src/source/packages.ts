import { gitFields } from "../runner.js";
import { type SourceStore, storeContext } from "./store.js";

export interface PackageFolder {
  /** Empty at the top. */
  directory: string;
  /** Every `name` in its package.json, as an author's cannot be told from the package's. */
  names: string[];
  version: string | undefined;
}

const FIELD = '"(name"[[:space:]]*:[[:space:]]*"|version"[[:space:]]*:[[:space:]]*"v?[0-9])[^"]{0,214}"';

/** The npm packages in a commit. Git does the reading, so the caller never opens a file of the repository. */
export async function findPackagesInStore(store: SourceStore, commit: string): Promise<PackageFolder[]> {
  const lines = await gitFields(
    storeContext(store),
    {
      verb: "grep",
      flags: ["-z", "-o", "-a", "-E", `-e${FIELD}`],
      operands: [commit],
      paths: [":(glob)**/package.json"],
      exits: [0, 1],
      maxOutputBytes: 16 * 2 ** 20,
    },
    "\n",
  );
  const folders = new Map<string, PackageFolder>();
  for (const line of lines) {
    const [, directory = "", key, value] = /^\w+:(?:(.*)\/)?package\.json\0"(\w+)"[^"]*"(.*)"$/.exec(line) ?? [];
    if (value === undefined) continue;
    const folder = folders.get(directory) ?? { directory, names: [], version: undefined };
    if (key === "name") folder.names.push(value);
    else folder.version ??= value.replace(/^v/, "");
    folders.set(directory, folder);
  }
  return [...folders.values()];
}
