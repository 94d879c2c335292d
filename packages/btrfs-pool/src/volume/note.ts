import { hasErrno } from "@treelease/system";
import { call } from "../kernel/calls.js";

// The bare mount point remembers what belongs on it, in an extended attribute: it stays empty, and root can mount
// the pool without trusting the service's state directory.

const ATTRIBUTE = "user.treelease.image";

/** Call it while nothing is mounted there. Without extended attributes, `mountPool` relies on /etc/fstab. */
export async function noteImage(mountPoint: string, image: string): Promise<void> {
  const value = Buffer.from(image);
  await call("setxattr", `mark ${mountPoint}`, mountPoint, ATTRIBUTE, value, value.length, 0).catch((error) => {
    if (!hasErrno(error, "ENOTSUP")) throw error;
  });
}

export async function notedImage(mountPoint: string): Promise<string | undefined> {
  const value = Buffer.alloc(4096);
  try {
    const length = await call("getxattr", `examine ${mountPoint}`, mountPoint, ATTRIBUTE, value, value.length);
    return value.toString("utf8", 0, length);
  } catch (error) {
    if (hasErrno(error, "ENODATA", "ENOTSUP", "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}
