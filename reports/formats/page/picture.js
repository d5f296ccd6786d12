// Pictures of a finding: how data flows through its program, and which elements differ.

const NODE = { height: 26, gap: 22, letter: 7.3, padding: 18, spacing: 12 };

// A node is {label, role, from}, and comes after those that it reads.
function placeNodes(nodes) {
  const placed = [];
  const rowEnds = [];
  for (const node of nodes) {
    const row = Math.max(-1, ...node.from.map((index) => placed[index].row)) + 1;
    const width = node.label.length * NODE.letter + NODE.padding;
    const x = rowEnds[row] ?? 0;
    rowEnds[row] = x + width + NODE.spacing;
    placed.push({ ...node, row, width, x, y: row * (NODE.height + NODE.gap) + 1 });
  }
  const width = Math.max(...rowEnds);
  for (const node of placed) node.x += (width - rowEnds[node.row]) / 2 + 1;
  return { placed, width: width + 3 * NODE.gap, height: rowEnds.length * (NODE.height + NODE.gap) - NODE.gap + 2 };
}

// An edge that passes a row bends out to the right of it.
function edge(from, to, right) {
  const [x1, y1, x2, y2] = [from.x + from.width / 2, from.y + NODE.height, to.x + to.width / 2, to.y];
  const [bend1, bend2] = to.row - from.row > 1 ? [right, right] : [x1, x2];
  const middle = (y1 + y2) / 2;
  return shape("path", { d: `M${x1},${y1} C${bend1},${middle} ${bend2},${middle} ${x2},${y2}` });
}

function flowPicture(nodes) {
  if (!nodes) return null;
  const { placed, width, height } = placeNodes(nodes);
  const picture = shape("svg", { class: "flow", width, height, role: "img", "aria-label": "Data flow" },
    placed.map((node) => node.from.map((index) => edge(placed[index], node, width + NODE.gap))),
    placed.map((node) => shape("g", { class: node.role },
      shape("rect", { x: node.x, y: node.y, width: node.width, height: NODE.height, rx: 6 }),
      shape("text", { x: node.x + node.width / 2, y: node.y + NODE.height / 2 + 4 }, node.label))));
  return element("div", {}, element("h3", {}, "Data flow ", faint("a dashed call writes")),
    element("div", { class: "scroll" }, picture));
}

const MOST_COLUMNS = 8;

// A cell is [position, right value, wrong value, whether they differ].
function elementsPicture(picture) {
  if (!picture) return null;
  const shorten = (text) => (Number.isFinite(Number(text)) && text.includes(".")
    ? String(Number(Number(text).toPrecision(5))) : text);
  const grid = (name, title, side) => {
    const cells = element("div", { class: "elements" }, picture.cells.map((cell) =>
      element(cell[3] ? "mark" : "span", { title: `${cell[side]} at ${cell[0]}` }, shorten(cell[side]))));
    cells.style.gridTemplateColumns = `repeat(${Math.min(picture.columns, MOST_COLUMNS)}, auto)`;
    return element("div", { class: name }, element("h3", {}, title), element("div", { class: "scroll" }, cells));
  };
  const part = picture.cells.length < picture.elements &&
    note(`${picture.cells.length} of ${counted(picture.elements, "element")}, from ${picture.cells[0][0]} on.`);
  return element("div", { class: "pair" },
    grid("right", "The right elements", 1), grid("wrong", "What a user gets", 2), part);
}
