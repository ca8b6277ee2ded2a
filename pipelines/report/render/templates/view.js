// What the reader looks at. It lives in the address alone, so a link, a reload and Back all give the same view.
const DEFAULT_VIEW = { target: targets.at(-1) ?? "", show: "", search: "", rows: 100, model: [] };

function viewIn(hash) {
  const given = new URLSearchParams(hash.slice(1));
  return {
    // The link may have been made for another report.
    target: targets.includes(given.get("target")) ? given.get("target") : DEFAULT_VIEW.target,
    show: given.get("show") ?? "",
    search: given.get("search") ?? "",
    rows: Math.max(DEFAULT_VIEW.rows, parseInt(given.get("rows"), 10) || 0),
    model: given.getAll("model"),
  };
}

function addressOf(changes) {
  const given = new URLSearchParams();
  for (const [key, value] of Object.entries({ ...view, ...changes })) {
    if (value !== DEFAULT_VIEW[key]) [value].flat().forEach((one) => given.append(key, one));
  }
  return `#${given.toString().replaceAll("%2F", "/")}`;
}

let view = viewIn(location.hash);
const stops = () => [...document.querySelectorAll("a, button, input, select, summary")];

// A step that is left keeps the place of the focus, for Back.
function remember(changes, { replace = false } = {}) {
  const address = addressOf(changes);
  if (address === addressOf({})) return;
  if (!replace) history.replaceState({ focus: stops().indexOf(document.activeElement) }, "");
  history[replace ? "replaceState" : "pushState"]({}, "", address);
  view = viewIn(address);
}

function go(changes, options) {
  remember(changes, options);
  draw();
}

function enterListIfAsked() {
  if (!view.search && !view.show && !view.model.length) return;
  const opened = document.querySelector("#rows > details[open] > summary");
  (opened ?? byId("count")).focus({ preventScroll: true });
  byId("models").scrollIntoView();
  opened?.parentElement.scrollIntoView({ block: "nearest" });
}

// Only an address that the reader brought has no state. To the others the browser itself scrolls back.
function arrive() {
  view = viewIn(location.hash);
  draw();
  if (history.state) return stops()[history.state.focus]?.focus({ preventScroll: true });
  history.replaceState({}, "");
  enterListIfAsked();
}
