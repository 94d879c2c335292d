import { constants } from "node:fs";
import { open } from "node:fs/promises";
import { constants as osConstants } from "node:os";
import { TreeleaseError } from "@treelease/resource-contract";
import { libc } from "@treelease/system";

const PROTOTYPES = {
  ioctl: "int ioctl(int fd, unsigned long request, void *argument)",
  renameat2: "int renameat2(int fromDir, const char *from, int toDir, const char *to, unsigned int flags)",
  syncfs: "int syncfs(int fd)",
  fallocate: "int fallocate(int fd, int mode, int64_t offset, int64_t length)",
  getxattr: "long getxattr(const char *path, const char *name, void *value, size_t size)",
  setxattr: "int setxattr(const char *path, const char *name, const void *value, size_t size, int flags)",
};

type NativeFunction = ReturnType<ReturnType<typeof libc>["library"]["func"]>;
const declared = new Map<string, NativeFunction>();

/** Calls the C library off the main thread. A failure is an error with a `code`, like those of `node:fs`. */
export function call(name: keyof typeof PROTOTYPES, what: string, ...args: unknown[]): Promise<number> {
  const { koffi } = libc();
  return new Promise((resolve, reject) => {
    native(name).async(...args, (error: unknown, result: number) => {
      if (error) return reject(error);
      if (result >= 0) return resolve(result);
      const errno = koffi.errno();
      const code = Object.entries(osConstants.errno).find(([, number]) => number === errno)?.[0] ?? `errno ${errno}`;
      reject(Object.assign(new Error(`Could not ${what}: ${code}.`), { code }));
    });
  });
}

/** The function itself, which runs on the main thread. */
export function native(name: keyof typeof PROTOTYPES): NativeFunction {
  const known = declared.get(name) ?? libc().library.func(PROTOTYPES[name]);
  declared.set(name, known);
  return known;
}

const DIRECTIONS = { none: 0, write: 1, read: 2, both: 3 };

/** A request number as the kernel's `_IOC` macro makes it. */
export function request(direction: keyof typeof DIRECTIONS, number: number, size: number, type = 0x94): number {
  return DIRECTIONS[direction] * 2 ** 30 + size * 2 ** 16 + type * 2 ** 8 + number;
}

/** Opens a folder, never through a final link, for as long as `use` takes. */
export async function withFolder<T>(path: string | Buffer, use: (fd: number) => Promise<T>): Promise<T> {
  const folder = await open(path, constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    return await use(folder.fd);
  } finally {
    await folder.close();
  }
}

/** Gives a file this much space without writing it. */
export async function allocate(path: string, bytes: number): Promise<void> {
  const file = await open(path, "a", 0o600);
  await call("fallocate", `allocate ${path}`, file.fd, 0, 0, bytes).finally(() => file.close());
}

/** A structure of `size` bytes that begins with these 64-bit fields. */
export function struct(size: number, ...fields: (number | bigint)[]): Buffer {
  const buffer = Buffer.alloc(size);
  for (const [index, field] of fields.entries()) buffer.writeBigUInt64LE(BigInt(field), index * 8);
  return buffer;
}

export function numberAt(buffer: Buffer, offset: number): number {
  return Number(buffer.readBigUInt64LE(offset));
}

/** The structures here are laid out for 64-bit little-endian machines with the generic request encoding. */
export function assertBtrfsPlatform(): void {
  if (process.platform === "linux" && ["x64", "arm64", "riscv64", "loong64"].includes(process.arch)) return;
  const message = `A pool needs Linux on a 64-bit machine, and this is ${process.platform} on ${process.arch}.`;
  throw new TreeleaseError("resource_unsupported", message, { hint: "Leased workspaces work without a pool." });
}
