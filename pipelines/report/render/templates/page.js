// Draw the view, and connect the controls to it.
const SEARCH_PAUSE_MS = 150;
const filters = [...Object.keys(labels), ...cureCodes.map((code) => CURE + code)].filter((show) => countShown(show, ""));
let overviewDrawnFor;
let pendingSearch;

const offer = (show) => byId("show").add(new Option(labelOf(show), show));

function drawControls() {
  // A filter that matches no model is still applied, so the menu must be able to show it.
  if (![...byId("show").options].some((option) => option.value === view.show)) offer(view.show);
  for (const id of ["search", "target", "show"]) {
    if (byId(id).value !== view[id]) byId(id).value = view[id];
  }
}

function draw() {
  clearTimeout(pendingSearch);
  drawControls();
  const overview = [view.target, view.blockers, view.others].join();
  if (overview !== overviewDrawnFor) {
    overviewDrawnFor = overview;
    drawAnswer();
    drawCards();
    drawFindings();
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
  enterList();
});
byId("show").addEventListener("change", () => narrow({ show: byId("show").value }));
byId("target").addEventListener("change", () => go({ target: byId("target").value, search: byId("search").value }));
byId("more").addEventListener("click", () => {
  const shown = view.rows;
  go({ rows: shown + DEFAULT_VIEW.rows }, { replace: true });
  byId("rows").children[shown]?.firstElementChild.focus();
});
for (const count of document.querySelectorAll(".target button, .tile")) {
  count.addEventListener("click", () => list({ target: count.dataset.target, show: count.dataset.show }));
}
addEventListener("popstate", () => {
  view = viewInAddress();
  draw();
});

filters.forEach(offer);
drawRun();
drawMovements();
draw();
// After a reload or Back, the browser itself returns to where the reader was.
const isFollowedLink = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (isFollowedLink && (view.search || view.show || view.finding || view.model.length)) enterList();
