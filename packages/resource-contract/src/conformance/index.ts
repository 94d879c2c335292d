export type { ConformanceCase, ConformanceOptions, ConformanceSettings, Guarantee } from "./api.js";
export { conformanceCases } from "./suite.js";
