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
  const folders = [".", "docs", ...(await readPackages()).map(({ folder }) => `packages/${folder}`)];
  const paths = await Promise.all(folders.map(markdownIn));
  return Promise.all(paths.flat().map(readPage));
}

async function markdownIn(folder: string): Promise<string[]> {
  const isPage = (name: string): boolean => (folder === "docs" ? name.endsWith(".md") : name === "README.md");
  return (await readdir(join(ROOT, folder))).filter(isPage).map((name) => join(folder, name));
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
