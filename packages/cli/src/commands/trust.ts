import type { Command } from "commander";
import { action, define } from "../define.js";
import { styled } from "../output/text.js";
import type { Session } from "../session.js";

export function register(program: Command): void {
  define(program, "trust", {
    summary: "let this repository's treelease.json run its commands",
    detail: "Read the file first. Any edit to it ends the trust.",
  }).action(action(trust));
}

async function trust(session: Session): Promise<void> {
  const { trustRepository } = await import("@treelease/host");
  const result = await trustRepository(session.location);
  session.print(result, () => [
    [styled("green", "Trusted"), ` ${result.file}, until it is edited.`],
    ...result.settings.map(({ at, value }) => `  ${at}: ${JSON.stringify(value)}`),
  ]);
}
