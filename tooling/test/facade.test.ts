import { expect, it } from "vitest";
import { dependenciesOf, ROOT, readManifest, readPackages } from "../src/workspace.js";

const packages = await readPackages();
const librariesOf = (chosen) =>
  Object.fromEntries(
    chosen
      .flatMap(({ manifest }) => Object.entries(dependenciesOf(manifest)))
      .filter(([name]) => !name.startsWith("@treelease/")),
  );

it("the root package depends on exactly the libraries that the packages inside it need", async () => {
  expect((await readManifest(ROOT)).dependencies).toEqual(librariesOf(packages));
});

it("the command depends on the libraries of the packages that it bundles", () => {
  const bundled = packages.filter(({ folder }) => folder !== "cli" && folder !== "agent-tools");
  expect(librariesOf(packages.filter(({ folder }) => folder === "cli"))).toMatchObject(librariesOf(bundled));
});
