// The findings of the whole fleet, counted and ranked for the chosen target.
const SEVERITIES = ["error", "warning", "info"];
const CAUSES_SHOWN = 3;
const KINDS_AT_A_TIME = 100;

// A kind is one code on one operator. Its models can have it for different causes.
function rankedKinds(target) {
  const kinds = new Map();
  for (const profile of profiles.filter((one) => isIn(one, target))) {
    const seen = new Set();
    for (const f of heldIn(profile.findings, target)) {
      const kind = entryOf(kinds, f.kind, () => ({ ...f, models: 0, waived: 0, where: new Set(), causes: new Map() }));
      const cause = entryOf(kind.causes, `${f.message}\n${f.remedy}`, () => ({ message: f.message, remedy: f.remedy, models: 0 }));
      if (f.waived && !seen.has(kind)) kind.waived += profile.models;
      for (const entry of [kind, cause].filter((one) => !seen.has(one))) {
        seen.add(entry);
        entry.models += profile.models;
      }
      f.targets.forEach((name) => kind.where.add(name));
    }
  }
  return commonestFirst(kinds).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

function drawFindings() {
  const kinds = rankedKinds(view.target);
  const where = view.target ? ` on ${titleOf(view.target)}` : "";
  const blockers = kinds.filter((kind) => kind.result);
  const others = kinds.filter((kind) => !kind.result);
  drawKinds("blockers", `${blockers.length ? "Blockers" : "No blockers"}${where}`, blockers);
  drawKinds("others", `Other findings${where}`, others);
  byId("others").hidden = !others.length;
}

function drawKinds(id, title, kinds) {
  const shown = view[id];
  const showMore = () => {
    go({ [id]: shown + KINDS_AT_A_TIME }, { replace: true });
    byId(id).querySelectorAll(".tally")[shown].focus();
  };
  const more = kinds.length > shown && button("link", showMore, counted(kinds.length - shown, "more finding"));
  fill(id, element("h2", "", title), ...kinds.slice(0, shown).map(kindRow), more);
}

function kindRow(kind) {
  const tally = button(`tally ${kind.severity}`, () => list({ finding: kind.kind }),
    element("b", "", number(kind.models)), kind.models === 1 ? " model" : " models");
  tally.ariaLabel = `${counted(kind.models, "model")} with ${kind.kind}`;
  const facts = [kind.severity, !view.target && targetsInWords([...kind.where]), kind.waived && `${number(kind.waived)} waived`];
  const title = element("p", "", element("code", "", kind.code), " ", element("b", "", kind.operator), " ",
    element("small", "", facts.filter(Boolean).join(" · ")));
  return element("div", "finding", tally, element("div", "", title, ...causeLines(commonestFirst(kind.causes))));
}

function causeLines(causes) {
  const shown = causes.slice(0, CAUSES_SHOWN);
  const isOneRemedy = causes.every((cause) => cause.remedy === causes[0].remedy);
  const remedy = (cause) => element("p", "faint", ...withCode(cause.remedy));
  const lines = shown.flatMap((cause) => [
    element("p", "cause", causes.length > 1 && element("b", "", `${counted(cause.models, "model")}: `), cause.message),
    !isOneRemedy && remedy(cause),
  ]);
  const rest = causes.length - shown.length;
  return [...lines, rest > 0 && element("p", "faint", `And ${counted(rest, "other cause")}; each model shows its own.`),
    isOneRemedy && remedy(causes[0])];
}

function targetsInWords(names) {
  if (!names.length || targets.length < 2) return "";
  const inOrder = targets.map((target) => target.name).filter((name) => names.includes(name));
  return inOrder.length === targets.length ? "on every target" : `on ${inOrder.join(", ")}`;
}
