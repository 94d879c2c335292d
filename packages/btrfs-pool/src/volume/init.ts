import { chmod, chown, mkdir, realpath, stat, truncate } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { formatBytes, TreeleaseError, toTreeleaseError } from "@treelease/resource-contract";
import { isInside, mountOf, pathExists, unlessMissing } from "@treelease/system";
import { checkBytes, invalid } from "../errors.js";
import { call, request, struct, withFolder } from "../kernel/calls.js";
import { describeFilesystem } from "../kernel/filesystem.js";
import { Sysfs } from "../kernel/sysfs.js";
import type { InitOptions, InitResult } from "../types.js";
import { createImage, imageBytesFor, isPoolImage } from "./image.js";
import { assertEmptyMountPoint, MOUNT_OPTIONS, mountImage } from "./mount.js";
import { noteImage } from "./note.js";
import { assertDedicated, type Owner, provision } from "./provision.js";
import { SETTINGS_ID, type Settings, settingsStore } from "./settings.js";
import { assertRoot, fstabField, tool } from "./tools.js";

const MIB = 2 ** 20;
const GIB = 2 ** 30;
const MAX_CEILING_BYTES = 8 * 2 ** 40;
const RESIZE = request("write", 3, 4096);

/** Makes or adopts a pool. Run again, it finishes an interrupted run, mounts the pool, and applies new limits. */
export async function initPool(options: InitOptions): Promise<InitResult> {
  try {
    return await init(options);
  } catch (error) {
    throw toTreeleaseError(error);
  }
}

async function init(options: InitOptions): Promise<InitResult> {
  const { ceilingBytes } = limitsOf(options, undefined, { isFinal: false });
  assertRoot("make");
  const givenOwner = options.owner === undefined ? undefined : await findOwner(options.owner);
  const path = await realPathOf(options.mount);
  const givenImage = options.image === undefined ? undefined : await realPathOf(options.image);
  const isMounted = (await mountOf(path))?.mountPoint === path;
  if (!isMounted) {
    if (givenImage === undefined) {
      throw invalid(`Nothing is mounted at ${path}.`, "Give --image FILE, or mount the Btrfs volume to adopt first.");
    }
    if (isInside(givenImage, path)) throw invalid("The image lies inside the mount point.", "Put it elsewhere.");
    if (await pathExists(path)) await assertEmptyMountPoint(path);
    if (!(await isPoolImage(givenImage))) {
      limitsOf(options, undefined, { isFinal: true });
      await assertSimpleQuotas();
      await createImage(givenImage, imageBytesFor(ceilingBytes));
    }
    // Left to root, the bare mount point takes no stray write from the service.
    await mkdir(path, { recursive: true });
    await chown(path, 0, 0);
    await chmod(path, 0o755);
    await noteImage(path, givenImage);
    await mountImage(givenImage, path);
  }

  const before = await settingsStore(path).read(SETTINGS_ID);
  await assertDedicated(path, { isPool: before !== undefined });
  await assertSimpleQuotas();
  const { uuid } = await describeFilesystem(path);
  const image = await new Sysfs(uuid).image();
  if (givenImage !== undefined && image !== givenImage) {
    throw invalid(`Another volume than ${givenImage} is mounted at ${path}.`, "Unmount it, or use another folder.");
  }
  const owner = givenOwner ?? (before ? await ownerOf(path) : await findOwner(process.env.SUDO_UID ?? 0));
  const settings = { uuid, ownerUid: owner.uid, ...limitsOf(options, before, { isFinal: true }) };
  if (image !== undefined && (await isPoolImage(image).catch(() => false))) await growImage(path, image, settings);
  if (isMounted) await tool("mount", ["-o", `remount,${MOUNT_OPTIONS}`, "--target", path], "Mount it read-write.");
  await provision(path, settings, owner, before);

  const source = image === undefined ? `UUID=${uuid}` : fstabField(image);
  return {
    path,
    image,
    uuid,
    action: before ? "updated" : isMounted ? "adopted" : "created",
    ceilingBytes: settings.ceilingBytes,
    perRootBytes: settings.perRootBytes,
    ownerUid: owner.uid,
    fstab: `${source} ${fstabField(path)} btrfs ${image === undefined ? "" : "loop,"}${MOUNT_OPTIONS},nofail 0 0`,
  };
}

/** Until the volume has been read, a ceiling that is not given may still come from its settings. */
function limitsOf(
  options: InitOptions,
  before: Settings | undefined,
  { isFinal }: { isFinal: boolean },
): Omit<Settings, "uuid" | "ownerUid"> {
  const ceilingBytes = checkBytes("The ceiling", options.ceilingBytes ?? before?.ceilingBytes ?? 10 * GIB, 16 * MIB);
  const usualPerRoot = Math.min(before?.perRootBytes ?? 2 * GIB, ceilingBytes);
  const perRootBytes = checkBytes("The per-root limit", options.perRootBytes ?? usualPerRoot, MIB);
  const usualHeadroom = before?.headroomBytes ?? Math.min(GIB, ceilingBytes);
  const headroomBytes = checkBytes("The headroom", options.headroomBytes ?? usualHeadroom, 0);
  if (ceilingBytes > MAX_CEILING_BYTES) {
    throw invalid(`The ceiling is ${formatBytes(ceilingBytes)}.`, `Give ${formatBytes(MAX_CEILING_BYTES)} or less.`);
  }
  if (isFinal && perRootBytes > ceilingBytes) {
    const message = `The per-root limit, ${formatBytes(perRootBytes)}, is above the ceiling, ${formatBytes(ceilingBytes)}.`;
    throw invalid(message, "Lower --per-root or raise --ceiling.");
  }
  const usualSlots = Math.min(Math.max(Math.ceil(ceilingBytes / (4 * MIB)), 512), 16_384);
  return { ceilingBytes, perRootBytes, headroomBytes, slotCount: Math.max(usualSlots, before?.slotCount ?? 0) };
}

async function growImage(path: string, image: string, { ceilingBytes }: Settings): Promise<void> {
  if ((await stat(image)).size < imageBytesFor(ceilingBytes)) await truncate(image, imageBytesFor(ceilingBytes));
  await tool("losetup", ["--set-capacity", (await mountOf(path))?.source ?? ""], "Install util-linux.");
  const args = struct(4096);
  args.write("max", 8);
  await withFolder(path, (fd) => call("ioctl", `grow ${path}`, fd, RESIZE, args));
}

async function assertSimpleQuotas(): Promise<void> {
  const features = "/sys/fs/btrfs/features";
  // The folder appears only once the module is loaded, which the first mount does.
  if (!(await pathExists(features)) || (await pathExists(`${features}/simple_quota`))) return;
  throw new TreeleaseError("resource_unsupported", "This kernel's Btrfs has no simple quotas.", {
    hint: "Use Linux 6.7 or newer. Leased workspaces work without a pool.",
  });
}

async function findOwner(user: string | number): Promise<Owner> {
  const entry = await tool("getent", ["passwd", "--", String(user)], "").catch(() => "");
  const [, uid, gid] = /^[^:]*:[^:]*:(\d+):(\d+):/.exec(entry) ?? [];
  if (uid !== undefined) return { uid: Number(uid), gid: Number(gid) };
  if (/^\d{1,9}$/.test(String(user))) return { uid: Number(user), gid: Number(user) };
  throw invalid(
    `There is no user ${JSON.stringify(user)}.`,
    "Give --owner the name or the number of the service's user.",
  );
}

async function ownerOf(path: string): Promise<Owner> {
  const { uid, gid } = await stat(path);
  return { uid, gid };
}

/** The real path of something that need not exist yet. */
async function realPathOf(given: string): Promise<string> {
  if (typeof given !== "string" || given === "" || given.includes("\0")) {
    throw invalid(`${JSON.stringify(given)} is not a path.`, "Give --image FILE and --mount DIR.");
  }
  const path = resolve(given);
  return (await unlessMissing(realpath(path))) ?? join(await realPathOf(dirname(path)), basename(path));
}
