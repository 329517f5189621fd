// Talks to the node that served the page. The token is kept for this tab alone, and is sent only in a header.

import { escapeBytes } from "./format.js";

const TIMEOUT_MILLIS = 10_000;

const given = new URLSearchParams(location.search).get("token");
if (given) {
  sessionStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

export const token = sessionStorage.getItem("token") ?? "";

/** What the node has answered, as opposed to a failure to reach it. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message.charAt(0).toUpperCase() + message.slice(1).trim());
    this.needsSignIn = status === 401 || status === 403;
  }
}

/** Unlike URLSearchParams, these two take each character for a byte. */
export function encodeQuery(parameters) {
  const encode = (value) => String(value).replace(/[^\w./-]/g, (byte) => escapeBytes(byte, "%"));
  return Object.entries(parameters).map(([key, value]) => `${key}=${encode(value)}`).join("&");
}

export function decodeQuery(query) {
  const decode = (text) => text.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  return Object.fromEntries(query.split("&").map((pair) => pair.split("=").map(decode)));
}

export async function get(view, parameters) {
  const response = await fetch(`/api/${view}?${encodeQuery(parameters)}`, {
    headers: { Authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}
