// The executor starts its supervisor by this path from its package's root, which in the bundle is ours.
// It has time to spare until its order comes, and none after, so it loads now what the bundle would put off.
require("node:child_process");
require("node:crypto");
require("../load.cjs").load("./supervisor.cjs");
