import { TreeleaseError } from "@treelease/resource-contract";

/** A repository's URL, or a prefix of such URLs. */
export interface RepositoryUrl {
  /** One spelling for all: this is what grants match and what names a source. */
  url: string;
  /** What is requested. It keeps a `.git` that some servers insist on. */
  remote: string;
  origin: string;
}

const MAX_URL_LENGTH = 2048;
/** `git@host:path`, or `host.name:path` where the path cannot be taken for a port. */
const SCP_SPELLING = /^(?:[\w.-]+@([\w.-]+):|([\w-]+(?:\.[\w-]+)+):(?!\d+\/))(?!\/\/)(.*)$/;
const SSH_SPELLING = /^(?:ssh|git\+ssh|ssh\+git|git):\/\/(?:[^@/]*@)?([\w.-]+)(?::\d+(?=\/))?[:/](.*)$/i;

export function parseRepositoryUrl(text: string): RepositoryUrl {
  const parsed = parseUrlPrefix(text);
  if (parsed.url === parsed.origin) throw invalidUrl("it names a host, but no repository");
  return parsed;
}

export function parseUrlPrefix(text: string): RepositoryUrl {
  if (typeof text !== "string") throw invalidUrl("it is not text");
  if (text.length > MAX_URL_LENGTH) throw invalidUrl(`it is longer than ${MAX_URL_LENGTH} characters`);
  const spelled = asWebUrl(text.trim());
  if (/[\p{Cc}\\]/u.test(spelled)) throw invalidUrl("it holds a control character or a backslash");
  if (!/^https?:\/\/[^/]/i.test(spelled) || !URL.canParse(spelled)) throw invalidUrl("it is not an https or ssh URL");
  const parsed = new URL(spelled);
  if (parsed.username || parsed.password) {
    throw invalidUrl("it holds a user name or a password", "Leave them out. A grant supplies the credential.");
  }
  if (/[?#]/.test(spelled)) {
    throw invalidUrl("it has a query or a fragment", "Leave it out, and give a branch, tag or commit as the revision.");
  }
  parsed.hostname = parsed.hostname.replace(/\.$/, "");
  const segments = parsed.pathname.split("/").filter((segment) => segment !== "");
  const remote = [parsed.origin, ...segments.map(normalizeSegment)].join("/");
  return { url: segments.length > 0 ? remote.replace(/\/?\.git$/, "") : remote, remote, origin: parsed.origin };
}

/** Whether a normalised prefix covers a normalised URL, by whole path segments. */
export function coversUrl(prefix: string, url: string): boolean {
  return url === prefix || url.startsWith(`${prefix}/`);
}

function asWebUrl(text: string): string {
  const [host, path] = (SSH_SPELLING.exec(text) ?? SCP_SPELLING.exec(text) ?? []).slice(1).filter(Boolean);
  return host === undefined ? text.replace(/^git\+(?=https?:)/i, "") : `https://${host}/${path ?? ""}`;
}

// A server that decodes twice, or that drops what follows a semicolon, could read these as a way out of a prefix.
function normalizeSegment(segment: string): string {
  let name: string;
  try {
    name = decodeURIComponent(segment);
  } catch {
    throw invalidUrl("its path has a broken escape");
  }
  if (/[\p{Cc}/\\%;]/u.test(name) || /^\.+(\.git)?\s*$/.test(name)) {
    throw invalidUrl("its path holds a separator or an escape inside a name");
  }
  return encodeURIComponent(name).replace(/%(40|2B)/g, decodeURIComponent);
}

// The text is never quoted: it may hold a password.
function invalidUrl(why: string, hint = "Give a URL such as https://example.com/owner/name."): TreeleaseError {
  return new TreeleaseError("resource_invalid", `The repository URL cannot be used: ${why}.`, { hint });
}
