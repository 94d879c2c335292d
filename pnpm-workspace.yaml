packages:
  - packages/*
  - fixtures
  - tooling
  - examples/agent-runtime

# Siblings are named by plain version ranges: `workspace:*` would break an install from a git URL.
linkWorkspacePackages: true
verifyDepsBeforeRun: install
ignoredBuiltDependencies:
  - esbuild
  - koffi
