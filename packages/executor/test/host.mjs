// A host in a process of its own, which a test can kill or put on a terminal.
import { writeFile } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import { bindResources } from "@treelease/resource-contract";
import { createFolderProvider } from "../../../fixtures/dist/folder-provider.js";
import { createExecutor } from "../dist/index.js";

const { root, config, request } = JSON.parse(process.argv[2]);
await writeFile(join(root, "host"), String(process.pid));
const broker = bindResources(createFolderProvider({ stateDir: join(root, "provider") }), request.owner, config);
const result = await createExecutor({ stateDir: join(root, "executor") }).run({ ...request, broker });
process.exitCode = result.exitCode ?? 128 + (constants.signals[result.signal] ?? 0);
