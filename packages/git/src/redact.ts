/** Hides the user name and password of every URL in a text. */
export function redact(text: string): string {
  // Up to the last `@` before the path, as a password may hold one unescaped.
  return text.replace(/:\/\/[^\s/]*@/g, "://***@");
}

/** A remote's URL without credentials. An ssh user name is an address, not a secret, and stays. */
export function withoutCredentials(url: string): string {
  return url.replace(/([a-z][a-z0-9+.-]*):\/\/([^/]*)@/i, (_match, scheme: string, userinfo: string) =>
    /ssh/i.test(scheme) ? `${scheme}://${userinfo.split(":")[0]}@` : `${scheme}://`,
  );
}
