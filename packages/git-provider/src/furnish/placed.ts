import type { Fingerprints } from "@treelease/git";
import { RecordStore } from "@treelease/system";
import type { Services } from "../services.js";
import type { Site } from "../site/site.js";

/** The files that we put in a workspace. While one keeps its fingerprint it is nobody's work. */
export interface Placed {
  files: Fingerprints;
}

/** Kept outside the workspace, where no agent can add its own files to the list. */
export function createPlacedStore(dir: string): RecordStore<Placed> {
  return new RecordStore({
    dir,
    formatVersion: 1,
    parse(value) {
      const { files } = value as Placed;
      if (typeof files !== "object" || files === null) throw new Error("it lists no files.");
      return { files };
    },
  });
}

/** Without the list, everything counts as work: the safe side. */
export async function readPlaced(services: Services, { id }: Pick<Site, "id">): Promise<Fingerprints> {
  return (await services.placed.read(id).catch(() => undefined))?.files ?? {};
}

export async function addPlaced(services: Services, site: Site, files: Fingerprints): Promise<void> {
  if (Object.keys(files).length === 0) return;
  await services.placed.write(site.id, { files: { ...(await readPlaced(services, site)), ...files } });
}
