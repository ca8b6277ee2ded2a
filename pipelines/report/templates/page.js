"use strict";
// Everything from users' files reaches the page through text nodes, never as markup.
const PAGE_SIZE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const findings = data.findings.map(([code, severity, operator, layer, message, remedy, count, releases, waived]) => ({
  code, severity, count, releases, waived, operator: operator ?? "",
  layer: data.texts[layer], message: data.texts[message], remedy: data.texts[remedy],
}));
// A profile is all that is known of a model but its path. Many models share one, so it is filtered once.
const profiles = data.profiles.map(([status, sources, cells, found, changes, movement, proof]) => ({
  status, sources, movement, cells,
  proof: proof?.[0],
  evidence: proof?.[1].map((index) => data.texts[index]),
  findings: found.map((index) => findings[index]),
  changes: changes.map((index) => data.texts[index]),
}));
const lowerPaths = data.paths.map((path) => path.toLowerCase());
let matching = [];

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function searchText(profile) {
  profile.text ??= [profile.status, ...profile.findings.flatMap((f) => [f.code, f.operator, f.layer, f.message])]
    .join(" ").toLowerCase();
  return profile.text;
}

function hasVerdict(profile, release, wanted) {
  const cells = release ? [profile.cells[data.releases.indexOf(release)]] : profile.cells;
  return !wanted || profile.movement === wanted || (wanted === "proved" && profile.proof === "same")
    || (wanted === "unproved" && profile.proof !== "same")
    || cells.some(([verdict, exact]) => (wanted === "inexact" ? !exact : verdict === wanted));
}

function filter(finding) {
  const words = finding ? [] : byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  // For each profile that passes, the words that its models must still have in their paths.
  const missing = profiles.map((profile) => {
    const passes = hasVerdict(profile, byId("release").value, byId("verdict").value)
      && (!finding || profile.findings.some((f) => f.code === finding.code && f.operator === finding.operator));
    return passes ? words.filter((word) => !searchText(profile).includes(word)) : null;
  });
  matching = [];
  lowerPaths.forEach((path, index) => {
    if (missing[data.profileOf[index]]?.every((word) => path.includes(word))) matching.push(index);
  });
  byId("count").textContent = `${matching.length.toLocaleString("en")} of ${data.paths.length.toLocaleString("en")} models`;
  byId("rows").replaceChildren();
  showMore();
}

function showMore() {
  const shown = byId("rows").childElementCount;
  byId("rows").append(...matching.slice(shown, shown + PAGE_SIZE).map(row));
  byId("more").hidden = shown + PAGE_SIZE >= matching.length;
}

function row(index) {
  const profile = profiles[data.profileOf[index]];
  const cells = profile.cells.map(([verdict, exact], column) => {
    const mark = element("i", `mark ${verdict}${exact ? "" : " inexact"}`);
    mark.title = mark.ariaLabel = `${data.releases[column]}: ${verdict}${exact ? "" : ", outputs may differ"}`;
    mark.role = "img";
    return element("span", "", mark);
  });
  const name = element("span", "", element("bdi", "path", data.paths[index]));
  const count = profile.findings.length;
  const tags = [profile.status !== "audited" && profile.status, profile.proof === "same" && "proved",
    profile.movement?.replace("_", " "), count && `${count} finding${count > 1 ? "s" : ""}`].filter(Boolean);
  name.append(" ", element("small", profile.findings[0]?.severity ?? "", tags.join(" · ")));
  const details = element("details", "", element("summary", "row", name, element("span", "cells", ...cells)));
  details.addEventListener("toggle", () => details.append(detail(profile)), { once: true });
  return details;
}

function detail(profile) {
  const saved = profile.sources.length ? `Saved by ${profile.sources.join(" or ")}.` : "";
  const node = element("div", "detail", `${saved} ${profile.findings.length ? "" : "No findings."}`);
  for (const f of profile.findings) {
    const where = [f.operator, f.layer && `in ${f.layer}`, f.count > 1 && `(${f.count} times)`,
      f.releases.length && `on ${f.releases.join(", ")}`, f.waived && "(waived)"].filter(Boolean).join(" ");
    node.append(element("div", "",
      element("p", "", element("b", f.severity, f.code), ` ${where}`),
      element("p", "", f.message),
      element("p", "remedy", ...f.remedy.split("`").map((part, i) => (i % 2 ? element("code", "", part) : part)))));
  }
  for (const [title, lines] of [["Proof", profile.evidence], ["Changes", profile.changes]]) {
    if (lines?.length) node.append(element("div", "", element("b", "", title), ...lines.map((text) => element("p", "", text))));
  }
  return node;
}

for (const id of ["search", "release", "verdict"]) byId(id).addEventListener("input", () => filter());
byId("more").addEventListener("click", showMore);
for (const button of document.querySelectorAll(".bar button, .tally")) {
  button.addEventListener("click", () => {
    const { release = "", verdict = "", code, operator } = button.dataset;
    byId("search").value = code ? `${code} ${operator}`.trim() : "";
    byId("release").value = release;
    byId("verdict").value = verdict;
    filter(code && { code, operator });
    byId("models").scrollIntoView();
  });
}
filter();
