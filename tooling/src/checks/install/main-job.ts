import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRepository } from "@treelease/fixtures";
import { removeTree } from "@treelease/system";
import { runOutside } from "./outside.js";

/** Takes a workspace through the installed library and the installed command, and sees its unsaved work rescued. */
export async function runMainJob(project: string, hostModule: string): Promise<void> {
  const { root, checkout, push } = await createRepository();
  try {
    await push({ f: "from the remote\n" });
    const env = { XDG_STATE_HOME: join(root, "state"), XDG_CONFIG_HOME: join(root, "config") };
    const job = join(project, "job.js");
    await writeFile(
      job,
      `import { readFile } from "node:fs/promises";
       import { withWorkspace } from "${hostModule}";
       await withWorkspace({ checkout: ".", mode: "fresh" }, async ({ dir }) => {
         console.log(await readFile(dir + "/f", "utf8"));
       });`,
    );
    assert.equal(await runOutside(checkout, process.execPath, [job], env), "from the remote");

    const treelease = (...args: string[]) =>
      runOutside(checkout, join(project, "node_modules/.bin/treelease"), args, env);
    assert.equal(await treelease("run", "--", "sh", "-c", "cat f; echo notes > unsaved"), "from the remote");
    assert.deepEqual(JSON.parse(await treelease("list", "--json")), []);
    assert.equal(JSON.parse(await treelease("rescue", "list", "--json")).length, 1);
  } finally {
    await removeTree(root, { within: tmpdir() });
  }
}
