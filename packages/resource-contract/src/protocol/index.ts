export { type ConnectedProvider, connectProvider } from "./client.js";
export { type DeclaredProvider, parseManifest, readManifest } from "./manifest.js";
export { type Capabilities, PROTOCOL_VERSION } from "./messages.js";
export type { ConnectOptions } from "./process.js";
export { type ProviderStreams, serveProvider } from "./server.js";
