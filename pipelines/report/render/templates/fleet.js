// The models, as page_data.py wrote them, and which of them a view lists.
const [job, groups, data] = ["job", "groups", "data"].map((id) => JSON.parse(byId(id).textContent));
const targets = groups.flat();
const namedFilters = [...byId("show").options].map((option) => option.value).filter(Boolean);
const text = (index) => data.texts[index];

// A profile is all that is known of a model but its folder. Many models share one, so it is filtered once.
const profileAt = (index) => data.profiles[data.profileOf[index]];
const cellsOf = (profile) => profile.cells.map((index) => data.cells[index]);
const cellIn = (profile, target) => cellsOf(profile).find((cell) => cell.target === target);
const findingsOf = (profile) => profile.findings.map((index) => data.findings[index]);
const writtenPath = (index) => data.paths[index].replace(/[^/]*$/, () => profileAt(index).written ?? "");
const names = data.paths.map((path, index) => `${path}\n${writtenPath(index)}`.toLowerCase());

function wordsOf(profile, cell, query) {
  // Taken word by word, "ready" would also find "already", and "proved" the models that are "not proved".
  if (namedFilters.includes(query)) return cell.filters.includes(query) ? query : "";
  const found = findingsOf(profile).flatMap((f) => [f.code, ...[f.operator, f.where, f.message].map(text)]);
  const lines = profile.parts.flatMap(([, indexes]) => indexes.map(text));
  return [...cell.filters, text(profile.origin), ...found, ...lines].join(" ").toLowerCase();
}

// A pasted path may begin with the input or the output, or with the end of either.
function withoutRoot(query) {
  const roots = job ? [job.input, job.input.replace(/\/[^/]*$/, ""), job.writtenTo, "."] : [];
  const ends = roots.flatMap((root) => root.toLowerCase().split("/").map((_, at, parts) => `${parts.slice(at).join("/")}/`));
  const end = ends.sort((a, b) => b.length - a.length).find((one) => query.startsWith(one) && query !== one);
  return end && !names.some((name) => name.includes(query)) ? query.slice(end.length) : query;
}

// Return the places of the models that a view lists.
function matching({ search, target, show }) {
  const query = withoutRoot(search.trim().toLowerCase());
  const terms = query.split(/\s+/).filter(Boolean);
  // For each profile that passes, the terms that its models must still have in their paths.
  const missing = data.profiles.map((profile) => {
    const cell = cellIn(profile, target);
    if (!cell || !(show ? cell.filters.includes(show) : cell.result || query)) return null;
    const known = query && wordsOf(profile, cell, query);
    return terms.filter((term) => !known.includes(term));
  });
  return [...names.keys()].filter((index) => missing[data.profileOf[index]]?.every((term) => names[index].includes(term)));
}
