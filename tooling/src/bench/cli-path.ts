import { fileURLToPath } from "node:url";

export const PROJECT_ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const CLI = `${PROJECT_ROOT}packages/cli/bin/treelease.cjs`;
