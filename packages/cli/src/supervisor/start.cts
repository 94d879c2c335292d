// The executor starts its supervisor by this path from its package's root, which in the bundle is ours.
require("../load.cjs").load("supervisor.cjs");
