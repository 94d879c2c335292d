// Usage: install.js [WORD...]    runs the checks whose titles hold one of the words, or all of them
import { tmpdir } from "node:os";
import { tempDir } from "@treelease/fixtures";
import { messageOf } from "@treelease/resource-contract";
import { mapConcurrently, removeTree } from "@treelease/system";
import { checkInstallsAlone, installFromGit, installTarballs } from "./install/consumers.js";
import { runMainJob } from "./install/main-job.js";
import { commitWorkingTree, lintTarball, packAll } from "./install/sources.js";

type Check = [title: string, run: () => Promise<unknown>];

const words = process.argv.slice(2);
const scratch = await tempDir("treelease-install-");
try {
  const [tarballs, gitUrl] = await Promise.all([packAll(scratch), commitWorkingTree(scratch)]);
  const checks: Check[] = [
    ...(["npm", "pnpm"] as const).flatMap((client): Check[] => [
      [
        `git URL with ${client}`,
        async () => runMainJob(await installFromGit(client, gitUrl, scratch), "treelease/host"),
      ],
      [
        `tarballs with ${client}`,
        async () => runMainJob(await installTarballs(client, tarballs, scratch), "@treelease/host"),
      ],
    ]),
    ...tarballs.flatMap((tarball): Check[] => [
      [`contents, publint and attw of ${tarball.manifest.name}`, () => lintTarball(tarball)],
      [`${tarball.manifest.name} alone`, () => checkInstallsAlone(tarball, tarballs, scratch)],
    ]),
  ];
  const chosen = checks.filter(([title]) => words.length === 0 || words.some((word) => title.includes(word)));
  if (chosen.length === 0) throw new Error(`No check has ${words.join(" or ")} in its title.`);
  await mapConcurrently(chosen, 2, report);
} finally {
  await removeTree(scratch, { within: tmpdir() });
}

async function report([title, run]: Check): Promise<void> {
  const start = performance.now();
  try {
    await run();
    console.log(`ok      ${title} (${((performance.now() - start) / 1000).toFixed(1)} s)`);
  } catch (error) {
    console.log(`FAILED  ${title}\n${messageOf(error)}`);
    process.exitCode = 1;
  }
}
