export { checkOutStore, objectTypeInStore, restoreStore } from "./checkout.js";
export { checkOutAndConvert } from "./conversions.js";
export { type ChangeVisitor, walkChanges } from "./entries.js";
export { type GitHttpSettings, readGitHttpSettings } from "./http-settings.js";
export { indexPack } from "./index-pack.js";
export { findPackagesInStore, type PackageFolder } from "./packages.js";
export { repackStore } from "./repack.js";
export { borrowObjects, initStore, type ObjectFormat, type SourceStore, setShallow } from "./store.js";
