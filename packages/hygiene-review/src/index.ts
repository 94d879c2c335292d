export type {
  ApplyRequest,
  DismissRequest,
  EffectRecord,
  Finding,
  FindingStatus,
  HygieneReview,
  HygieneReviewOptions,
  ListRequest,
  SnoozeRequest,
} from "./api.js";
export { createHygieneReview } from "./review.js";
export {
  type Authority,
  EFFECTS,
  type Effect,
  type FindingKind,
  type FindingSource,
  type HeldSubject,
  type Reviewer,
  type ScanRequest,
  type SourceRequest,
  type Subject,
} from "./source.js";
