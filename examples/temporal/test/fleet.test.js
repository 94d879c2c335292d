import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { createRepository, git } from "@treelease/fixtures";
import { createHost } from "@treelease/host";
import { FLEET_QUEUE } from "../dist/shared.js";
import { statusOf } from "../dist/status.js";

const WORKER = fileURLToPath(new URL("../dist/worker.js", import.meta.url));
const LIMIT = { timeout: 240_000 };

// The first attempt leaves a draft, waits at a gate and fails. The second can succeed only with that draft.
const AGENT = `
  echo "$PWD" >> "$1.launches"
  if [ ! -e draft ]; then
    echo "$TREELEASE_WORK_ID" > draft
    i=0; until [ -e "$1" ] || [ $((i += 1)) -gt 1000 ]; do sleep 0.2; done
    exit 1
  fi
  git add draft
  git -c user.name=Agent -c user.email=agent@example.com commit -qm "Add the draft"
  git push -q origin "HEAD:refs/heads/$TREELEASE_WORK_ID"`;

const children = [];
const fleet = new Map();
let repository, address, client;

before(async () => {
  repository = await createRepository();
  const port = await freePort();
  address = `127.0.0.1:${port}`;
  const flags = ["--headless", "--ip", "127.0.0.1", "--port", port, "--log-level", "error"];
  await start("temporal", ["server", "start-dev", ...flags], /Server:/);
  client = new Client({ connection: await Connection.connect({ address }) });
}, LIMIT);

after(async () => {
  await client?.connection.close();
  await Promise.all(children.map(kill));
  await Promise.all([...fleet.values()].map(({ host }) => host.close()));
  await rm(repository.root, { recursive: true, force: true, maxRetries: 3 });
});

test("a work outlives its worker's SIGKILL, stays with that worker, and leaves nothing behind", LIMIT, async () => {
  // Only "a" is up, so it gets the first work.
  const a = await startWorker("a");
  const first = await submit("first");
  const [lease] = await a.host.list();
  const b = await startWorker("b");
  await kill(a.child);

  // "b" carries on with new work, and answers for the workflow that "a" was running.
  const second = await submit("second");
  await writeFile(second.gate, "");
  assert.equal((await second.handle.result()).worker, `${FLEET_QUEUE}@b`);
  const live = { execution: "running", work: "running", excluded: false };
  assert.deepEqual(await until(() => statusOf(client, a.host, lease.owner).catch(() => {})), live);

  // The agent is still running when the restarted worker is given its attempt again.
  await startWorker("a");
  await until(async () => {
    const [activity] = (await first.handle.describe()).raw.pendingActivities;
    return activity.attempt > 1 && activity.lastStartedTime;
  });
  assert.equal(await readFile(join(lease.dir, "draft"), "utf8"), "first\n");
  await writeFile(first.gate, "");

  const { outcome, worker, attempts } = await first.handle.result();
  assert.deepEqual([outcome, worker], ["completed", `${FLEET_QUEUE}@a`]);
  assert.deepEqual(
    attempts.map(({ code }) => code),
    ["command_failed", "completed"],
  );
  assert.equal(await readFile(`${first.gate}.launches`, "utf8"), `${lease.dir}\n`.repeat(2));
  for (const id of ["first", "second"]) assert.equal(await git(repository.remote, "show", `${id}:draft`), id);

  assert.equal(existsSync(lease.dir), false);
  for (const { host, checkout } of [a, b]) {
    assert.deepEqual(await host.list(), []);
    assert.deepEqual(await host.rescues.list(), []);
    assert.doesNotMatch(await git(checkout, "worktree", "list", "--porcelain"), /^(branch .*agent\/|prunable)/m);
  }
});

test("a failed work keeps its workspace, with the draft", LIMIT, async () => {
  const { handle, gate } = await submit("failing", 1);
  await writeFile(gate, "");
  assert.equal((await handle.result()).outcome, "failed");
  const { state, dir } = await leaseOf("failing");
  assert.equal(state, "retained");
  assert.equal(await readFile(join(dir, "draft"), "utf8"), "failing\n");
});

test(
  "a terminated workflow's workspace is retained once its agent ends, though no attempt joins it",
  LIMIT,
  async () => {
    const { handle, gate } = await submit("terminated");
    const { dir } = await leaseOf("terminated");
    const [name, { child }] = [...fleet].find(([, { host }]) => dir.startsWith(host.stateDir));
    await kill(child);
    await handle.terminate();
    await startWorker(name);
    // Two of the host's passes.
    await sleep(11_000);
    assert.equal((await leaseOf("terminated")).state, "active");
    await writeFile(gate, "");
    await until(async () => (await leaseOf("terminated")).state === "retained");
    assert.equal(await readFile(join(dir, "draft"), "utf8"), "terminated\n");
  },
);

/** Starts a work, and waits until its first attempt has written the draft. */
async function submit(workflowId, maxAttempts) {
  const gate = join(repository.root, `${workflowId}.gate`);
  const args = [{ command: ["sh", "-ec", AGENT, "agent", gate], maxAttempts }];
  const handle = await client.workflow.start("work", { taskQueue: FLEET_QUEUE, workflowId, args });
  await until(async () => {
    const lease = await leaseOf(workflowId);
    return lease && existsSync(join(lease.dir, "draft"));
  });
  return { handle, gate };
}

async function leaseOf(workId) {
  const listings = await Promise.all([...fleet.values()].map(({ host }) => host.list()));
  return listings.flat().find(({ owner }) => owner.workId === workId);
}

/** Each has a checkout and a state directory of its own, as on a machine of its own. `host` only looks at them. */
async function startWorker(name) {
  const [checkout, stateDir] = [join(repository.root, name), join(repository.root, `${name}-state`)];
  if (!fleet.has(name)) {
    await git(repository.root, "clone", "-q", repository.remote, checkout);
    fleet.set(name, { checkout, host: await createHost({ stateDir, background: false }) });
  }
  const flags = ["--address", address, "--name", name, "--state-dir", stateDir, "--checkout", checkout];
  const child = await start(process.execPath, [WORKER, ...flags], /^Polling/m);
  return Object.assign(fleet.get(name), { child });
}

function start(program, args, ready) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"] });
  children.push(child);
  let output = "";
  return new Promise((resolve, reject) => {
    child.stderr.on("data", (chunk) => (output += chunk));
    child.stdout.on("data", (chunk) => {
      output += chunk;
      if (ready.test(output)) resolve(child);
    });
    child.on("error", reject).on("exit", () => reject(new Error(`${program} ended:\n${output}`)));
  });
}

async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

async function until(probe) {
  for (const deadline = Date.now() + 90_000; Date.now() < deadline; await sleep(250)) {
    const value = await probe();
    if (value) return value;
  }
  throw new Error(`It never came true: ${probe}`);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}
