import { constants } from "node:os";
import { TreeleaseError } from "@treelease/resource-contract";

/** From the kernel's `audit.h` and system call tables. Both are little-endian. */
const ARCHITECTURES: Partial<Record<string, { audit: number; ioctl: number; kill: number; keyring: number[] }>> = {
  x64: { audit: 0xc000_003e, ioctl: 16, kill: 62, keyring: [248, 249, 250] },
  arm64: { audit: 0xc000_00b7, ioctl: 29, kill: 129, keyring: [217, 218, 219] },
};

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
/** Offsets in `seccomp_data`. The kernel reads only the low half of these arguments, and so do we. */
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const X32_CALLS = 0x4000_0000;
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];

type Instruction = [code: number, value: number, skipIfTrue?: number, skipIfFalse?: number];
const ALLOW: Instruction = [RETURN, 0x7fff_0000];
const DENY: Instruction = [RETURN, 0x0005_0000 | constants.errno.EPERM];

/**
 * A seccomp program for what namespaces leave open. The sandbox keeps its caller's terminal and job, so it may neither
 * type into the one nor send the other more than job control; nor may it read the user's kernel keyrings.
 */
export function systemCallFilter(): Uint8Array {
  const calls = ARCHITECTURES[process.arch];
  if (!calls) {
    throw new TreeleaseError("resource_unsupported", `The sandbox runs on x64 and arm64, not on ${process.arch}.`, {
      hint: "Run it on one of those, or without a sandbox.",
      reason: "sandbox_unavailable",
    });
  }
  const { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSTOP } = constants.signals;
  const jobControl = [0, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSTOP];
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, calls.audit, 1, 0],
    DENY,
    [LOAD, NUMBER],
    [IF_AT_LEAST, X32_CALLS, 0, 1],
    DENY,
    ...calls.keyring.flatMap((call) => when(call, [DENY])),
    ...when(calls.ioctl, [[LOAD, SECOND_ARGUMENT], ...when(TIOCSTI, [DENY]), ...when(TIOCLINUX, [DENY]), ALLOW]),
    // Process 0 is the whole job, also outside the pid namespace, where SIGUSR1 would open a Node host's debugger.
    ...when(calls.kill, [
      [LOAD, FIRST_ARGUMENT],
      ...when(0, [[LOAD, SECOND_ARGUMENT], ...jobControl.flatMap((signal) => when(signal, [ALLOW])), DENY]),
    ]),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, value, skipIfTrue = 0, skipIfFalse = 0], index) => {
    bytes.set([code, 0, skipIfTrue, skipIfFalse], index * 8);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}

function when(value: number, body: Instruction[]): Instruction[] {
  return [[IF_EQUAL, value, 0, body.length], ...body];
}
