// The top of the page: the answer, the changes since the baseline, and the cards. Each count leads to its models.
const NAMES_IN_A_CARD = 100;
const TAB_STOPS_IN_A_CARD = 4; // The count above the names leads a keyboard to all of them.

function drawAnswer() {
  const target = targets.find(({ name }) => name === view.target) ?? targets.at(-1);
  if (target) document.querySelector("h1").replaceChildren(target.answer, " ", element("small", "", target.rest));
  for (const row of document.querySelectorAll(".target")) {
    row.classList.toggle("chosen", row.firstElementChild.textContent === view.target);
  }
  fill("next", target && fleetCommand(target));
}

// Like a movement, a failing finding is judged over all targets.
function drawRun() {
  const path = (name) => element("bdi", "", element("code", "", name));
  const failing = countShown("failing", "");
  const verdict = `${failing ? counted(failing, "model") : "No model"} ${labels.failing}`;
  fill("run",
    job && element("span", "", "From ", path(job.input), ...(job.output ? [" to ", path(job.output)] : [])),
    failing ? button("link", () => list({ show: "failing", target: "" }), verdict) : element("span", "", verdict));
}

function countLink(show, label = labelOf(show)) {
  const count = countShown(show, view.target);
  const link = button("link", () => list({ show }), element("b", "", number(count)), ` ${label}`);
  link.dataset.show = show;
  return count > 0 && link;
}

// A movement is judged over all targets, so these cards do not follow the chosen one.
function drawMovements() {
  if (!byId("movements")) return;
  fill("movements", ...["newly_broken", "fixed", "added", "gone"].map((show) => {
    const places = matching({ ...DEFAULT_VIEW, show });
    const listAll = () => list({ show, target: "" });
    const names = places.slice(0, NAMES_IN_A_CARD).map((index, place) => {
      const model = [data.paths[index]];
      const name = button("link", () => list({ show, model, target: "" }), element("bdi", "", model[0]));
      if (place >= TAB_STOPS_IN_A_CARD) name.tabIndex = -1;
      return element("li", "", name);
    });
    if (places.length > names.length) {
      names.push(element("li", "", button("link", listAll, `List all ${number(places.length)}`)));
    }
    const count = button("link count", listAll, element("b", "", number(places.length)), ` ${labels[show]}`);
    return element("div", places.length ? show : "", count, element("ul", "scrolls", ...names));
  }));
}

function drawCards() {
  const card = (id, links, otherwise) =>
    fill(id, present(links).length ? element("p", "links", ...links) : element("p", "faint", ...withCode(otherwise)));
  card("legacy", ["legacy", "translated", "untranslated"].map((show) => countLink(show)), "None in the .pdmodel format.");
  const byCode = cureCodes.map((code) => [code, { code, models: countShown(CURE + code, view.target) }]);
  const cures = commonestFirst(new Map(byCode)).map(({ code }) => countLink(CURE + code, code));
  fill("scope", targets.length > 1 && ` on ${view.target || "any target"}`);
  card("cures", [countLink("cured"), ...cures], isConversion ? "None was made." : "None is called for.");
  const proofs = Object.keys(labels).filter((show) => show.startsWith("proof_"));
  card("proofs", proofs.map((show) => countLink(show)), "No model was run. Converting with `--prove` runs each in real Paddle.");
}
