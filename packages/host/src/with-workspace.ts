import type { Workspace, WorkspaceRequest } from "./api.js";
export interface WithWorkspaceOptions extends WorkspaceRequest { checkout: string }
export declare function withWorkspace<T>(options: WithWorkspaceOptions, use: (workspace: Workspace) => T | Promise<T>): Promise<T>;
