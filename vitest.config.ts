import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{packages/*,tooling,examples/agent-runtime}/test/**/*.test.ts"],
    setupFiles: ["fixtures/src/isolate.ts"],
    // Built siblings are loaded by Node itself, as users load them.
    server: { deps: { external: [/\/dist\//] } },
    // The tests mostly wait for git, so one worker for each core leaves none idle.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
