// Each rack's nodes, with their load, traffic and disks.

import { $, bar, h, show } from "./dom.js";
import { amount, count, percent, size, speed } from "./format.js";

const byName = new Intl.Collator("en", { numeric: true }).compare;

export function showRacks({ status, activity }) {
  const traffic = new Map(activity.nodes.map((node) => [node.name, node.latest.roles]));
  const nodes = status.nodes.toSorted((a, b) => byName(a.node.name, b.node.name));
  const racks = [...Map.groupBy(nodes, ({ node }) => node.rack)].sort(([a], [b]) => byName(a, b));
  show($("racks"), racks.map(([rack, members]) => h("div.card",
    h("header", h("h2", h("span.muted", "Rack "), rack || "unknown"), h("span.muted", count(members.length, "node"))),
    h("div.nodes", members.map((member) => nodeCard(member, status, traffic.get(member.node.name)))))));
}

/** What Cairn has stored, and more faintly what else takes space there. */
export function fullness({ usedBytes, freeBytes, capacityBytes }) {
  const taken = 1 - freeBytes / capacityBytes;
  const stored = Math.min(taken, usedBytes / capacityBytes);
  return bar([toneOf(taken), stored], [`${toneOf(taken)}.faint`, taken - stored]);
}

export const toneOf = (share) => (share >= 0.95 ? "bad" : share >= 0.85 ? "warn" : "accent");

function nodeCard({ node, load, usage, disks }, status, traffic) {
  const leads = status.shards.filter((shard) => shard.leader === node.name).map((shard) => `shard ${shard.id}`);
  if (status.manager === node.name) leads.unshift("manager");
  return h(`article.node.${node.up ? "up" : "down"}`,
    h("header",
      h(`span.dot.${node.up ? "good" : "bad"}`),
      h("h3", node.name),
      !node.up && h("span.tag.bad", node.out ? "out" : "down"),
      node.up && node.stopping && h("span.tag.warn", "stopping"),
      node.draining && h("span.tag.warn", "draining"),
      usage?.overloaded && h("span.tag.warn", "overloaded"),
      node.spared && h("span.tag", { title: "Its backups head its chains and answer its reads" }, "spared"),
      h("span.muted", addressOf(node))),
    h("div.gauges",
      gauge("load", "The weighted sum of CPU, network and disk space in use", bar([toneOf(load), load]), node.up && (status.manager || disks.length > 0) ? percent(load) : "–"),
      usage && gauge("CPU", `Of ${Number(usage.cores.toFixed(2))} cores, other programs included`, bar([toneOf(usage.cpu), usage.cpu]), percent(usage.cpu)),
      Number(usage?.link) > 0 && gauge("network", "In its busier direction", bar([toneOf(usage.network), usage.network]), percent(usage.network)),
      disks.map((disk) => diskGauge(disk, node.up))),
    h("p", traffic ? describe(traffic) : node.out ? "Other nodes take its place" : "Does not answer"),
    leads.length > 0 && h("p.leads", "Leads", leads.map((role) => h("span.tag.accent", role))));
}

const addressOf = ({ host, port }) => (host.includes(":") ? `[${host}]:${port}` : `${host}:${port}`);

function gauge(label, title, graphic, value) {
  return [h("span", { title }, label), graphic, h("span.number", value)];
}

function diskGauge(disk, nodeIsUp) {
  const label = disk.path.split("/").at(-1);
  if (!disk.up) return gauge(label, disk.path, bar(), nodeIsUp ? h("span.tag.bad", "out of service") : "away");
  return gauge(label, disk.path, fullness(disk), `${size(disk.usedBytes)}, ${size(disk.freeBytes)} free`);
}

function describe(roles) {
  const sum = (field, ...wanted) => roles
    .filter(({ role }) => wanted.length === 0 || wanted.includes(role))
    .reduce((total, traffic) => total + Number(traffic[field]), 0);
  if (sum("requests") === 0) return "Idle";
  const written = sum("bytes", "HEAD", "MIDDLE", "TAIL");
  return `${amount(sum("requests"))} requests/s · reads ${speed(sum("bytes", "REPLICA"))} · writes ${speed(written)}`;
}
