/** Serves the git provider on standard input and output, until the input ends. It needs no host. */
export async function serveGitProvider(): Promise<void> {
  const [{ serveProvider }, { createGitProvider }] = await Promise.all([
    import("@treelease/resource-contract/protocol"),
    import("@treelease/git-provider"),
  ]);
  await serveProvider(createGitProvider);
}
