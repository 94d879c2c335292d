import { libc } from "../libc.js";

let listNames: ReturnType<ReturnType<typeof libc>["library"]["func"]> | undefined;

/** Whether a program gave a path extended attributes or an access list. Labels that the system gives every file do not count. */
export async function hasOwnAttributes(path: Buffer): Promise<boolean> {
  const isLinux = process.platform === "linux";
  listNames ??= libc().library.func(
    isLinux
      ? "long llistxattr(const void *path, void *names, size_t size)"
      : "long listxattr(const void *path, void *names, size_t size, int options)",
  );
  // The kernel's own limit for the list, so the only failure left is a file system without attributes.
  const names = Buffer.allocUnsafe(65_536);
  const args = [Buffer.concat([path, Buffer.of(0)]), names, names.length, ...(isLinux ? [] : [1])];
  const length = await new Promise<number>((resolve, reject) =>
    listNames?.async(...args, (error: unknown, result: number) => (error ? reject(error) : resolve(Number(result)))),
  );
  const listed = names.toString("latin1", 0, Math.max(length, 0)).split("\0");
  return listed.some((name) => name !== "" && !/^(security\.|btrfs\.|com\.apple\.provenance)/.test(name));
}
