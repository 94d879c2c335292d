import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { canTestPool, PACKAGES } from "@treelease/fixtures";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openPool, PoolFullError } from "../src/index.js";
import { MIB, poolFor, refusal, write } from "./setup.js";

/** Runs a script with `pool` and the area `a` in a process that stays, and gives the first thing that it prints. */
async function holder(volume, body) {
  const script = `const { openPool } = await import(${JSON.stringify(`${PACKAGES}/btrfs-pool/dist/index.js`)});
    const pool = await openPool(${JSON.stringify(volume)}), a = await pool.area("a");
    ${body}; setInterval(() => pool, 1000);`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  return { said: String(await once(child.stdout, "data")).trim(), kill };
}

describe.skipIf(!(await canTestPool()))("reservations", () => {
  test("a refusal says what is used, reserved, needed and missing, and what could go", async () => {
    const { pool } = await poolFor();
    await pool.reserve({ bytes: 40 * MIB, purpose: "first" });
    const removable = async () => [
      { name: "small", bytes: MIB },
      { name: "large", bytes: 9 * MIB },
    ];
    const error = await refusal(pool.reserve({ bytes: 30 * MIB, purpose: "second", removable }));
    expect(error).toBeInstanceOf(PoolFullError);
    expect(error.code).toBe("resource_exhausted");
    expect(error.message).toMatch(/MiB used and 40 MiB reserved of 64 MiB.*needs 30 MiB.*large \(9 MiB\), small/);
    await pool.reserve({ bytes: 30 * MIB - error.missingBytes, purpose: "what fits" });
    await pool.close();
    expect((await pool.status()).reservedBytes).toBe(0);
  });

  test("refuses a size that is not a number of bytes, and a reservation that was released", async () => {
    const { pool, a } = await poolFor();
    for (const bytes of [-1, Number.NaN, 0.5, "1", undefined]) {
      expect((await refusal(pool.reserve({ bytes, purpose: "x" }))).code).toBe("resource_invalid");
    }
    const reservation = await pool.reserve({ bytes: 1, purpose: "x" });
    await Promise.all([reservation.release(), reservation.release()]);
    expect((await refusal(pool.create(`${a}/r`, { reservation }))).message).toContain("released");
  });

  test("what is written comes out of the reservation, before and after it reaches the disk", async () => {
    const { pool, a } = await poolFor();
    await pool.create(`${a}/old`);
    await write(`${a}/old/before`, 4);
    const reservation = await pool.reserve({ bytes: 30 * MIB, purpose: "work", root: `${a}/old` });
    const before = (await pool.status()).availableBytes;
    await pool.create(`${a}/new`, { reservation });
    for (const name of ["old", "new"]) await write(`${a}/${name}/f`, 6);
    for (const settle of [() => {}, pool.reclaim]) {
      await settle();
      const { availableBytes, reservedBytes } = await pool.status();
      expect(Math.abs(availableBytes - before)).toBeLessThan(MIB / 2);
      expect(Math.abs(reservedBytes - 18 * MIB)).toBeLessThan(MIB / 2);
    }
  });

  test("processes that ask at once are never promised the same room", async () => {
    const { volume, pool } = await poolFor();
    const body = `const asks = [1, 2, 3].map(() => pool.reserve({ bytes: 12 * 2 ** 20, purpose: "race", waitMs: 0 }));
      console.log((await Promise.allSettled(asks)).filter(({ status }) => status === "fulfilled").length)`;
    const holders = await Promise.all([1, 2, 3].map(() => holder(volume, body)));
    expect(holders.reduce((sum, { said }) => sum + Number(said), 0)).toBe(5);
    expect((await pool.status()).reservedBytes).toBe(60 * MIB);
  });

  test("a killed holder's reservation lasts while its child uses the root, and its idle twin ends", async () => {
    const { volume, pool } = await poolFor();
    const { said, kill } = await holder(
      volume,
      `for (const purpose of ["busy", "idle"]) {
        await pool.create(a + "/" + purpose, { reservation: await pool.reserve({ bytes: 20 * 2 ** 20, purpose }) });
      }
      const { spawn } = await import("node:child_process");
      console.log(spawn("sleep", ["30"], { cwd: a + "/busy", detached: true, stdio: "ignore" }).pid)`,
    );
    await kill();
    expect((await pool.recover()).reservations).toBe(1);
    expect((await pool.status()).reservations).toMatchObject([{ purpose: "busy", state: "orphaned" }]);
    expect((await refusal(pool.reserve({ bytes: 50 * MIB, purpose: "x" }))).reason).toBe("pool_full");
    process.kill(Number(said), "SIGKILL");
    await vi.waitFor(() => pool.reserve({ bytes: 50 * MIB, purpose: "x" }), 10_000);
  });

  test("a record that cannot be read stops admission while it may be held, and a newer one stays", async () => {
    const { volume, pool } = await poolFor();
    const { id, release } = await pool.reserve({ bytes: MIB, purpose: "x" });
    const record = `${volume.stateDir}/pool/${(await pool.status()).uuid}/${id}.json`;
    await writeFile(record, "{");
    const other = await openPool(volume);
    expect((await refusal(other.reserve({ bytes: 1, purpose: "y" }))).reason).toBe("record_damaged");
    expect((await other.status()).problems).toHaveLength(1);
    await release();
    await writeFile(record, "");
    await (await other.reserve({ bytes: 1, purpose: "y" })).release();
    await writeFile(record, '{"formatVersion":99}');
    expect((await refusal(other.reserve({ bytes: 1, purpose: "y" }))).reason).toBe("record_newer");
    expect(await readFile(record, "utf8")).toContain("99");
  });

  test("credits deleted space only once it is free, and not what a snapshot still shares", async () => {
    const { pool, a } = await poolFor();
    await pool.create(`${a}/source`, { limit: "ceiling" });
    await write(`${a}/source/f`, 40);
    await pool.snapshot(`${a}/source`, `${a}/copy`);
    await pool.delete(`${a}/source`);
    expect((await refusal(pool.reserve({ bytes: 30 * MIB, purpose: "x" }))).reason).toBe("pool_full");
    await pool.delete(`${a}/copy`);
    await pool.reserve({ bytes: 30 * MIB, purpose: "x" });
    expect((await pool.status()).usedBytes).toBeLessThan(34 * MIB);
  });

  test("the wait for space ends at its deadline, or when aborted", async () => {
    const { pool } = await poolFor();
    expect((await pool.reclaim({ timeoutMs: 1 })).timedOut).toBe(true);
    expect((await refusal(pool.reclaim({ signal: AbortSignal.abort() }))).reason).toBe("aborted");
    expect((await pool.reclaim({ neededBytes: MIB })).timedOut).toBe(false);
  });
});
