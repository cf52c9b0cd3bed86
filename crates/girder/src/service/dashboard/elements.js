// Builds the page's elements. Whatever comes from a repository goes in as a text node, and never as markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) {
    if (child || child === 0) element.append(typeof child === "number" ? child.toLocaleString("en") : child);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Columns of numbers are aligned to the right.
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  /** @param {number} column */
  const kind = (column) => ({ class: typeof rows[0]?.[column] === "number" ? "number" : "" });
  const head = html("tr", {}, ...headings.map((heading, column) => html("th", kind(column), heading)));
  const body = rows.map((row) => html("tr", {}, ...row.map((cell, column) => html("td", kind(column), cell))));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}

/** @param {Record<string, string>} place */
export function address(place) {
  return `#${new URLSearchParams(place)}`;
}

/** @param {{node: string, file: string}} place */
export function shortName({ node, file }) {
  return node === file ? file.slice(file.lastIndexOf("/") + 1) : node.slice(file.length + 2);
}
