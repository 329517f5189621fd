// The file browser: a page of a directory's entries, or of a file's objects and the nodes that hold them.

import { encodeQuery, get, Refusal } from "./api.js";
import { $, h, show, svg, table } from "./dom.js";
import { count, date, name, size } from "./format.js";

const ICONS = {
  DIRECTORY: "M1.5 3h4.5l1.5 2h7v8h-13z",
  SYMLINK: "M3 13v-3a4 4 0 0 1 4-4h6m-3-3 3 3-3 3",
  FILE: "M3.5 1.5h6l3.5 3.5v9.5h-9.5zm6 0v3.5h3.5",
};

const link = (place, ...content) => h("a", { href: `#files?${encodeQuery(place)}` }, content);

let turn = 0;

/** A file is named with `from`, the index of the first object to show. */
export async function showFiles({ path = "", after = "", from }) {
  const ownTurn = ++turn;
  const frame = (content) => show($("files-view"), h("section.card", h("header", crumbs(path)), content));
  frame(h("p.empty", "Loading…"));
  const content = await (from === undefined ? directory(path, after) : file(path, from)).catch((failure) =>
    h("p.empty", failure instanceof Refusal ? failure.message : "The file system does not answer just now."));
  if (ownTurn === turn) frame(content);
}

function crumbs(path) {
  const names = path.split("/").filter(Boolean);
  const crumb = (content, depth) =>
    depth === names.length ? content : link({ path: ["", ...names.slice(0, depth)].join("/") }, content);
  return h("h2.crumbs",
    crumb("All files", 0),
    names.map((each, index) => [h("span.muted", "/"), crumb(name(each), index + 1)]));
}

async function directory(path, after) {
  const { entries, more } = await get("files", { path, after });
  if (entries.length === 0) return h("p.empty", after ? "There are no more entries" : "This directory is empty");
  return [
    table(["Name.rest", "Size.number", "Mode.wide", "Owner.wide", "Modified.number.wide"],
      entries.map((entry) => entryRow(path, atob(entry.name), entry.attributes))),
    footer(count(entries.length, "name"), after && { path }, more && { path, after: atob(entries.at(-1).name) }),
  ];
}

function entryRow(parent, bytes, { type, size: length, mode, uid, gid, mtime, target }) {
  const path = `${parent}/${bytes}`;
  const place = { DIRECTORY: { path }, FILE: { path, from: 0 } }[type];
  return [
    h("span.entry",
      svg(`svg.${type}`, { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[type] ?? ICONS.FILE })),
      place ? link(place, name(bytes)) : name(bytes),
      target && h("span.muted", "→ ", name(atob(target)))),
    type === "FILE" ? size(length) : "",
    h("code.muted", mode.toString(8).padStart(4, "0")),
    h("span.muted", `${uid}:${gid}`),
    h("span.muted", date(mtime / 1e6)),
  ];
}

async function file(path, from) {
  const { shard, objects, more } = await get("locate", { path, from });
  if (objects.length === 0) return h("p.empty", "This file has no stored data");
  return [
    table(["Object", "Offset.number.wide", "Size.number", "Nodes that hold it.rest"], objects.map(objectRow)),
    footer(`Its metadata is in shard ${shard}`,
      from > 0 && { path, from: 0 }, more && { path, from: objects.at(-1).index + 1 }),
  ];
}

function objectRow({ index, offset, length, nodes, shared, erasure }) {
  return [index, size(offset), size(length), h("span.chain",
    nodes.map((node, position) => [position > 0 && !erasure && h("span.muted", "→"), h("span.tag.accent", node)]),
    nodes.length === 0 && h("span.tag.bad", "no copy serves"),
    erasure && h("span.tag.metadata", `coded ${erasure}`),
    shared && !erasure && h("span.tag", "shared"))];
}

function footer(note, first, next) {
  return h("footer",
    h("span.muted", note),
    h("span.pages", first && link(first, "First page"), next && link(next, "Next page")));
}
