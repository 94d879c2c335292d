packages:
  - packages/*
  - fixtures
  - tooling
  - examples/agent-runtime

# Siblings are named by plain version ranges: `workspace:*` would break an install from a git URL.
linkWorkspacePackages: true
verifyDepsBeforeRun: install
# Its binaries come prebuilt, so its install script has nothing to do.
allowBuilds:
  koffi: false
