// The page's address after its #, which a browser never sends to a server.

export interface Link {
  room?: string;
  token?: string;
}

/** What a token says of itself. Only the server can check it, so it serves only to fit the page. */
export interface Claims {
  room?: string;
  mayMove: boolean;
  maxSpeed?: number;
}

const JWT = /eyJ[\w-]*\.[\w-]+\.[\w-]+/;
/** A server prints its link with this where a token must go. */
const PLACEHOLDER = "TOKEN";

/** A token without what tends to be copied along with it, such as quotes or `Bearer`. */
function tokenIn(text: string): string | undefined {
  return text === PLACEHOLDER ? undefined : (JWT.exec(text)?.[0] ?? text) || undefined;
}

function parse(fragment: string): Link {
  const fields = new URLSearchParams(fragment);
  return { room: fields.get("room") || undefined, token: tokenIn(fields.get("token") ?? "") };
}

export const readLink = (): Link => parse(location.hash.slice(1));

/** What was typed where `key` was asked for. A whole link is taken for all that it says. */
export function readPasted(key: keyof Link, text: string): Link {
  const fragment = /(?:^|[#?])((?:room|token)=\S*)/.exec(text)?.[1];
  if (fragment === undefined) return { [key]: key === "token" ? tokenIn(text) : text };
  const { room, token = readLink().token } = parse(fragment);
  return { room, token };
}

export function claimsOf({ token = "" }: Link): Claims {
  try {
    const binary = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (letter) => letter.charCodeAt(0));
    const { room, move, max_speed } = JSON.parse(new TextDecoder().decode(bytes));
    return {
      room: typeof room === "string" ? room : undefined,
      mayMove: move !== false,
      maxSpeed: typeof max_speed === "number" ? max_speed : undefined,
    };
  } catch {
    return { mayMove: true };
  }
}

/** Loads the page anew, with some of its link changed. */
export function goTo(change: Link): void {
  const fields = Object.entries({ ...readLink(), ...change }).filter(([, value]) => value);
  history.pushState(null, "", `#${new URLSearchParams(fields)}`);
  location.reload();
}
