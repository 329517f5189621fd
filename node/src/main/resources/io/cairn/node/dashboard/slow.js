// The operations that have waited for over a second, and what for.

import { $, h, show } from "./dom.js";
import { duration, name } from "./format.js";

const SHOWN = 10;

export function showSlow(operations) {
  show($("slow"), operations.length > 0 && h("div.card",
    h("header",
      h("h2", "Slow operations"),
      operations.length > SHOWN && h("span.muted", `The longest ${SHOWN}`)),
    h("ol.waits", operations.slice(0, SHOWN).map(row))));
}

function row({ step, path, subject, client, waitsFor, holder, id }) {
  return h("li.wait",
    h("span.tag.warn", duration(step.nanos / 1000)),
    h("div",
      h("p",
        h("b", step.operation || "Every request", " ", path ? name(atob(path)) : subject),
        ` waits for ${waitsFor}`,
        holder && [", held by ", h("b", holder)]),
      h("p.muted", client && `From ${client} · `, `At ${step.node}`, id && [" · Request ", h("code", id)])));
}
