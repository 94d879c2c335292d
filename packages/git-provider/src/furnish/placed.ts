import type { Fingerprints } from "@treelease/git";
import { RecordStore } from "@treelease/system";
import type { Services } from "../services.js";
import type { Site } from "../site/site.js";

/** The files that we put in a workspace. While one keeps its fingerprint it is nobody's work. */
export interface Placed {
  files: Fingerprints;
  /** For each copy, what it was when it was written. Setup may have changed it since. */
  sources: Fingerprints;
}

/** Kept outside the workspace, where no agent can add its own files to the list. */
export function createPlacedStore(dir: string): RecordStore<Placed> {
  return new RecordStore({
    dir,
    formatVersion: 1,
    parse(value) {
      const { files, sources = {} } = value as Placed;
      if (typeof files !== "object" || files === null) throw new Error("it lists no files.");
      return { files, sources };
    },
  });
}

export async function readPlaced(services: Services, site: Pick<Site, "id">): Promise<Fingerprints> {
  return (await readPlacedRecord(services, site)).files;
}

/** Without the list, everything counts as work: the safe side. */
export async function readPlacedRecord(services: Services, { id }: Pick<Site, "id">): Promise<Placed> {
  return (await services.placed.read(id).catch(() => undefined)) ?? { files: {}, sources: {} };
}

export async function addPlaced(
  services: Services,
  site: Site,
  files: Fingerprints,
  sources: Fingerprints = {},
): Promise<void> {
  if (Object.keys(files).length === 0) return;
  const old = await readPlacedRecord(services, site);
  await services.placed.write(site.id, { files: { ...old.files, ...files }, sources: { ...old.sources, ...sources } });
}
