// The list of models, a screenful at a time, and what each row opens to.
function drawModels() {
  const places = matching(view);
  // A link can name a model that lies beyond the rows which are drawn.
  const shown = places.filter((index, place) => place < view.rows || view.model.includes(data.paths[index]));
  const total = matching({ ...view, search: "", show: "" }).length;
  const hasAbsent = places.some((index) => !cellIn(profileAt(index), view.target).result);
  const hidden = view.search && view.show ? matching({ ...view, show: "" }).length - places.length : 0;
  fill("count", hasAbsent ? counted(places.length, "model") : `${number(places.length)} of ${counted(total, "model")}`,
    hidden && `. The filter “${view.show}” hides ${number(hidden)} more.`);
  fill("chips", view.search && chip("search", `“${view.search}”`), view.show && chip("show", view.show));
  [...byId("columns").children].forEach((head, at) => head.classList.toggle("chosen", groups[at].includes(view.target)));
  fill("rows", ...shown.map(row));
  byId("more").hidden = shown.length === places.length;
}

function chip(key, label) {
  const remove = () => {
    go({ [key]: "" });
    byId("count").focus({ preventScroll: true });
  };
  return Object.assign(button("chip", remove, label), { ariaLabel: `Remove the filter ${label}` });
}

function mark(cell) {
  const words = `${cell.target}: ${cell.filters[0]}`;
  return Object.assign(element("i", `mark ${cell.result}`), { title: words, ariaLabel: words, role: "img" });
}

function columnsOf(profile) {
  return groups.map((group) => {
    const isChosen = group.includes(view.target);
    const cell = cellIn(profile, isChosen ? view.target : group.at(-1));
    if (groups.length > 1) return element("span", isChosen ? "chosen" : "", cell?.result && mark(cell));
    return cell.result && element("span", "outcome", mark(cell), ` ${cell.filters[0]}`);
  });
}

function row(index) {
  const profile = profileAt(index);
  const path = data.paths[index];
  const cell = cellIn(profile, view.target);
  const cause = data.findings[profile.causes[cellsOf(profile).indexOf(cell)]];
  const tags = cell.tags.flatMap((tag) => [" ", element("small", `tag ${tag.replaceAll(" ", "-")}`, tag)]);
  const name = element("span", "name", element("bdi", "path", path), ...tags,
    cause && element("small", "why", element("b", "", cause.code), ` ${text(cause.operator)} ${text(cause.message)}`));
  const details = element("details", "", element("summary", "row", name, element("span", "cells", ...columnsOf(profile))));
  const drawDetail = () => details.querySelector(".detail") ?? details.append(detail(index, cell));
  details.open = view.model.includes(path);
  if (details.open) drawDetail();
  details.firstElementChild.addEventListener("click", () => {
    const others = view.model.filter((other) => other !== path);
    remember({ model: details.open ? others : [...others, path] }, { replace: true });
    drawDetail();
  });
  return details;
}

function detail(index, cell) {
  const profile = profileAt(index);
  const here = findingsOf(profile).filter((f) => !f.targets.length || f.targets.includes(view.target));
  const elsewhere = findingsOf(profile).filter((f) => !here.includes(f));
  const [title, command] = job?.commands[cell.step] ?? [];
  const includes = job?.isOneFile ? "" : ` ${profile.includes ?? `--include ${data.paths[index]}`}`;
  const part = ([heading, lines]) => element("div", "", element("h3", "", heading), ...lines.map((line) => element("p", "", text(line))));
  const written = job?.isDryRun ? "It would be written as " : cell.result === "ready" ? "The file to deploy: " : "It was written as ";
  const others = element("details", "elsewhere",
    element("summary", "", `${counted(elsewhere.length, "finding")} on other targets`), ...elsewhere.map(finding));
  others.open = !here.length;
  return element("div", "detail",
    element("p", "faint", text(profile.origin), !here.length && cell.result && ` No findings on ${view.target}.`),
    ...(profile.before ?? []).map((line) => element("p", "before", text(line))),
    profile.written && element("p", "written", written, pathBox(deployed(index))),
    ...here.map(finding),
    command && commandBox(title, command + includes),
    ...profile.parts.map(part),
    elsewhere.length && others);
}

function deployed(index) {
  if (!job) return writtenPath(index);
  return job.outputIsOneFile ? job.output : `${job.writtenTo}/${writtenPath(index)}`;
}

function finding(f) {
  return element("div", "",
    element("p", "", element("b", f.severity, f.severity), " ", element("code", "", f.code), " ", element("b", "", text(f.operator)), " ",
      element("small", "", text(f.where))),
    element("p", "", text(f.message)),
    element("p", "remedy", ...withCode(text(f.remedy))));
}
