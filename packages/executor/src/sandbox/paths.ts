import { homedir } from "node:os";
import { join } from "node:path";

// Not the whole of /etc: to a sandbox that root starts, root's files are its own, /etc/shadow among them.
const ETC = `alternatives bash.bashrc ca-certificates crypto-policies fonts gai.conf gitconfig group host.conf hosts inputrc
  ld.so.cache locale.alias localtime mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/cert.pem
  pki/tls/certs profile protocols resolv.conf services ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo vim`;

/** What every sandbox can read, where it exists. */
export const SYSTEM_PATHS = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/sys/devices/system/cpu"],
  ...ETC.split(/\s+/).map((name) => `/etc/${name}`),
];

const HOME_SECRETS = `.aws .azure .cargo/credentials.toml .claude .claude.json .codex .config/gcloud .config/gh
  .config/git/credentials .docker .git-credentials .gnupg .kube .local/share/keyrings .netrc .npmrc .password-store
  .pypirc .ssh`;

/** Hidden even when a folder above them is granted. Granting one by its own name shows it. */
export function secretPaths(): string[] {
  const inHome = HOME_SECRETS.split(/\s+/).map((name) => join(homedir(), name));
  return [...inHome, "/etc/shadow", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private", "/run"];
}
