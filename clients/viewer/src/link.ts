// The page's address after its #, which a browser never sends to a server.

export interface Link {
  room?: string;
  token?: string;
}

export function readLink(): Link {
  const fields = new URLSearchParams(location.hash.slice(1));
  return { room: fields.get("room") || undefined, token: fields.get("token") || undefined };
}

/** Loads the page anew, with some of its link changed. */
export function goTo(change: Link): void {
  const fields = Object.entries({ ...readLink(), ...change }).filter(([, value]) => value);
  history.pushState(null, "", `#${new URLSearchParams(fields)}`);
  location.reload();
}
