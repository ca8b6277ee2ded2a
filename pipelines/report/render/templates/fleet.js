// The models, as page_data.py wrote them, and the filters that can be applied to them.
const [job, words, data] = ["job", "words", "data"].map((id) => JSON.parse(byId(id).textContent));
const { labels, targets } = words;
const isConversion = document.body.classList.contains("convert");
const text = (index) => data.texts[index];
const entryOf = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);
const commonestFirst = (map) => [...map.values()].sort((a, b) => b.models - a.models);

const findings = data.findings.map(([code, severity, operator, layer, message, remedy, count, targets, waived, result]) => ({
  code, severity, count, targets, waived, result,
  operator: text(operator), layer: text(layer), message: text(message), remedy: text(remedy),
  kind: [severity, code, text(operator)].join(" ").trim(),
}));
const cellRows = data.cells.map((cells) =>
  cells.map(([target, result, exact, needsConversion, next]) => ({ target, result, exact, needsConversion, next })));

// A profile is all that is known of a model but its path. Many models share one, so it is filtered once.
const profiles = data.profiles.map(([status, flags, sources, cells, found, cures, changes, evidence, includes]) => ({
  status, flags, sources, includes,
  isAbsent: status === "absent",
  cellRow: cells,
  cells: cellRows[cells] ?? [],
  findings: found.map((index) => findings[index]),
  cures: cures.map(([code, cause, operator, targets]) => ({
    code: text(code), cause: text(cause), operator: text(operator), targets,
  })),
  changes: changes.map(text),
  evidence: evidence.map(text),
  models: 0,
}));
for (const index of data.profileOf) profiles[index].models += 1;
const profileAt = (index) => profiles[data.profileOf[index]];
const lowerPaths = data.paths.map((path) => path.toLowerCase());

// An empty target means any, and a finding or a cure that names no targets holds in all.
const cellsIn = ({ cells }, target) => (target ? cells.filter((cell) => cell.target === target) : cells);
const isIn = ({ isAbsent, cells }, target) => isAbsent || !target || cells.some((cell) => cell.target === target);
const heldIn = (items, target) => items.filter((item) => !target || !item.targets.length || item.targets.includes(target));
const titleOf = (name) => targets.find((target) => target.name === name).title;

const CURE = "cure:";
const cureCodes = [...new Set(profiles.flatMap((profile) => profile.cures.map((cure) => cure.code)))].sort();
const isUnreached = (cell) => ["unknown", "blocked"].includes(cell.result);
const DERIVED_FILTERS = new Map([
  ["inexact", (_, cells) => cells.some((cell) => !cell.exact && !isUnreached(cell))],
  ["translated", (profile, cells) => profile.flags.includes("legacy") && cells.some((cell) => cell.needsConversion)],
  ["untranslated", (profile, cells) => profile.flags.includes("legacy") && cells.every(isUnreached)],
  ["cured", (profile, _, target) => heldIn(profile.cures, target).length > 0],
]);

function passes(profile, show, target) {
  if (!isIn(profile, target)) return false;
  if (!show || profile.flags.includes(show)) return true;
  if (show.startsWith(CURE)) return heldIn(profile.cures, target).some((cure) => CURE + cure.code === show);
  const cells = cellsIn(profile, target);
  return DERIVED_FILTERS.get(show)?.(profile, cells, target) ?? cells.some((cell) => cell.result === show);
}

// Filters are many, and in a fleet with proofs each model can have a profile of its own. So they count coarser groups.
const groups = new Map();
for (const profile of profiles) {
  const key = [profile.isAbsent, profile.flags, profile.cellRow, profile.cures.map((cure) => [cure.code, cure.targets])].join(" ");
  entryOf(groups, key, () => ({ ...profile, models: 0 })).models += profile.models;
}
const countOf = (test) => [...groups.values()].reduce((sum, group) => sum + (test(group) ? group.models : 0), 0);
const countShown = (show, target) => countOf((group) => passes(group, show, target));
const total = countOf((group) => !group.isAbsent);
const labelOf = (show) => (Object.hasOwn(labels, show) ? labels[show] : show.replace(CURE, `${labels.cured}: `));

function searchText(profile, target) {
  const found = heldIn(profile.findings, target).flatMap((f) => [f.code, f.operator, f.layer, f.message]);
  const cures = heldIn(profile.cures, target).flatMap((cure) => [cure.code, cure.operator]);
  return [profile.status, ...found, ...cures].join(" ").toLowerCase();
}

// Return the places of the models that a view lists.
function matching({ search, target, show, finding }) {
  const terms = search.toLowerCase().split(/\s+/).filter(Boolean);
  // For each profile that passes, the terms that its models must still have in their paths.
  const missing = profiles.map((profile) => {
    if (!passes(profile, show, target) || (profile.isAbsent && !show && !finding)) return null;
    if (finding && !heldIn(profile.findings, target).some((f) => f.kind === finding)) return null;
    const known = terms.length ? searchText(profile, target) : "";
    return terms.filter((term) => !known.includes(term));
  });
  const places = [];
  lowerPaths.forEach((path, index) => {
    if (missing[data.profileOf[index]]?.every((term) => path.includes(term))) places.push(index);
  });
  return places;
}
