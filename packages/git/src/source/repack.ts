import { runGit } from "../runner.js";
import { type SourceStore, storeContext } from "./store.js";

/** Leaves one pack that holds only what HEAD reaches. It reuses what is compressed and looks for no new delta. */
export async function repackStore(store: SourceStore): Promise<void> {
  await runGit(storeContext(store), { verb: "repack", flags: ["-a", "-d", "-q", "-n", "--window=0"] });
}
