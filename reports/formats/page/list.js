// The list of findings: search, filters, order and links. Only a page of rows is in the document.

const PAGE_ROWS = 50;

// By the id of each select.
const FILTERS = {
  change: (finding) => finding.change,
  impact: (finding) => !finding.absent && impactOf(finding),
  kind: (finding) => finding.kind,
  target: targetOf,
  family: familyOf,
  status: (finding) => finding.status,
};

// Sorting is stable, and the findings come with the new ones first, then by impact.
const ORDERS = {
  priority: () => 0,
  operator: (a, b) => compareText(a.op, b.op),
  kind: (a, b) => compareText(a.kind, b.kind),
  lane: (a, b) => compareText(targetOf(a), targetOf(b)),
  cause: (a, b) => sharers(b) - sharers(a) || compareText(a.cause ?? "", b.cause ?? ""),
  cases: (a, b) => (b.hits ?? 0) - (a.hits ?? 0),
};

const SEARCHED = ["id", "op", "public", "kind", "standing", "case", "expected", "observed", "detail", "source",
  "original", "answered_by", "note", "reason"];

let listed = [];

function sharers(finding) {
  return (finding.cause && findingsByCause.get(finding.cause)?.length) || 0;
}

function searchText(finding) {
  return (finding.searchText ??=
    [targetOf(finding), ...SEARCHED.map((field) => finding[field])].join("\n").toLowerCase());
}

function showMoreRows() {
  const list = byId("list");
  const start = list.childElementCount;
  const rows = listed.slice(start, start + PAGE_ROWS).map(findingRow);
  list.append(...rows);
  const left = listed.length - start - rows.length;
  byId("more").hidden = left === 0;
  byId("more").textContent = `Show ${Math.min(left, PAGE_ROWS)} more of ${number(left)}`;
  return rows;
}

function updateList() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(FILTERS).map(([id, valueOf]) => [byId(id).value, valueOf])
    .filter(([value]) => value);
  // Findings that this run lacks are listed only when asked for, or searched for.
  const pool = byId("change").value || words.length > 0 ? report.findings : present;
  // A finding has one id, so several ask for any of them.
  const quantifier = words.length > 0 && words.every((word) => word.startsWith("oc-")) ? "some" : "every";
  listed = pool
    .filter((finding) => chosen.every(([value, valueOf]) => valueOf(finding) === value) &&
      words[quantifier]((word) => searchText(finding).includes(word)))
    .sort(ORDERS[byId("order").value]);

  const isNarrowed = chosen.length + words.length > 0;
  byId("count").textContent = counted(listed.length, isNarrowed ? "matching finding" : "finding");
  byId("clear").hidden = !isNarrowed;
  setChildren("list");
  showMoreRows();
  if (listed.length === 0) setChildren("list", note(isNarrowed ? "Nothing matches." : "No findings."));
}

// `values` has the ids of the controls to set; the other filters are cleared.
function setFilters(values) {
  for (const id of ["search", ...Object.keys(FILTERS)]) byId(id).value = values[id] ?? "";
  updateList();
}

function showOnly(values) {
  setFilters(values);
  byId("findings").scrollIntoView();
  byId("list").querySelector("summary")?.focus({ preventScroll: true });
}

function openFinding(id) {
  if (!report.findings.some((finding) => finding.id === id)) {
    // A link from another night's report: say that nothing matches.
    if (id.startsWith("oc-")) showOnly({ search: id });
    return;
  }
  if (!byId(id)) setFilters({ search: id });
  byId(id).open = true;
  byId(id).querySelector("summary").focus({ preventScroll: true });
  // After the row's body is there, or the page may be too short to scroll this far.
  setTimeout(() => byId(id)?.scrollIntoView());
}

function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const row = event.target.closest(".finding");
  const step = { j: row?.nextElementSibling, k: row?.previousElementSibling }[event.key];
  if (event.key === "/") byId("search").focus();
  else if (step) step.querySelector("summary").focus();
  else if (event.key === "j" && !row) byId("list").querySelector("summary")?.focus();
  else return;
  event.preventDefault();
}

function startList() {
  for (const [id, valueOf] of Object.entries(FILTERS)) {
    const values = [...new Set(report.findings.map(valueOf))].filter(Boolean).sort();
    setChildren(id, new Option("any", ""), values.map((value) => new Option(value, value)));
    byId(id).disabled = values.length === 0;
  }
  setChildren("order", Object.keys(ORDERS).map((name) => new Option(name)));
  byId("controls").addEventListener("input", updateList);
  byId("controls").addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => showOnly({}));
  byId("more").addEventListener("click", () => showMoreRows()[0].firstChild.focus());
  document.addEventListener("keydown", handleKey);
  updateList();

  const followLink = () => openFinding(location.hash.slice(1));
  addEventListener("hashchange", followLink);
  // A link to the current address fires no hashchange, yet its row may have been filtered away.
  document.addEventListener("click", (event) => {
    if (event.target.closest("a")?.getAttribute("href") === location.hash) followLink();
  });
  followLink();
}
