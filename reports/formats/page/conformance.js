// The conformance table: operators by dtypes, for one backend or device at a time.

const TABLE_PAGE_ROWS = 200;
const SIGNS = {
  fails: "✕", "declared unsupported": "◇", "falls back": "↩", unsupported: "–", passes: "✓", "not tried": "·",
};
const conformance = report.conformance;
const stateClass = (state) => `state-${state.replace(" ", "-")}`;

function conformanceCell(op, dtype, cell) {
  const [counts, ids] = cell || [[], []];
  const state = conformance.states[counts.findIndex(Boolean)] ?? "not tried";
  const parts = counts.map((count, i) => count > 0 && `${conformance.states[i]}: ${counted(count, "case")}`);
  const label = `${op} in ${dtype} ${cell ? `(${parts.filter(Boolean).join(", ")})` : "was not tried"}`;
  const onclick = () => (ids.length > 1 ? showOnly({ search: ids.join(" ") }) : openFinding(ids[0]));
  return element("td", { class: `cell ${stateClass(state)}`, title: label },
    ids.length > 0 ? element("button", { type: "button", "aria-label": label, onclick }, SIGNS[state]) : SIGNS[state]);
}

function showConformance(most = TABLE_PAGE_ROWS) {
  const shown = conformance.tables[byId("table-target").value];
  const [scope, wanted] = [byId("table-scope").value, byId("table-result").value];
  const word = byId("table-search").value.trim().toLowerCase();
  const rows = shown.rows.filter(([op, isCore, state]) => (isCore || scope !== "core") &&
    (!wanted || conformance.states[state] === wanted) && op.toLowerCase().includes(word));
  byId("table-share").textContent = `${shown.target}: ${shown.share}`;
  setChildren("table-cells", rows.length === 0 ? note("Nothing matches.") :
    table(["Operator", "Result", ...conformance.dtypes], rows.slice(0, most).map(([op, , state, cells]) => [
      code(op),
      element("td", {}, conformance.states[state]),
      cells.map((cell, i) => conformanceCell(op, conformance.dtypes[i], cell)),
    ])));
  byId("more-cells").hidden = rows.length <= most;
  byId("more-cells").textContent = `Show all ${number(rows.length)} operators`;
}

function startConformance() {
  if (conformance.tables.length === 0) return;
  byId("conformance").hidden = byId("to-conformance").hidden = false;
  const scopes = [new Option("core overloads", "core"), new Option("all that were tried", "all")];
  const hasCore = conformance.tables[0].rows.some(([, isCore]) => isCore);
  setChildren("table-target", conformance.tables.map((one, i) => new Option(one.target, i)));
  setChildren("table-scope", hasCore ? scopes : scopes.reverse());
  setChildren("table-result", new Option("any", ""), conformance.states.map((state) => new Option(state)));
  setChildren("table-legend", conformance.states.map((state) =>
    element("span", {}, element("span", { class: `sign ${stateClass(state)}` }, SIGNS[state]), ` ${state} `)));
  setChildren("table-notes", conformance.notes.map((text) => element("p", { class: "alert" }, text)));
  byId("table-controls").addEventListener("input", () => showConformance());
  byId("table-controls").addEventListener("submit", (event) => event.preventDefault());
  byId("more-cells").addEventListener("click", () => showConformance(Infinity));
  showConformance();
}
