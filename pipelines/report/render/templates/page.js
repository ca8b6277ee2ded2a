// Draw the view, and connect the controls to it.
const SEARCH_PAUSE_MS = 150;
let drawnTarget;
let pendingSearch;

function draw() {
  clearTimeout(pendingSearch);
  // The menu lacks the filters of single findings, and must be able to show the one that is applied.
  if (![...byId("show").options].some((option) => option.value === view.show)) byId("show").add(new Option(view.show, view.show));
  for (const id of ["search", "target", "show"]) {
    if (byId(id).value !== view[id]) byId(id).value = view[id];
  }
  if (drawnTarget !== view.target) {
    drawnTarget = view.target;
    if (targets.length > 1) fill("overview", byId(`overview-${view.target}`).content.cloneNode(true));
    const next = job?.fleetCommands[view.target];
    fill("next", next && commandBox(...next));
  }
  drawModels();
}

function narrow(changes, options) {
  go({ rows: DEFAULT_VIEW.rows, model: [], search: byId("search").value, ...changes }, options);
  byId("models").scrollIntoView();
}

// One search is one step in the history, however many keys it took. Browsers also limit how fast an address may change.
const search = () => narrow({}, { replace: Boolean(view.search && byId("search").value) });
byId("search").addEventListener("input", () => {
  clearTimeout(pendingSearch);
  pendingSearch = setTimeout(search, SEARCH_PAUSE_MS);
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  search();
  enterListIfAsked();
});
byId("show").addEventListener("change", () => narrow({ show: byId("show").value }));
byId("target").addEventListener("change", () => go({ target: byId("target").value, search: byId("search").value }));
byId("more").addEventListener("click", () => {
  const shown = view.rows;
  go({ rows: shown + DEFAULT_VIEW.rows }, { replace: true });
  byId("rows").children[shown]?.firstElementChild.focus();
});
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.matches(".skip")) {
    document.querySelector(link.hash).focus();
    return document.activeElement.scrollIntoView();
  }
  link.focus({ preventScroll: true }); // Safari gives a clicked link no focus.
  go(viewIn(link.hash));
  if (!link.isConnected) document.querySelector("[aria-current=true]").focus({ preventScroll: true });
  enterListIfAsked();
});
addEventListener("popstate", arrive);

if (job) fill("run", "From ", pathBox(job.input), job.output && " to ", job.output && pathBox(job.output));
arrive();
