// Reserves, makes, fills, seals and deletes roots until it is killed, saying what it has done and is about to do.
import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { openPool, PoolFullError } from "@treelease/btrfs-pool";
import { exec } from "@treelease/fixtures";
import { payloadOf, pick, type Step, type WorkerInput } from "./pool-plan.js";

const input: WorkerInput = JSON.parse(process.argv[2] ?? "");
const pool = await openPool(input);
const area = await pool.area("drill");
const say = (name: string, step: Step): void => void writeSync(1, `${name} ${step}\n`);
const kept: string[] = [];

for (let turn = 0; ; turn++) {
  const name = `${input.name}-${turn}`;
  const path = `${area}/${name}`;
  const chance = (what: string, oneIn: number): boolean => pick([input.seed, name, what], oneIn) === 0;
  const bytes = (8 + pick([input.seed, name], 24)) * 2 ** 20;
  const reservation = await pool.reserve({ bytes, purpose: name, waitMs: 0 }).catch((error) => {
    if (!(error instanceof PoolFullError)) throw error;
  });
  say(name, reservation ? "reserved" : "refused");
  if (!reservation) continue;

  await (chance("empty", 2) ? pool.create(path, { reservation }) : pool.snapshot(input.source, path, { reservation }));
  const child = chance("child", 2) ? spawn("sleep", ["60"], { cwd: path, stdio: "ignore" }) : undefined;
  if (child) say(name, "writing");
  await writeFile(`${path}/payload`, payloadOf(name));
  if (chance("nested", 2)) await exec(path, "btrfs", ["subvolume", "create", "nested"]);
  if (chance("sealed", 2)) await pool.seal(path).then(() => say(name, "sealed"));
  say(name, "ready");
  child?.kill("SIGKILL");
  await reservation.release();

  kept.push(name);
  for (const old of kept.splice(0, kept.length - 1)) {
    say(old, "deleting");
    await pool.delete(`${area}/${old}`);
    say(old, "deleted");
  }
}
