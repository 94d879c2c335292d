import { type Argument, type CallExpression, parseSync, Visitor } from "oxc-parser";

export interface SourceFacts {
  /** Every module that it names: imports of values and of types, re-exports, `import()` and `require`. */
  specifiers: string[];
  startsGit: boolean;
}

const STARTER = /^(spawn|exec|execFile)(Sync)?$|^runProcess$/;
const GIT_PROGRAM = /(^|\/)git$/;
const GIT_IN_SCRIPT = /(^|[\s/;&|("'`])git($|[\s"'`])/;

/** Reads one source file's syntax tree, so that comments and messages are never taken for code. */
export function scanSource(file: string, text: string): SourceFacts {
  const specifiers: string[] = [];
  const calls: CallExpression[] = [];
  const constants = new Map<string, Argument>();
  const imported = new Set<string>();
  const named = ({ source }: { source: { value: string } | null }): void => {
    if (source) specifiers.push(source.value);
  };
  const dynamic: Argument[] = [];
  new Visitor({
    ImportDeclaration: named,
    ExportAllDeclaration: named,
    ExportNamedDeclaration: named,
    TSImportType: named,
    ImportSpecifier: ({ imported: name }) => void imported.add("name" in name ? name.name : name.value),
    ImportExpression: ({ source }) => void dynamic.push(source),
    CallExpression: (call) => void calls.push(call),
    VariableDeclarator: ({ id, init }) => {
      if (id.type === "Identifier" && init && init.type !== "Identifier") constants.set(id.name, init);
    },
  }).visit(parseSync(file, text).program);

  const stringsOf = (node: Argument | null | undefined, canFollow = true): string[] => {
    if (node?.type === "Literal" && typeof node.value === "string") return [node.value];
    if (node?.type === "TemplateLiteral") return [node.quasis.map((part) => part.value.raw).join("*")];
    if (node?.type === "ArrayExpression") return node.elements.flatMap((element) => stringsOf(element, canFollow));
    return node?.type === "Identifier" && canFollow ? stringsOf(constants.get(node.name), false) : [];
  };
  const required = calls.filter(isOwnRequire);
  specifiers.push(...[...dynamic, ...required.map((call) => call.arguments[0])].flatMap((node) => stringsOf(node)));

  // Where processes can be started at all, "git" as a first argument is suspect under any name: it may be a wrapper.
  const canStart = imported.has("runProcess") || specifiers.some((name) => /^(node:)?child_process$/.test(name));
  const startsGit = calls.some((call) => {
    const [program, args] = call.arguments;
    if (STARTER.test(calleeOf(call))) return [...stringsOf(program), ...stringsOf(args)].some(isScriptWithGit);
    return canStart && stringsOf(program).some((word) => GIT_PROGRAM.test(word));
  });
  return { specifiers, startsGit };
}

/** `createRequire(require.resolve("a"))("b")` asks for a dependency of `a`, which is that library's affair. */
function isOwnRequire(call: CallExpression): boolean {
  const base = call.callee.type === "CallExpression" ? call.callee.arguments[0] : undefined;
  if (base?.type === "CallExpression" && calleeOf(base) === "resolve") return false;
  return /^(require|createRequire)$/.test(calleeOf(call));
}

function isScriptWithGit(script: string): boolean {
  return GIT_IN_SCRIPT.test(script);
}

function calleeOf({ callee }: CallExpression): string {
  if (callee.type === "CallExpression") return calleeOf(callee);
  const name = callee.type === "MemberExpression" ? callee.property : callee;
  return name.type === "Identifier" ? name.name : "";
}
