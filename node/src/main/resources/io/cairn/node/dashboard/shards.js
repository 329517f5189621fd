// The metadata shards, once there is more than one.

import { $, bar, h, show, table } from "./dom.js";
import { amount, percent } from "./format.js";
import { toneOf } from "./racks.js";

const COLUMNS = ["Shard", "State", "Leader", "Load on one core", "Calls a second.number", "Inodes, roughly.number", "Members"];

export function showShards(shards) {
  $("shards").hidden = shards.length < 2;
  show($("shards"), h("header", h("h2", "Metadata shards")), table(COLUMNS, shards.map(row)));
}

function row({ id, leader, members, load, operations, inodes, moving, dormant }) {
  const state = dormant ? "dormant" : moving ? "moving names" : "active";
  const share = h("div.share", bar([toneOf(load), load]), h("span.number", percent(load)));
  // Inodes are counted from a sample, which misses all of a small shard's.
  const held = Number(inodes) > 0 || dormant ? amount(inodes) : "few";
  return [id, state, leader || h("span.tag.warn", "none"), share, amount(operations), held, members.join(", ")];
}
