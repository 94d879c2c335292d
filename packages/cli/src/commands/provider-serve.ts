import { Argument, type Command } from "commander";
import { action, define } from "../define.js";

export function register(program: Command): void {
  define(program, "provider-serve", {
    summary: "serve a provider over JSON-RPC on stdio",
    detail: "The client names the state directory when it initializes.",
    examples: [["provider-serve git"]],
  })
    .addArgument(new Argument("<provider>").choices(["git"]))
    .action(action(async () => (await import("@treelease/host")).serveGitProvider()));
}
