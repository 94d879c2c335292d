/** Serves the git provider on standard input and output, until the input ends. It needs no host. */
export declare function serveGitProvider(): Promise<void>;
