// An `import` of a built-in module evaluates all its exports, which `--version` has no time for.
const { readFileSync } = process.getBuiltinModule("node:fs");

export const VERSION: string = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version;
