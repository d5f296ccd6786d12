// The lines of PyTorch that a run with feedback has reached, by file and by function.

const REACH_PAGE_ROWS = 30;
const reachedFiles = Object.entries(report.reach).map(([file, rows]) => {
  const functions = rows.map(([name, line, lines, reached]) => ({ name, line, lines, reached }));
  const total = (key) => sum(functions, (one) => one[key]);
  return { file, functions, lines: total("lines"), reached: total("reached") };
}).sort((a, b) => b.reached - a.reached || compareText(a.file, b.file));

const shareOfLines = ({ lines, reached }) =>
  `${Math.floor((100 * reached) / lines)}% of ${counted(lines, "line")}`;

function fileRow(entry, functions) {
  const missed = (one) => one.lines - one.reached;
  const idle = entry.functions.filter((one) => one.reached === 0).length;
  const rows = () => [...functions].sort((a, b) => missed(b) - missed(a)).map((one) => [
    code(one.name),
    [one.line, one.lines].map((n) => element("td", {}, number(n))),
    element("td", {}, one.reached ? number(one.reached) : "never run"),
  ]);
  return expandable({ class: "row skip" }, [
    element("div", {}, operatorName(entry.file)),
    faint(shareOfLines(entry)),
    faint(`${number(idle)} of ${counted(entry.functions.length, "function")} never run`),
  ], () => element("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": entry.file },
    table(["Function", "At line", "Lines", "Reached"], rows())));
}

function showReach(most = REACH_PAGE_ROWS) {
  const word = byId("reach-search").value.trim().toLowerCase();
  const has = (text) => text.toLowerCase().includes(word);
  const matches = reachedFiles
    .map((entry) => [entry, entry.functions.filter((one) => has(entry.file) || has(one.name))])
    .filter(([, functions]) => functions.length > 0);
  setChildren("reach-list", matches.length === 0 ? note("Nothing matches.") :
    matches.slice(0, most).map((match) => fileRow(...match)));
  byId("more-files").hidden = matches.length <= most;
  byId("more-files").textContent = `Show all ${number(matches.length)} files`;
}

function startReach() {
  if (reachedFiles.length === 0) return;
  byId("reach").hidden = byId("to-reach").hidden = false;
  byId("reach-controls").addEventListener("input", () => showReach());
  byId("reach-controls").addEventListener("submit", (event) => event.preventDefault());
  byId("more-files").addEventListener("click", () => showReach(Infinity));
  showReach();
}
