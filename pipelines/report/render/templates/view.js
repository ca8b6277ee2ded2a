// What the reader looks at. It lives in the address alone, so a link, a reload and Back all give the same view.
const DEFAULT_VIEW = { search: "", target: "", show: "", finding: "", rows: 100, blockers: 5, others: 5, model: [] };
const WHOLE_LIST = { search: "", show: "", finding: "", rows: DEFAULT_VIEW.rows, model: [] };

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const found = {};
  for (const [key, usual] of Object.entries(DEFAULT_VIEW)) {
    if (Array.isArray(usual)) found[key] = given.getAll(key);
    else if (typeof usual === "number") found[key] = Math.max(usual, parseInt(given.get(key), 10) || 0);
    else found[key] = given.get(key) ?? usual;
  }
  // The link may have been made for another report.
  if (!targets.some((target) => target.name === found.target)) found.target = "";
  return found;
}

function addressOf(changes) {
  const given = new URLSearchParams();
  for (const [key, value] of Object.entries({ ...view, ...changes })) {
    if (value !== DEFAULT_VIEW[key]) [value].flat().forEach((one) => given.append(key, one));
  }
  return `#${given.toString().replaceAll("%2F", "/")}`;
}

let view = viewInAddress();

function remember(changes, { replace = false } = {}) {
  const address = addressOf(changes);
  if (address === addressOf({})) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  view = viewInAddress();
}

function go(changes, options) {
  remember(changes, options);
  draw();
}

// List just what a count stands for, and take the reader there.
function list(changes) {
  go({ ...WHOLE_LIST, ...changes });
  enterList();
}

function enterList() {
  const opened = document.querySelector("#rows > details[open] > summary");
  (opened ?? byId("count")).focus({ preventScroll: true });
  byId("models").scrollIntoView();
  opened?.parentElement.scrollIntoView({ block: "nearest" });
}
