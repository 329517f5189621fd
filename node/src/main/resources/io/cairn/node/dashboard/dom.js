// Builds the page from nodes. Strings only ever become text, so no name can pass for markup.

export const $ = (id) => document.getElementById(id);

/** An element, such as h("a.tag.good", { href }, "text"). Children may be lists, and false ones are left out. */
export function h(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const element = create(tag);
  if (classes.length > 0) element.classList.add(...classes);
  if (rest[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(rest.shift())) element.setAttribute(name, value);
  }
  element.append(...nodesOf(rest));
  return element;
}

function nodesOf(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

/** Gives an element these children. What has not changed stays in place, and so keeps its selection and focus. */
export function show(parent, ...children) {
  const wanted = nodesOf(children);
  wanted.forEach((node, index) => {
    const present = parent.childNodes[index];
    if (!present) {
      parent.append(node);
    } else if (!present.cloneNode().isEqualNode(node.cloneNode())) {
      present.replaceWith(node);
    } else if (present instanceof Element) {
      show(present, [...node.childNodes]);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

/** A bar of parts, each a pair of its classes and its share of the whole. */
export function bar(...parts) {
  return h("div.bar", parts.map(([classes, share]) => {
    const part = h(`span.${classes}`);
    part.style.width = `${(100 * Math.max(0, share || 0)).toFixed(1)}%`;
    return part;
  }));
}

/** A table. Each column is its heading and, after a dot, the classes of its cells. */
export function table(columns, rows) {
  const parts = columns.map((column) => column.split("."));
  const cell = (tag, content, index) => h([tag, ...parts[index].slice(1)].join("."), content);
  return h("div.scroll", h("table",
    h("thead", h("tr", parts.map(([heading], index) => cell("th", heading, index)))),
    h("tbody", rows.map((row) => h("tr", row.map((content, index) => cell("td", content, index)))))));
}
