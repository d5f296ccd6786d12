// The first screen, which says what changed; and the start of the page.

const MOST_CHANGES = 6;

function changeCard(change, title, nothing) {
  const findings = report.findings.filter((finding) => finding.change === change);
  const links = findings.slice(0, MOST_CHANGES).map((finding) =>
    element("a", { href: `#${finding.id}` }, operatorName(finding.op),
      faint(finding.standing !== change && `${finding.standing} · `,
        `${finding.kind} · ${targetOf(finding)}`)));
  const all = element("button", { type: "button", class: "link", onclick: () => showOnly({ change }) },
    `List all ${number(findings.length)}`);
  return element("div", { id: `${change}-findings`, class: "card" },
    element("h2", { class: change }, `${title} (${number(findings.length)})`),
    links,
    findings.length === 0 && note(nothing),
    findings.length > links.length && element("p", {}, all));
}

function showOverview() {
  const run = report.run;
  byId("subject").textContent = [`PyTorch ${run.torch_version ?? "of unknown version"}`,
    `run ${run.id}`, readableTime(run.started), run.host].filter(Boolean).join(" · ");
  byId("headline").textContent = report.headline;
  byId("reference").textContent = report.comparison;
  setChildren("alerts", report.alerts.map((text) => element("p", { class: "alert" }, text)));
  if (report.has_reference) {
    setChildren("changes", changeCard("new", "New", "Nothing is new."),
      changeCard("fixed", "Fixed", "Nothing is shown to be fixed."));
  }
  const totals = [
    ["Causes", causes.length],
    ["Findings", present.length],
    ["Operators", report.ops.filter((row) => row.cases > 0).length],
    ["Cases", sum(report.ops, (row) => row.cases)],
    ["Valid", sum(report.ops, (row) => row.valid)],
    ["With a skip", sum(report.ops, (row) => row.skipped)],
  ];
  setChildren("totals", totals.map(([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, number(value)))));
  byId("about").append(element("pre", {}, JSON.stringify(run, null, 2)));
}

function startTheme() {
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const setDark = (isDark) => (root.dataset.theme = isDark ? "dark" : "light");
  setDark(prefersDark.matches);
  prefersDark.addEventListener("change", (event) => setDark(event.matches));
  byId("theme").addEventListener("click", () => setDark(root.dataset.theme !== "dark"));
}

startTheme();
showOverview();
startCauses();
startConformance();
showHeatMap();
startReach();
showTrend();
showSkips();
startList();
