// The last five minutes of traffic, as three charts.

import { Chart, linearScale, logScale } from "./chart.js";
import { $ } from "./dom.js";
import { amount, duration, speed } from "./format.js";

const SECONDS = 300;

/** Each point covers this many seconds, which keeps the lines readable. */
const WINDOW = 4;

const FIRST_BUCKET_MICROS = 2;
const READ = { label: "read", role: "REPLICA" };
const WRITE = { label: "write", role: "HEAD" };
const METADATA = { label: "metadata", role: "SHARD" };

const throughput = new Chart($("throughput"), speed, linearScale(1024, 2 ** 20));
const requests = new Chart($("requests"), amount, linearScale(1000, 10));
const latency = new Chart($("latency"), duration, logScale);

/** One for each second, the newest first. */
let samples = [];
let sampledAt = -Infinity;

export function secondsWanted() {
  return Math.min(SECONDS, Math.floor((Date.now() - sampledAt) / 1000)) >>> 0;
}

export function addSamples(newer) {
  // What is left of a second is carried over, so that none is missed in the long run.
  const caughtUp = sampledAt + 1000 * newer.length;
  sampledAt = Math.abs(Date.now() - caughtUp) < 5000 ? caughtUp : Date.now();
  samples = [...newer, ...samples].slice(0, SECONDS);
  draw();
}

function draw() {
  const share = Number($("percentile").value);
  throughput.draw([READ, WRITE].map((kind) => series(kind, rateOf("bytes"))));
  requests.draw([READ, WRITE, METADATA].map((kind) => series(kind, rateOf("requests"))));
  latency.draw([READ, WRITE, METADATA].map((kind) => series(kind, (window) => percentile(window, share))));
}

function series({ label, role }, measure) {
  const own = samples.map((sample) => sample.roles.find((traffic) => traffic.role === role));
  return { label, values: own.map((_, age) => measure(own.slice(age, age + WINDOW))) };
}

const total = (window, value) => window.reduce((sum, traffic) => sum + (traffic ? Number(value(traffic)) : 0), 0);
const rateOf = (field) => (window) => total(window, (traffic) => traffic[field]) / window.length;

/** Null if there were no requests. Each bucket ends twice as high as the one before. */
function percentile(window, share) {
  let rank = share * total(window, (traffic) => traffic.requests);
  const buckets = window.find(Boolean)?.latencies.length ?? 0;
  for (let bucket = 0; bucket < buckets; bucket++) {
    const inside = total(window, (traffic) => traffic.latencies[bucket]);
    if (inside > 0 && rank <= inside) return FIRST_BUCKET_MICROS * 2 ** (bucket - 1 + rank / inside);
    rank -= inside;
  }
  return null;
}

$("percentile").addEventListener("change", draw);
