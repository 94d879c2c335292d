import type { ConfigProblem } from "@treelease/resource-contract";
import jsonc from "jsonc-parser";
import type { Path } from "./diagnostics.js";
import type { ConfigFile } from "./file.js";

const MAX_DEPTH = 64;
const STOP = Symbol("stop");

/**
 * What is wrong with a file as JSON. `JSON.parse` cannot say: its messages quote the text, which may hold a secret,
 * and it lets the last of two equal keys win.
 */
export function findSyntaxProblems({ text, value, problem }: ConfigFile): ConfigProblem[] {
  if (problem) return [problem];
  const problems: ConfigProblem[] = [];
  const levels: Set<string>[] = [];
  const where = (line: number, column: number): string => `line ${line + 1}, column ${column + 1}`;
  const stop = (message: string, hint: string): never => {
    problems.push({ path: [], code: "syntax", message, hint });
    throw STOP;
  };
  const enter = (_offset: number, _length: number, line: number, column: number): void => {
    if (levels.push(new Set()) <= MAX_DEPTH) return;
    stop(`it nests more than ${MAX_DEPTH} levels deep at ${where(line, column)}`, "Flatten it.");
  };
  const leave = (): void => void levels.pop();
  const onObjectProperty = (key: string, _o: number, _l: number, line: number, column: number, pathOf: () => Path) => {
    if (key === "__proto__") stop(`the key at ${where(line, column)} is reserved`, "Give it another name.");
    const keys = levels.at(-1);
    if (!keys?.has(key)) return void keys?.add(key);
    const message = `is given twice, again at ${where(line, column)}, so it is unclear which one is meant`;
    problems.push({ path: [...pathOf(), key], code: "duplicate_key", message, hint: "Keep one of the two." });
  };
  try {
    const visitor: jsonc.JSONVisitor = {
      ...{ onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onObjectProperty },
      onError(code, _offset, _length, line, column) {
        const name = jsonc.printParseErrorCode(code).replace(/(?<=.)[A-Z]/g, " $&");
        const hint = "Write plain JSON: straight double quotes, no comments, and no comma after the last item.";
        stop(`it is not JSON: ${name.toLowerCase()} at ${where(line, column)}`, hint);
      },
    };
    jsonc.visit(text, visitor, { disallowComments: true });
  } catch (error) {
    if (error !== STOP) throw error;
    return problems;
  }
  const notObject = {
    path: [],
    code: "syntax",
    message: "it is not a JSON object",
    hint: "Start it with { and end it with }.",
  };
  return value ? problems : [notObject];
}
