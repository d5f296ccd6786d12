// The things to fix: a row for each cause, the worst for users first.

const IMPACTS = {
  wrong_result: "Wrong results", crash: "Crashes", error: "Errors", recompile: "Recompiles",
  lost_check: "Lost checks", untriaged: "Untriaged", latent: "Latent",
};
const CAUSE_ROWS = 20;

const findingsById = new Map(present.map((finding) => [finding.id, finding]));
const causes = report.causes.map((id) => findingsById.get(id)).filter(Boolean);
const causesByImpact = groupBy(causes, impactOf);
let chosenImpact = null;
let listedCauses = [];

function causeRow(finding) {
  const group = findingsByCause.get(finding.cause) ?? [finding];
  const oneLine = (text) => text?.replace(/\s*\n\s*/g, " ");
  const line = (name, text) => [faint(name), code(oneLine(text))];
  return expandable({ class: "row cause", "data-id": finding.id }, [
    element("div", {}, element("b", {}, finding.title),
      group.some((member) => member.change === "new") && element("span", { class: "badge new" }, "new")),
    element("span", { class: `badge ${impactOf(finding)}` }, impactOf(finding).replace("_", " ")),
    element("div", { class: "answers" },
      line("Call", finding.call ?? finding.case),
      line("Expected", finding.right ?? finding.expected),
      line("Observed", finding.wrong ?? finding.observed)),
    faint(`at fault: ${finding.at_fault}`, element("br"), counted(group.length, "finding")),
  ], () => findingBody(finding));
}

function showMoreCauses() {
  const start = byId("cause-list").childElementCount;
  byId("cause-list").append(...listedCauses.slice(start, start + CAUSE_ROWS).map(causeRow));
  const left = Math.max(listedCauses.length - start - CAUSE_ROWS, 0);
  byId("more-causes").hidden = left === 0;
  byId("more-causes").textContent = `Show ${Math.min(left, CAUSE_ROWS)} more of ${number(left)}`;
}

// With no impact chosen, latent causes are left out.
function chooseImpact(impact) {
  chosenImpact = impact;
  for (const button of byId("impacts").children) {
    button.setAttribute("aria-pressed", button.value === impact);
  }
  listedCauses = impact ? causesByImpact.get(impact) : causes.filter((cause) => cause.impact !== "latent");
  setChildren("cause-list");
  showMoreCauses();
  if (listedCauses.length === 0) setChildren("cause-list", note("Nothing that users are shown to meet."));
}

function startCauses() {
  byId("causes").hidden = causes.length === 0;
  setChildren("impacts", Object.entries(IMPACTS).filter(([impact]) => causesByImpact.has(impact))
    .map(([impact, name]) => element("button", {
      type: "button", value: impact, onclick: () => chooseImpact(impact === chosenImpact ? null : impact),
    }, name, " ", element("b", {}, number(causesByImpact.get(impact).length)))));
  byId("more-causes").addEventListener("click", showMoreCauses);
  chooseImpact(null);
}
