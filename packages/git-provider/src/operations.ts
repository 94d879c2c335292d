// Everything that runs git, as one module, so that a program which only lists leases never loads it.
export { acquire } from "./acquire/acquire.js";
export { lookup } from "./acquire/lookup.js";
export { withFinished } from "./cleanup/finished.js";
export { changesOf, inspectLeases } from "./cleanup/look.js";
export { reconcile } from "./cleanup/reconcile.js";
export { sweep } from "./cleanup/sweep.js";
export { validateBinding } from "./config/validate.js";
export { dropRescue, exportRescue, listRescues, restoreById } from "./rescue/rescues.js";
export { warm } from "./spares/warm.js";
