import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { Client, Connection } from "@temporalio/client";
import { NativeConnection, Worker } from "@temporalio/worker";
import { createHost, type Host } from "@treelease/host";
import { createActivities } from "./activities.js";
import { FLEET_QUEUE } from "./shared.js";
import { statusOf } from "./status.js";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { address: text, name: text, "state-dir": text, checkout: text } });
const { address, name, "state-dir": stateDir, checkout } = values;
if (!address || !name || !stateDir || !checkout) {
  console.error("Usage: worker.js --address HOST:PORT --name NAME --state-dir DIR --checkout DIR");
  process.exit(2);
}

const client = new Client({ connection: await Connection.connect({ address }) });
const host: Host = await createHost({
  stateDir,
  bindings: { default: { resource: { provider: "git", config: { checkout } } } },
  statusId: "temporal",
  status: (owner) => statusOf(client, host, owner),
});

const connection = await NativeConnection.connect({ address });
const ownQueue = `${FLEET_QUEUE}@${name}`;
const { claim, ...pinned } = createActivities(host, ownQueue);
const workflowsPath = fileURLToPath(new URL("./workflows.js", import.meta.url));
const workers = [
  await Worker.create({ connection, taskQueue: FLEET_QUEUE, workflowsPath, activities: { claim } }),
  await Worker.create({ connection, taskQueue: ownQueue, activities: pinned }),
];
console.log(`Polling ${FLEET_QUEUE} and ${ownQueue}`);
await Promise.all(workers.map((worker) => worker.run()));
await host.close();
await Promise.all([connection.close(), client.connection.close()]);
