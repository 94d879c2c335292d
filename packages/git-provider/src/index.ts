export { type Changes, findMainCheckout, translateRevision } from "@treelease/git";
export type {
  DamagedInfo,
  GitData,
  GitParams,
  GitProvider,
  GitProviderOptions,
  GitResource,
  HeldWorkspace,
  InspectionSummary,
  LeaseInfo,
  LeaseListing,
  LeaseState,
  RescueInfo,
  Rescues,
  SpareEvent,
  WarmRequest,
  WarmResult,
} from "./api.js";
export { MODES, type Mode } from "./config/modes.js";
export type { GitConfigInput } from "./config/schema.js";
export { createGitProvider } from "./provider.js";
