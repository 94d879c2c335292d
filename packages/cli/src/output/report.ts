import { toTreeleaseError } from "@treelease/resource-contract";
import { type Line, printable, styled, writeLines } from "./text.js";

export function writeJson(value: unknown): void {
  // What `printable` spells out is valid JSON with the same meaning.
  process.stdout.write(`${printable(JSON.stringify(value ?? null, null, 2), "\n")}\n`);
}

export function reportError(thrown: unknown, json: boolean): void {
  const error = toTreeleaseError(thrown);
  // Never the whole resource: its environment can hold secrets.
  const resource = error.resource && { ref: error.resource.ref, dir: error.resource.dir };
  if (json) writeJson({ error: { ...error.toJSON(), resource } });
  else writeLines(process.stderr, [...errorLines(error), ...(resource ? [`workspace: ${resource.dir}`] : [])]);
}

export function errorLines({ message, hint }: { message: string; hint?: string | undefined }, label = "error"): Line[] {
  const [first = "", ...rest] = message.trimEnd().split(/\r?\n/);
  return [
    [styled(label === "error" ? "red" : "yellow", `${label}: `), first],
    ...rest.map((line) => `  ${line.replaceAll("\t", "  ")}`),
    ...(hint ? [[styled("cyan", "hint: "), hint]] : []),
  ];
}

/** A reader that leaves early, as `head` does, must not cut short the cleanup that follows the output. */
export function survivePipes(): void {
  process.stderr.on("error", () => {});
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    writeLines(process.stderr, errorLines({ message: `Could not write the output: ${error.message}` }));
    process.exitCode = 1;
  });
}
