import { BlockList, isIP } from "node:net";

/** From the IANA registries of special-purpose addresses, with multicast and the reserved block. */
const NOT_PUBLIC = [
  ...["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24"],
  ...["192.0.2.0/24", "192.88.99.0/24", "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24"],
  ...["224.0.0.0/3", "2001::/23", "2001:db8::/32", "2002::/16", "3fff::/20"],
];

let lists: { notPublic: BlockList; globalUnicast: BlockList } | undefined;

export function isPublicAddress(address: string): boolean {
  lists ??= { notPublic: subnets(NOT_PUBLIC), globalUnicast: subnets(["2000::/3"]) };
  if (isIP(address) === 4) return !lists.notPublic.check(address, "ipv4");
  if (isIP(address) !== 6 || address.includes("%")) return false;
  // On a network without IPv4, the resolver wraps IPv4 addresses in this prefix.
  const [, high, low] = /^\[64:ff9b::(\w+):(\w+)\]$/.exec(new URL(`http://[${address}]`).hostname) ?? [];
  if (high && low) return isPublicAddress(Buffer.from(high.padStart(4, "0") + low.padStart(4, "0"), "hex").join("."));
  return lists.globalUnicast.check(address, "ipv6") && !lists.notPublic.check(address, "ipv6");
}

/** Whether an address lies in a block such as `10.0.0.0/8`. */
export function isInSubnet(address: string, subnet: string): boolean {
  const [base = "", bits] = subnet.split("/");
  const isSubnet = isIP(base) !== 0 && /^\d+$/.test(bits ?? "") && Number(bits) <= (isIP(base) === 4 ? 32 : 128);
  return isSubnet && isIP(address) !== 0 && subnets([subnet]).check(address, familyOf(address));
}

/** A URL's host as a socket takes it: an IPv6 address without its brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : 80);
}

function subnets(blocks: string[]): BlockList {
  const list = new BlockList();
  for (const [base = "", bits] of blocks.map((block) => block.split("/"))) {
    list.addSubnet(base, Number(bits), familyOf(base));
  }
  return list;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIP(address) === 4 ? "ipv4" : "ipv6";
}
