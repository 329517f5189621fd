// Numbers, times and names, as people read them. The server sends large numbers as strings.

import { h } from "./dom.js";

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const MOMENT = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", ...CLOCK, second: "2-digit" });
const DATE = new Intl.DateTimeFormat("en", { year: "numeric", month: "short", day: "numeric", ...CLOCK });

const rounded = (value) => Number(value.toFixed(value < 10 ? 1 : 0));

export function size(bytes) {
  const power = bytes < 1 ? 0 : Math.floor(Math.log2(bytes) / 10);
  return `${rounded(bytes / 1024 ** power)} ${SIZE_UNITS[power]}`;
}

export function duration(micros) {
  if (micros < 1e3) return `${Math.round(micros)} µs`;
  if (micros < 1e6) return `${rounded(micros / 1e3)} ms`;
  return micros < 120e6 ? `${rounded(micros / 1e6)} s` : `${Math.round(micros / 60e6)} min`;
}

export const speed = (bytes) => `${size(bytes)}/s`;
export const amount = (value) => COMPACT.format(rounded(Number(value)));
export const percent = (share) => `${Math.floor(100 * share)}%`;
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const moment = (millis) => MOMENT.format(millis);
export const date = (millis) => DATE.format(millis);

// A path is bytes, and is kept as a string with one character for each.

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });
const CHARACTER = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\ufffd]/u;

export const escapeBytes = (bytes, prefix) =>
  [...bytes].map((byte) => prefix + byte.charCodeAt(0).toString(16).padStart(2, "0")).join("");

/** Shows a name's bytes as UTF-8, and those that are not, or that would mislead, as marked escapes. */
export function name(bytes) {
  const element = h("span.name", (bytes.match(CHARACTER) ?? []).map((sequence) => {
    const text = UTF8.decode(Uint8Array.from(sequence, (byte) => byte.charCodeAt(0)));
    return UNPRINTABLE.test(text) ? h("span.escape", escapeBytes(sequence, "\\x")) : text;
  }));
  element.normalize();
  return element;
}
