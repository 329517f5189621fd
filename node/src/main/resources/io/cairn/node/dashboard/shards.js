// The metadata shards, once there is more than one.

import { $, h, show, table } from "./dom.js";
import { amount, percent } from "./format.js";

const COLUMNS = ["Shard", "State", "Leader", "Load.number", "Calls a second.number", "Inodes.number", "Members"];

export function showShards(shards) {
  $("shards").hidden = shards.length < 2;
  show($("shards"), h("header", h("h2", "Metadata shards")), table(COLUMNS, shards.map(row)));
}

function row({ id, leader, members, load, operations, inodes, moving, dormant }) {
  const state = dormant ? "dormant" : moving ? "moving names" : "active";
  return [id, state, leader || h("span.tag.warn", "none"), percent(load), amount(operations), amount(inodes), members.join(", ")];
}
