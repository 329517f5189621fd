// A line chart over time. Its legend gives the newest values, or those under the pointer.

import { h, show, svg } from "./dom.js";

const HEIGHT = 100;

/** A scale from zero that ends on a round number of some power of `base`, and reaches `least`. */
export const linearScale = (base, least) => (values) => {
  const most = Math.max(least, ...values);
  const unit = base ** Math.floor(Math.log(most) / Math.log(base));
  const top = unit * [1, 2, 4, 6, 10, 20, 40, 60, 100, 200, 400, 600, base].find((step) => step * unit >= most);
  return { ticks: [0, top / 2, top], share: (value) => value / top, filled: true };
};

/** A scale of whole powers of ten, for values that lie far apart. */
export function logScale(values) {
  const low = Math.floor(Math.log10(Math.min(100, ...values)));
  const high = Math.ceil(Math.log10(Math.max(10_000, ...values)));
  const ticks = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  return { ticks, share: (value) => (Math.log10(value) - low) / (high - low), filled: false };
}

export class Chart {
  #body = h("div");
  #series = [];
  #pointedAge = null;
  #seconds = 60;
  #format;
  #scaleFor;

  constructor(figure, format, scaleFor) {
    this.#format = format;
    this.#scaleFor = scaleFor;
    figure.append(this.#body);
    this.#body.addEventListener("pointermove", (event) => this.#point(event.clientX));
    this.#body.addEventListener("pointerleave", () => this.#point(Infinity));
  }

  /** Each series has a label, and a value or null for each second, the newest first. */
  draw(series) {
    this.#series = series;
    this.#seconds = 60 * Math.max(1, Math.ceil(series[0].values.length / 60));
    const scale = this.#scaleFor(series.flatMap(({ values }) => values.filter((value) => value !== null)));
    const y = (value) => (HEIGHT * (1 - scale.share(value))).toFixed(1);
    const age = this.#pointedAge;
    show(this.#body,
      h("ul.legend", series.map(({ label, values }) => {
        const value = values[age ?? 0] ?? null;
        return h(`li.${label}`, h("span.dot"), label, h("b", value === null ? "–" : this.#format(value)));
      })),
      h("div.plot",
        h("div.values", scale.ticks.map((tick) => h("span", this.#format(tick)))),
        svg("svg", { viewBox: `0 0 ${this.#seconds} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": true },
          svg("path.grid", { d: scale.ticks.map((tick) => `M0 ${y(tick)}H${this.#seconds}`).join("") }),
          series.map(({ label, values }) => this.#curve(label, values, y, scale.filled)),
          age !== null && svg("path.cursor", { d: `M${this.#seconds - age} 0V${HEIGHT}` })),
        h("div.times", h("span", `${this.#seconds / 60} min ago`), h("span", age ? `${age} s ago` : "now"))));
  }

  #curve(label, values, y, filled) {
    const line = values.map((value, age) => {
      if (value === null) return "";
      return `${age === 0 || values[age - 1] === null ? "M" : "L"}${this.#seconds - age} ${y(value)}`;
    }).join("");
    return svg(`g.${label}`,
      filled && line && svg("path.area", { d: `${line}V${HEIGHT}H${this.#seconds}Z` }),
      svg("path.line", { d: line }));
  }

  #point(x) {
    const box = this.#body.querySelector("svg").getBoundingClientRect();
    const inside = x >= box.left && x <= box.right;
    this.#pointedAge = inside ? Math.round((this.#seconds * (box.right - x)) / box.width) : null;
    this.draw(this.#series);
  }
}
