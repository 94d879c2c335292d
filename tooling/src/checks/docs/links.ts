import { dirname, join } from "node:path";
import { pathExists } from "@treelease/system";
import { ROOT } from "../../workspace.js";
import { type Page, readPage } from "./pages.js";

const LINK = /\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/g;

/** Every relative link that leads to no file, or to no heading of a page. */
export async function checkLinks(pages: Page[]): Promise<string[]> {
  const problems: string[] = [];
  for (const page of pages) {
    for (const [index, line] of page.prose.entries()) {
      for (const [, inline, defined] of line.replace(/`[^`]*`/g, "").matchAll(LINK)) {
        const target = inline ?? defined ?? "";
        if (/^[a-z]+:/.test(target) || (await resolves(page, target))) continue;
        problems.push(`${page.path}:${index + 1}: ${target} leads nowhere`);
      }
    }
  }
  return problems;
}

async function resolves(page: Page, target: string): Promise<boolean> {
  const [file = "", anchor] = decodeURI(target).split("#");
  if (!file) return anchorsOf(page).includes(anchor ?? "");
  const path = join(dirname(page.path), file);
  if (path.startsWith("..") || !(await pathExists(join(ROOT, path)))) return false;
  return !anchor || !path.endsWith(".md") || anchorsOf(await readPage(path)).includes(anchor);
}

/** As GitHub makes them. */
function anchorsOf({ prose }: Page): string[] {
  const headings = prose.flatMap((line) => /^#+ +(.*)/.exec(line)?.[1] ?? []);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}
