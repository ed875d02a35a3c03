// What both pages share. Text reaches the page only as text nodes, never as markup.

/** @returns {any} Whichever kind of element the markup has there. */
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
/** The case that is shown. `cases.js` sets it, and then runs the page's own scripts. */
let data = report;
/** Aborted when another case is chosen. Whatever outlives the page's elements stops on its signal. */
let leaving = new AbortController();
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

const TEAM_COLORS = ["#5cb3ff", "#ff9457", "#b4dd5c", "#ec86d6", "#56dcd0", "#b3a0ff", "#e8d26a"];
const NO_TEAM_COLOR = "#9aa6b8";

function teamColor(team) {
  const index = data.teams.indexOf(team);
  return index < 0 ? NO_TEAM_COLOR : TEAM_COLORS[index % TEAM_COLORS.length];
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) {
    if (child !== null) node.append(child);
  }
  return node;
}

/** An HTML element. An attribute whose value is a function is a listener. */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

/** Calls `redraw` whenever `node` changes size. */
function onResize(node, redraw) {
  const observer = new ResizeObserver(redraw);
  observer.observe(node);
  leaving.signal.addEventListener("abort", () => observer.disconnect());
}

/** Text that may wrap after each dot or underscore, so that a long name is not broken in mid-word. */
const breakable = (text) => html("span", {}, text.split(/(?<=[._])(?=\D)/).map((part) => [part, html("wbr")]));

const dot = (color) => html("span", { class: "dot", style: `background:${color}` });
const dim = (text) => html("span", { class: "dim" }, text);
const titleOf = (path, caseName) => `${path.split(/[\\/]/).at(-1)}${caseName === null ? "" : `: ${caseName}`}`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Two decimals at most, or three digits of a number below 1. */
const number = (value) => String(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(2)));

/** About `count` round numbers from `low` to `high`. */
function ticks(low, high, count) {
  if (!(high > low)) return [low];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}
