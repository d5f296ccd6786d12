// One finding: its row in the list, and what the row opens to.

const findingsByOp = groupBy(present, (finding) => finding.op);
const findingsByCause = groupBy(present, (finding) => finding.cause);
const skipsByOp = groupBy(report.skips, (skip) => skip.op);
const MOST_RELATED = 12;
const BADGE_STYLES = { new: "new", fixed: "fixed", "newly found": "doubt" };

async function copy(button, source) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(source.textContent);
  } catch {
    // Pages served over plain HTTP have no clipboard object.
    getSelection().selectAllChildren(source);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function copyable(title, text) {
  if (!text) return null;
  const source = element("pre", {}, text);
  const button = element("button", {
    type: "button", "aria-label": `Copy: ${title}`, onclick: () => copy(button, source),
  }, "Copy");
  return element("div", {},
    element("div", { class: "block-head" }, element("h3", {}, title), button), source);
}

// What the lane was held against, where that is another lane or the rule.
function referenceOf(finding) {
  if (finding.status === "predicted") return "the rule";
  if (["guard_leak", "data_dependent", "path", "crash", "hang"].includes(finding.kind)) return null;
  if (finding.lane !== "eager") return `eager@${finding.device}`;
  return finding.kind === "value" && finding.device !== "cpu" ? "eager@cpu" : null;
}

function sideBySide(sample) {
  if (!sample.expected && !sample.observed) return null;
  // An error message has no dims to compare.
  const show = (own, other) => (sample.exception ? own : markDifferences(own, other));
  const side = (name, title, lane, own, other) => element("div", { class: name },
    element("h3", {}, title, " ", lane && faint(lane)),
    element("pre", {}, show(own ?? "", other ?? "")));
  const observed = sample.absent ? "Was" : "Observed";
  const [right, wrong] = sample.blames_eager
    ? [targetOf(sample), `eager@${sample.device}`] : [referenceOf(sample), targetOf(sample)];
  return element("div", { class: "sides" },
    side("expected", "Expected", right, sample.expected, sample.observed),
    side("observed", observed, wrong, sample.observed, sample.expected));
}

function linksTo(findings, label) {
  const links = findings.slice(0, MOST_RELATED)
    .map((other) => element("a", { href: `#${other.id}` }, label(other)));
  const rest = findings.length - links.length;
  return links.length > 0 && [links, rest > 0 && faint(` and ${number(rest)} more`)];
}

// A baseline's link is whatever someone typed, so only a web address can be followed.
function webLink(text) {
  return /^https?:\/\//i.test(text ?? "") ? element("a", { href: text, rel: "noreferrer" }, text) : text;
}

function facts(finding) {
  const others = (group) => (group ?? []).filter((other) => other !== finding);
  const skips = (skipsByOp.get(finding.op) ?? []).filter((skip) => skip.lane !== report.rule_lane);
  const pairs = [
    ["Link", element("a", { href: `#${finding.id}` }, finding.id)],
    ["Note", finding.note],
    ["Reason", finding.reason],
    ["Tracked at", webLink(finding.link)],
    ["Replay", !finding.absent && code(`opconform check ${finding.id} --run ${report.run.id}`)],
    ["Impact", !finding.absent && [impactOf(finding), finding.impact_note].filter(Boolean).join(". ")],
    ["Public call", finding.public],
    ["First bad", finding.first_bad],
    ["At fault", finding.at_fault],
    ["Status", finding.status],
    ["Contract", finding.contract],
    ["Output", finding.output?.toString()],
    ["Variants", finding.variants],
    ["Dispatcher", finding.dispatcher],
    ["Source", finding.source],
    ["What matters", finding.matters?.trim()],
    ["Stages", finding.stages?.trim()],
    ["Answered by", finding.answered_by],
    ["Same cause", finding.cause &&
      linksTo(others(findingsByCause.get(finding.cause)), (other) => other.op)],
    ["Same operator",
      linksTo(others(findingsByOp.get(finding.op)), (other) => `${other.kind} in ${targetOf(other)}`)],
    ["Skips", skips.map((skip) => `${targetOf(skip)}: ${skip.reason}`).join("; ")],
  ];
  return element("dl", { class: "facts" }, pairs.filter(([, value]) => value)
    .map(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}

function findingBody(finding) {
  const script = finding.repro?.map((line) => report.repro_lines[line]).join("\n");
  return [
    copyable("Short script", finding.short_script),
    finding.short_script && element("pre", {}, [finding.right, finding.wrong].filter(Boolean).join("\n")),
    elementsPicture(finding.picture),
    flowPicture(finding.flow),
    copyable(finding.original ? "Reduced case" : "Case", finding.case),
    sideBySide(finding),
    finding.detail && element("p", {}, finding.detail),
    copyable("Witness", finding.witness),
    copyable("Case as found", finding.original),
    facts(finding),
    copyable("Repro script", script),
    finding.no_repro && note(`No repro script: ${finding.no_repro}`),
  ];
}

function findingRow(finding) {
  const badge = (style, text) => element("span", { class: `badge ${style}` }, text);
  const isDoubtful = finding.status && ![finding.standing, "confirmed"].includes(finding.status);
  return expandable({ id: finding.id, class: "row finding" }, [
    element("div", {}, operatorName(finding.op),
      finding.standing && badge(BADGE_STYLES[finding.change] ?? "", finding.standing),
      finding.impact && badge(finding.impact, finding.impact.replace("_", " ")),
      isDoubtful ? badge("doubt", finding.status) : null,
      finding.contract === "out" && badge("doubt", "out of contract")),
    element("span", {}, finding.kind),
    faint(targetOf(finding)),
    faint(!finding.absent && counted(finding.hits, "case")),
  ], () => findingBody(finding));
}
