// Picks the view that the address names, and keeps asking for news.

import { decodeQuery, get, Refusal, token } from "./api.js";
import { $, h, show } from "./dom.js";
import { refreshEvents } from "./events.js";
import { showFiles } from "./files.js";
import { showHealth } from "./health.js";
import { showRacks } from "./racks.js";
import { showShards } from "./shards.js";
import { showSlow } from "./slow.js";
import { addSamples, secondsWanted } from "./traffic.js";

const PAUSE_MILLIS = 2000;
const VIEWS = ["overview", "files", "events"];

let latest = null;
let signedOut = false;

function route() {
  const [name, query = ""] = location.hash.slice(1).split("?");
  const chosen = signedOut ? "signin" : VIEWS.includes(name) ? name : "overview";
  for (const view of [...VIEWS, "signin"]) $(`${view}-view`).hidden = view !== chosen || (!latest && !signedOut);
  for (const link of document.querySelectorAll(".top nav a")) {
    link.ariaCurrent = link.hash === `#${chosen}` ? "page" : null;
  }
  if (chosen === "files" && latest) showFiles(decodeQuery(query));
}

async function refresh() {
  const first = !latest;
  latest = await get("overview", { seconds: secondsWanted() });
  addSamples(latest.activity.samples);
  showHealth(latest);
  showSlow(latest.slow);
  showRacks(latest);
  showShards(latest.status.shards);
  show($("server"), `Served by ${latest.servedBy}`);
  if (first) route();
  await refreshEvents();
}

function signOut(reason) {
  signedOut = true;
  show($("refusal"), reason);
  route();
}

/** The token is good on every node, so any other can take over. */
function explainSilence(failure) {
  const others = (latest?.activity.nodes ?? []).filter((node) => node.dashboard && node.name !== latest.servedBy);
  show($("banner"),
    failure instanceof Refusal ? failure.message : `${latest?.servedBy ?? "This node"} does not answer.`,
    latest && " What you see is not current.",
    others.length > 0 && " Go on at:",
    others.slice(0, 5).map((node) => h("a", { href: `${node.dashboard}?token=${token}${location.hash}` }, node.name)));
}

async function poll() {
  let stale = false;
  try {
    if (!document.hidden || !latest) await refresh();
  } catch (failure) {
    stale = !failure.needsSignIn;
    if (stale) explainSilence(failure);
    else signOut(failure.message);
  }
  $("banner").hidden = !stale;
  document.body.classList.toggle("stale", stale);
  if (!signedOut) setTimeout(poll, PAUSE_MILLIS);
}

addEventListener("hashchange", route);
if (token) poll();
else signOut("");
