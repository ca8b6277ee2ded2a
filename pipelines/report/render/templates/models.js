// The list of models, a screenful at a time, and what each row opens to.
const TAGS = ["newly_broken", "fixed", "added", "gone", "legacy", "cured",
  "proof_same", "proof_differs", "proof_fails", "proof_not_run"];

function drawModels() {
  const places = matching(view);
  // A link can name a model that lies beyond the rows which are drawn.
  const shown = places.filter((index, place) => place < view.rows || view.model.includes(data.paths[index]));
  const hasAbsent = places.some((index) => profileAt(index).isAbsent);
  byId("count").textContent = hasAbsent ? counted(places.length, "model") : `${number(places.length)} of ${counted(total, "model")}`;
  fill("chips", ...chips());
  fill("columns", ...(isConversion && targets.length < 2 ? [] : targets).map(({ name }) => column(name, name)));
  fill("rows", ...shown.map(row));
  byId("more").hidden = shown.length === places.length;
}

function chips() {
  const applied = {
    search: view.search && `“${view.search}”`,
    target: view.target && titleOf(view.target),
    show: view.show && labelOf(view.show),
    finding: view.finding,
  };
  return Object.entries(applied).filter(([, label]) => label).map(([key, label]) => {
    const chip = button("chip", () => {
      go({ [key]: "" });
      byId("count").focus();
    }, label);
    chip.ariaLabel = `Remove the filter ${label}`;
    return chip;
  });
}

function column(target, ...children) {
  const node = element("span", target === view.target ? "chosen" : "", ...children);
  node.style.setProperty("--letters", target.length);
  return node;
}

function mark(cell) {
  const node = element("i", `mark ${cell.result}${cell.exact ? "" : " inexact"}`);
  node.title = node.ariaLabel = `${cell.target}: ${labels[cell.result]}${cell.exact ? "" : `, ${labels.inexact}`}`;
  node.role = "img";
  return node;
}

function cellsOf(profile) {
  if (isConversion && targets.length < 2) {
    return profile.cells.map((cell) => element("span", "outcome", mark(cell), ` ${labels[cell.result]}`));
  }
  return targets.map(({ name }) => column(name, ...cellsIn(profile, name).map(mark)));
}

function tagsOf(profile) {
  const holds = (tag) => profile.flags.includes(tag) || (tag === "cured" && passes(profile, tag, view.target));
  const tags = TAGS.filter(holds).map((tag) => element("small", `tag ${tag}`, labels[tag]));
  const found = heldIn(profile.findings, view.target);
  const gravest = SEVERITIES.find((severity) => found.some((f) => f.severity === severity));
  if (gravest) tags.push(element("small", gravest, counted(found.length, "finding")));
  return tags.flatMap((tag) => [" ", tag]);
}

function row(index) {
  const profile = profileAt(index);
  const path = data.paths[index];
  const name = element("span", "name", element("bdi", "path", path), ...tagsOf(profile));
  const details = element("details", "", element("summary", "row", name, element("span", "cells", ...cellsOf(profile))));
  const drawDetail = () => details.querySelector(".detail") ?? details.append(detail(index));
  details.open = view.model.includes(path);
  if (details.open) drawDetail();
  details.firstElementChild.addEventListener("click", () => {
    const others = view.model.filter((other) => other !== path);
    remember({ model: details.open ? others : [...others, path] });
    drawDetail();
  });
  return details;
}

function detail(index) {
  const profile = profileAt(index);
  const found = heldIn(profile.findings, view.target);
  const elsewhere = profile.findings.length - found.length;
  const facts = [
    profile.isAbsent && "It is no longer in the input.",
    profile.flags.includes("legacy") && "A legacy model.",
    profile.sources.length && `Saved by Paddle ${profile.sources.join(" or ")}.`,
    !profile.isAbsent && !found.length && (view.target ? `No findings on ${titleOf(view.target)}.` : "No findings."),
    elsewhere && `${counted(elsewhere, "finding")} on other targets.`,
  ];
  const part = (title, lines) => lines.length > 0 && element("div", "", element("h3", "", title), ...lines);
  const line = (words) => element("p", "", words);
  // In an audit, a cure is the remedy of a finding above.
  const cures = isConversion ? profile.cures : [];
  return element("div", "detail",
    element("p", "faint", facts.filter(Boolean).join(" ")),
    ...found.map(findingOfModel),
    part("Cures", cures.map((cure) =>
      element("p", "", element("code", "", cure.code), " ", element("b", "", cure.operator), ` ${cure.cause}`))),
    part("Proof", profile.evidence.map(line)),
    part("Changes", profile.changes.map(line)),
    modelCommand(index));
}

function findingOfModel(f) {
  const where = [f.layer && `in ${f.layer}`, f.count > 1 && `${number(f.count)} times`, targetsInWords(f.targets), f.waived && "waived"];
  return element("div", "",
    element("p", "", element("b", f.severity, f.severity), " ", element("code", "", f.code), " ", element("b", "", f.operator), " ",
      element("small", "", where.filter(Boolean).join(" · "))),
    element("p", "", f.message),
    element("p", "faint", ...withCode(f.remedy)));
}
