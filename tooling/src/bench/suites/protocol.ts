import { createGitProvider } from "@treelease/git-provider";
import { bindResources, type ResourceProvider } from "@treelease/resource-contract";
import { connectProvider } from "@treelease/resource-contract/protocol";
import { CLI } from "../cli-path.js";
import { measureCall, type Timing } from "../measure.js";
import { figure, ms, type Row } from "../report.js";
import { newOwner, type Subject } from "../subject.js";

/** Baseline: the same provider in process. */
export async function* protocol(subject: Subject): AsyncGenerator<Row> {
  const time = async (provider: ResourceProvider): Promise<Timing[]> => {
    const broker = bindResources(provider, newOwner(), { checkout: subject.checkout });
    const { ref } = await broker.acquire({ mode: "shared" });
    const timings = [
      await measureCall(200, () => broker.lookup(ref)),
      await measureCall(200, () => broker.acquire({ mode: "shared" })),
    ];
    await provider.close?.();
    return timings;
  };
  const inside = await time(createGitProvider({ stateDir: subject.newPath() }));
  const outside = await time(
    await connectProvider({
      command: process.execPath,
      args: [CLI, "provider-serve", "git"],
      context: { stateDir: subject.newPath() },
    }),
  );
  for (const [index, call] of ["`lookup`", "Acquiring again"].entries()) {
    const [ours = 0, baseline = 0] = [outside[index]?.medianMs, inside[index]?.medianMs];
    yield figure(`${call}, out of process`, ms(ours), ms(baseline), `adds ${ms(ours - baseline)}`);
  }
}
