import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { ROOT, readPackages } from "../../workspace.js";

export interface Page {
  /** From the repository's root. */
  path: string;
  blocks: Block[];
  /** Its lines, with those of the blocks left empty. */
  prose: string[];
}

export interface Block {
  path: string;
  /** Of its opening fence, from 1. */
  line: number;
  language: string;
  text: string;
}

const FENCED = /^( *)(`{3,})(\w*).*\n([\s\S]*?)^ *\2$/gm;
const ALIASES: Record<string, string> = { typescript: "ts", bash: "sh", shell: "sh" };

export async function readManual(): Promise<Page[]> {
  const docs = (await readdir(join(ROOT, "docs"))).filter((name) => name.endsWith(".md"));
  const packages = (await readPackages()).map(({ folder }) => `packages/${folder}/README.md`);
  return Promise.all(["README.md", ...docs.map((name) => `docs/${name}`), ...packages].map(readPage));
}

export async function readPage(path: string): Promise<Page> {
  return parsePage(path, await readFile(join(ROOT, path), "utf8"));
}

export function parsePage(path: string, markdown: string): Page {
  const blocks = [...markdown.matchAll(FENCED)].map(({ index, 3: language = "", 4: text = "" }) => {
    return { path, line: markdown.slice(0, index).split("\n").length, language: ALIASES[language] ?? language, text };
  });
  return { path, blocks, prose: markdown.replace(FENCED, (block) => block.replace(/[^\n]/g, "")).split("\n") };
}

export function blocksIn(pages: Page[], language: string): Block[] {
  return pages.flatMap(({ blocks }) => blocks).filter((block) => block.language === language);
}
