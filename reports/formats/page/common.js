// What the other scripts share. They are joined into one, in the order that html.c lists them.
// Text from the run only ever reaches the page as a text node or an attribute's value.
"use strict";

const report = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);
const numbers = new Intl.NumberFormat("en");
const number = (n) => numbers.format(n);
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
// Findings name the type of a device, so "cuda:0" and "cuda:1" count as one.
const withoutIndex = (name) => name.replace(/:\d+$/, "");
const targetOf = (item) => `${item.lane}@${withoutIndex(item.device)}`;
const impactOf = (finding) => finding.impact ?? "untriaged";
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const compareText = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

// Attributes named on* are listeners. Children may be nested in arrays; false and null are dropped.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null) node.append(child);
  }
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function setChildren(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

const faint = (...children) => element("span", { class: "faint" }, children);
const code = (text) => element("code", {}, text);
// On a narrow screen, the name wraps between its words.
const operatorName = (op) =>
  code(op.split(/(?=[._])/).map((part, i) => [i > 0 && element("wbr"), part]));
const note = (text) => element("p", { class: "faint" }, text);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function table(headings, rows) {
  const head = headings.map((heading) => element("th", { scope: "col" }, heading));
  return element("table", {},
    element("thead", {}, element("tr", {}, head)),
    element("tbody", {}, rows.map(([name, ...cells]) =>
      element("tr", {}, element("th", { scope: "row" }, name), cells))));
}

// A row whose body is built when it is first opened, which keeps long lists cheap.
function expandable(attributes, summary, makeBody) {
  const row = element("details", attributes, element("summary", {}, summary));
  row.addEventListener("toggle", () => row.append(element("div", { class: "body" }, makeBody())),
    { once: true });
  return row;
}

const NO_FAMILY = "no rule";
const families = new Map(report.ops.map((row) => [row.op, row.family]));
const familyOf = (item) => families.get(item.op) ?? NO_FAMILY;
const present = report.findings.filter((finding) => !finding.absent);
