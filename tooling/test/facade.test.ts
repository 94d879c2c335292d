import { expect, it } from "vitest";
import { dependenciesOf, ROOT, readManifest, readPackages } from "../src/workspace.js";

it("the root package depends on exactly the libraries that the packages inside it need", async () => {
  const needed = (await readPackages())
    .flatMap(({ manifest }) => Object.entries(dependenciesOf(manifest)))
    .filter(([name]) => !name.startsWith("@treelease/"));
  expect((await readManifest(ROOT)).dependencies).toEqual(Object.fromEntries(needed));
});
