// What the run covered: the heat map, the trend over runs, and the skips.

const HEAT_STEPS = 4;
const laneSkips = report.skips.filter((skip) => skip.lane !== report.rule_lane);
const cellKey = (family, target) => `${family} ${target}`;
const byCell = (items) => groupBy(items, (item) => cellKey(familyOf(item), targetOf(item)));

function heatCell(family, target, count, skipped, most) {
  const step = Math.ceil((HEAT_STEPS * Math.log1p(count)) / Math.log1p(most));
  const label = `${family} in ${target}: ${counted(count, "finding")}, ${number(skipped)} skipped`;
  const onclick = () => showOnly({ family, target });
  return element("td", { class: `cell heat-${step}${skipped ? " hatched" : ""}`, title: label },
    count ? element("button", { type: "button", "aria-label": label, onclick }, number(count)) : "·");
}

function showHeatMap() {
  const chosen = report.run.options.lanes?.split(",").map(withoutIndex) ?? [];
  const targets = [...new Set([...chosen, ...present.map(targetOf)])];
  const [findings, skips] = [present, laneSkips].map(byCell);
  const most = Math.max(1, ...[...findings.values()].map((group) => group.length));
  const totals = groupBy(present, familyOf);
  const total = (family) => totals.get(family)?.length ?? 0;
  const ops = groupBy(report.ops, familyOf);
  const names = [...new Set([...ops.keys(), ...totals.keys()])]
    .sort((a, b) => total(b) - total(a) || compareText(a, b));

  const rows = names.map((family) => [
    family,
    element("td", { class: "faint" }, number(ops.get(family)?.length ?? 0)),
    element("td", { class: "faint" }, number(sum(ops.get(family) ?? [], (row) => row.valid))),
    targets.map((target) => {
      const key = cellKey(family, target);
      const skipped = sum(skips.get(key) ?? [], (skip) => skip.count);
      return heatCell(family, target, findings.get(key)?.length ?? 0, skipped, most);
    }),
  ]);
  setChildren("heat-map", table(["Family", "Operators", "Valid cases", ...targets], rows));
}

function barChart(title, valueOf) {
  const [width, top, floor] = [440, 18, 120];
  const runs = report.runs;
  const most = Math.max(1, ...runs.map(valueOf));
  const slot = Math.min(64, width / runs.length);
  const left = (width - slot * runs.length) / 2;
  // Labels are counted back from the latest run, and thinned until they fit.
  const stride = Math.ceil(48 / slot);
  const bars = runs.map((run, i) => {
    const height = ((floor - top) * valueOf(run)) / most;
    const middle = left + slot * (i + 0.5);
    const label = (y, text) => shape("text", { x: Math.min(Math.max(middle, 22), width - 22), y }, text);
    return [
      shape("rect", {
        x: middle - slot * 0.35, y: floor - height, width: slot * 0.7, height, rx: 2,
        class: run.id === report.run.id ? "current" : "",
      }, shape("title", {}, `Run ${run.id}, PyTorch ${run.torch_version}: ${number(valueOf(run))}`)),
      (runs.length - 1 - i) % stride === 0 &&
        [label(floor - height - 5, number(valueOf(run))), label(floor + 15, `run ${run.id}`)],
    ];
  });
  return element("figure", { class: "card" }, element("figcaption", {}, title),
    shape("svg", { viewBox: `0 0 ${width} 140`, role: "img", "aria-label": `${title} by run` },
      shape("line", { x1: 0, x2: width, y1: floor, y2: floor }), bars));
}

const readableTime = (iso) => iso.replace("T", " ").replace(/:\d\dZ$/, " UTC");

function showTrend() {
  setChildren("charts", report.runs.length > 1
    ? [barChart("Findings", (run) => run.findings), barChart("Valid cases", (run) => run.valid)]
    : note("The database holds no earlier run to draw a trend from."));
  const rows = [...report.runs].reverse().map((run) => [
    String(run.id),
    [readableTime(run.started), run.torch_version, run.state,
      ...[run.operators, run.cases, run.valid, run.findings].map(number)]
      .map((text) => element("td", {}, text)),
  ]);
  setChildren("runs", table(
    ["Run", "Started", "PyTorch", "State", "Operators", "Cases", "Valid", "Findings"], rows));
}

// `items` have an operator, a count and maybe an example.
function skipRow(reason, where, items) {
  const cases = sum(items, (item) => item.count);
  const line = (item) => element("li", {}, code(item.op), " ",
    faint(counted(item.count, "case"), item.example && `: ${item.example}`));
  return expandable({ class: "row skip" }, [
    element("div", {}, reason),
    faint(where),
    faint(`${counted(cases, "case")}, ${counted(items.length, "operator")}`),
  ], () => element("ul", {}, items.map(line)));
}

function showSkips() {
  const groups = [...groupBy(report.skips, (skip) => `${targetOf(skip)} ${skip.reason}`).values()]
    .sort((a, b) => sum(b, (skip) => skip.count) - sum(a, (skip) => skip.count));
  const where = (skip) => (skip.lane === report.rule_lane ? "rule note" : targetOf(skip));
  const rows = groups.map((skips) => skipRow(skips[0].reason, where(skips[0]), skips));
  const refused = report.ops.filter((row) => row.cases > 0 && row.valid === 0)
    .map((row) => ({ op: row.op, count: row.cases, example: row.refusal }));
  if (refused.length > 0) rows.push(skipRow("no case of the operator was valid", "eager", refused));
  setChildren("skip-list", rows.length > 0 ? rows : note("Nothing was skipped."));
}
