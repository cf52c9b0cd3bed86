// A definition between what leads to it and what it leads to.

import { address, shortName, svg } from "./elements.js";

/**
 * @typedef {{node: string, file: string, line: number}} Spot
 * @typedef {{from: number, to: number, verb: string, certainty: string}} Arrow
 */

const [WIDTH, BOX_WIDTH, BOX_HEIGHT, ROW_HEIGHT, TOP] = [1090, 300, 40, 48, 24];
const [NAME_LETTERS, PATH_LETTERS] = [35, 48];

/**
 * Keeps the end, which tells names and paths apart.
 * @param {string} text
 * @param {number} most
 */
function clipped(text, most) {
  const letters = [...text];
  return letters.length > most ? `…${letters.slice(1 - most).join("")}` : text;
}

/**
 * @param {string} workspace
 * @param {Spot} spot
 * @param {number} x
 * @param {number} y
 * @param {string} prefix
 */
function box(workspace, spot, x, y, prefix) {
  return svg(
    "a",
    { href: address({ view: "node", workspace, node: spot.node }) },
    svg("title", {}, spot.node),
    svg("rect", { x: x + 1, y, width: BOX_WIDTH - 2, height: BOX_HEIGHT, rx: 6 }),
    svg("text", { x: x + 11, y: y + 17 }, clipped(shortName(spot), NAME_LETTERS)),
    svg("text", { x: x + 11, y: y + 32, class: "faint" }, prefix, clipped(`${spot.file}:${spot.line}`, PATH_LETTERS - prefix.length)),
  );
}

/**
 * @param {number[]} start
 * @param {number[]} end
 * @param {string} certainty
 */
function arrow([x1, y1], [x2, y2], certainty) {
  const bend = (x1 + x2) / 2;
  return svg(
    "g",
    { class: certainty },
    svg("path", { class: certainty, d: `M${x1} ${y1}C${bend} ${y1} ${bend - 8} ${y2} ${x2 - 8} ${y2}` }),
    svg("polygon", { points: `${x2},${y2} ${x2 - 8},${y2 - 4} ${x2 - 8},${y2 + 4}` }),
  );
}

/**
 * @param {string} workspace
 * @param {{nodes: Spot[], arrows: Arrow[]}} neighbours
 */
export function picture(workspace, { nodes, arrows }) {
  const sides = [arrows.filter(({ to }) => to === 0), arrows.filter(({ from }) => from === 0)];
  const rows = Math.max(1, ...sides.map((side) => side.length));
  const [middle, centre] = [TOP + ((rows - 1) * ROW_HEIGHT) / 2, (WIDTH - BOX_WIDTH) / 2];
  const parts = sides.flatMap((side, isOutgoing) => {
    const [x, half] = [isOutgoing ? WIDTH - BOX_WIDTH : 0, BOX_HEIGHT / 2];
    const heading = svg("text", { x, y: 12, class: "faint" }, `${isOutgoing ? "Leads to" : "Reached from"}: ${side.length || "none"}`);
    const boxes = side.flatMap(({ from, to, verb, certainty }, row) => {
      const y = middle + (row - (side.length - 1) / 2) * ROW_HEIGHT;
      const line = isOutgoing
        ? arrow([centre + BOX_WIDTH, middle + half], [x, y + half], certainty)
        : arrow([BOX_WIDTH, y + half], [centre, middle + half], certainty);
      return [line, box(workspace, nodes[isOutgoing ? to : from], x, y, verb === "calls" ? "" : `${verb} · `)];
    });
    return [heading, ...boxes];
  });
  const subject = svg("g", { class: "subject" }, box(workspace, nodes[0], centre, middle, ""));
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${TOP + rows * ROW_HEIGHT}`, role: "group", "aria-label": "Callers and callees" }, ...parts, subject);
}
