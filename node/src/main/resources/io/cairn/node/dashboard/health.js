// The cluster's health in one sentence, and its main figures.

import { $, bar, h, show } from "./dom.js";
import { duration, percent, size } from "./format.js";
import { fullness } from "./racks.js";

const TONES = { OK: "good", DEGRADED: "warn", UNAVAILABLE: "bad" };

export function showHealth({ status, slow }) {
  document.title = status.health === "OK" ? "Cairn" : `Cairn: ${status.health.toLowerCase()}`;
  show($("health"), h(`div.health.${TONES[status.health]}`,
    h("span.dot"),
    h("div",
      h("h1", sentence(status)),
      status.problems.length > 0 && h("ul", status.problems.map((problem) => h("li", problem))))));
  show($("figures"), space(status), nodes(status), redundancy(status), waits(slow));
}

function sentence(status) {
  const down = status.nodes.filter(({ node }) => !node.up).map(({ node }) => node.name);
  const absent = down.length === 1 ? `${down[0]} is down` : `${down.length} nodes are down`;
  if (status.health === "OK") {
    const all = status.nodes.length === 1 ? "The node is" : `All ${status.nodes.length} nodes are`;
    return `${all} up, and all data has its full redundancy.`;
  }
  if (status.health === "UNAVAILABLE") {
    const trouble = status.manager ? "some files cannot be read or written" : "the manager cannot be reached";
    return down.length > 0 ? `${absent}, and ${trouble}.` : `Just now, ${trouble}.`;
  }
  if (down.length > 0) return `${absent}, but the cluster takes reads and writes.`;
  return `The cluster takes reads and writes, but ${status.degradedGroups > 0 ? "some data lacks copies" : "needs attention"}.`;
}

function figure(title, value, gauge, note) {
  return h("div.card.figure", h("h2", title), h("strong", value), gauge, h("p", note));
}

const unknown = (title) => figure(title, "–", bar(), "Only the manager knows");

function space(status) {
  if (!status.manager) return unknown("Stored");
  return figure("Stored", size(status.usedBytes), fullness(status),
    `${size(status.freeBytes)} free of ${size(status.capacityBytes)}`);
}

function nodes(status) {
  const all = status.nodes.length;
  const up = status.nodes.filter(({ node }) => node.up).length;
  return figure("Nodes up", `${up} of ${all}`, bar(["good", up / all], ["bad", 1 - up / all]),
    status.manager ? `${status.manager} leads the manager` : "The manager has no leader");
}

function redundancy({ manager, groups, degradedGroups, repairingGroups, movingGroups, lostGroups }) {
  if (!manager || groups === 0) return unknown("Fully redundant");
  const whole = 1 - degradedGroups / groups;
  const copying = Math.min(repairingGroups, degradedGroups) / groups;
  const lost = lostGroups.length / groups;
  const note = degradedGroups > 0
    ? `${degradedGroups} of ${groups} groups lack copies; ${repairingGroups} in repair`
    : movingGroups > 0 ? `${movingGroups} of ${groups} groups are moving to other disks` : "No repairs are needed";
  return figure("Fully redundant", percent(whole),
    bar(["good", whole], ["warn", copying], ["warn.faint", 1 - whole - copying - lost], ["bad", lost]), note);
}

function waits(slow) {
  const none = slow.length === 0;
  return figure("Slow operations", none ? "None" : slow.length, bar([none ? "good" : "warn", 1]),
    none ? "Nothing has waited over a second" : `The longest has waited ${duration(slow[0].step.nanos / 1000)}`);
}
