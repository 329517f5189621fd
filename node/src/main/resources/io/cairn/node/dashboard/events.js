// The event log: its latest few on the overview, and a longer list that can be filtered.

import { get } from "./api.js";
import { $, h, show } from "./dom.js";
import { moment } from "./format.js";

const KEPT = 500;
const ON_OVERVIEW = 6;

/** An event can reach the log after a later one, so each request reaches back a little. */
const OVERLAP_MICROS = 60e6;

const TONES = { INFO: "", WARNING: "warn", ERROR: "bad" };

/** The newest first. */
let events = [];

export async function refreshEvents() {
  const since = events.length === 0 ? 0 : Math.min(events[0].timeMicros, 1000 * Date.now()) - OVERLAP_MICROS;
  const news = await get("events", { since });
  const byId = new Map([...events, ...news.events].map((event) => [event.id, event]));
  events = [...byId.values()].sort((a, b) => b.timeMicros - a.timeMicros).slice(0, KEPT);
  show($("latest"), list(events.slice(0, ON_OVERVIEW)));
  showLog();
}

function showLog() {
  const search = $("search").value.toLowerCase();
  show($("log"), list(events.filter(({ severity, topic, message, node }) =>
    $("severity").value.includes(severity) && `${topic} ${message} ${node}`.toLowerCase().includes(search))));
}

function list(chosen) {
  if (chosen.length === 0) return h("li.empty", "No events");
  return chosen.map(({ timeMicros, severity, topic, message, node }) => h("li.event",
    h("time", moment(timeMicros / 1000)),
    h(`span.tag.${TONES[severity]}`, { title: severity.toLowerCase() }, topic),
    h("p", message),
    h("span.muted", { title: "The node that logged it" }, node)));
}

$("search").addEventListener("input", showLog);
$("severity").addEventListener("change", showLog);
