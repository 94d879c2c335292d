import { readFile, stat } from "node:fs/promises";
import { formatBytes, TreeleaseError } from "@treelease/resource-contract";
import { unlessMissing } from "@treelease/system";

const MAX_BYTES = 2 ** 20;

/** A text file that a person wrote, with `\n` for every line ending. Empty if there is no such file. */
export async function readUserText(path: string): Promise<string> {
  const stats = await unlessMissing(stat(path));
  // Python users keep a virtualenv under the name `.env`, and a pipe would keep us waiting.
  if (!stats?.isFile()) return "";
  if (stats.size > MAX_BYTES) {
    throw new TreeleaseError("resource_invalid", `${path} is larger than ${formatBytes(MAX_BYTES)}.`, {
      hint: "Shorten it. A large value can go in a file of its own, named in copy.",
    });
  }
  const text = new TextDecoder().decode(await readFile(path));
  // In any other encoding it would be misread without a sign.
  if (!/[\0\uFFFD]/.test(text)) return text.replace(/\r\n?/g, "\n");
  throw new TreeleaseError("resource_invalid", `${path} is not UTF-8 text.`, { hint: "Save it as UTF-8." });
}
