// The one command that comes next, for the fleet or for a model. commands.py quotes all of it but the model's path.
function commandsFor(target) {
  const found = job?.commands[target];
  if (!found) return null;
  const [audit, convert, prove, fleet] = found;
  return { audit, convert, prove, fleet };
}

function commandBox(title, command) {
  // A line may break between words, but not after the dashes of a flag.
  const code = element("code", "", ...command.split(/( )/).map((word) => (word === " " ? word : element("span", "", word))));
  const copy = button("plain", async () => {
    try {
      await navigator.clipboard.writeText(command);
      copy.textContent = "Copied";
    } catch { // A page that is served without HTTPS has no clipboard.
      getSelection().selectAllChildren(code);
      copy.textContent = "Selected";
    }
  }, "Copy");
  copy.ariaLive = "polite";
  return element("div", "command", element("p", "", title), element("div", "", code, copy));
}

function fleetCommand(target) {
  const command = commandsFor(target.name)?.fleet;
  if (!command || (isConversion && !words.dryRun)) return null;
  const isCalledFor = countOf((profile) => cellsIn(profile, target.name).some((cell) => cell.needsConversion)) > 0;
  return isCalledFor && commandBox(`Convert ${total === 1 ? "it" : "them"} for ${target.title}:`, command);
}

function modelCommand(index) {
  const profile = profileAt(index);
  const cell = cellToActOn(profile);
  const commands = cell && commandsFor(cell.target);
  // What an archive holds has other paths, which only a new job can find.
  if (!commands || profile.findings.some(({ code }) => code === "archived-model")) return null;
  const [title, verb] = nextStep(profile, cell, titleOf(cell.target));
  const includes = job.isOneFile ? [] : withItsMethods(data.paths[index]).map(includeFlag);
  return commandBox(title, [commands[verb], ...includes].join(" "));
}

// Without a chosen target: the last one for which the model needs converting, or else the last of all.
function cellToActOn(profile) {
  const cells = cellsIn(profile, view.target);
  return cells.findLast((cell) => cell.needsConversion) ?? cells.at(-1);
}

function nextStep(profile, cell, target) {
  const converts = isConversion || cell.needsConversion;
  const [then, verb] = converts ? ["convert it", "convert"] : ["check it again", "audit"];
  if (cell.result === "needs_weights") return [`Once it has its weights, ${then} for ${target}:`, verb];
  if (isUnreached(cell)) return [`Once it is mended, ${then} for ${target}:`, verb];
  if (isConversion && words.dryRun) return [`Write it for ${target}:`, "convert"];
  if (!isConversion && cell.needsConversion) return [`Convert it for ${target}:`, "convert"];
  const again = profile.flags.some((flag) => flag.startsWith("proof_")) ? " again" : "";
  return [`Prove it${again} on ${target}, without writing a model:`, "prove"];
}

// `jit.load` opens `model.json` together with each `model.<method>.json`.
function withItsMethods(path) {
  if (!path.endsWith(".json")) return [path];
  const inFolder = new Set(data.paths.filter((other, index) =>
    other.endsWith(".json") && folderOf(other) === folderOf(path) && !profileAt(index).isAbsent));
  const ownerOf = (program) => {
    const owner = program.replace(/\.[^./]+\.json$/, ".json");
    return inFolder.has(owner) ? owner : program;
  };
  return [...inFolder].filter((other) => ownerOf(other) === ownerOf(path));
}

const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

// A name's own wildcards are made literal. What the page shows as an escape cannot be typed, so `*` stands for it.
function includeFlag(path) {
  const pattern = path.replace(/[*?[]/g, "[$&]").replace(/(\\(x[0-9a-f]{2}|u[0-9a-f]{4}|[nrt]))+/g, "*");
  const word = /^[\w@%+:,./-]+$/.test(pattern) ? pattern : `'${pattern.replaceAll("'", `'"'"'`)}'`;
  return `--include${pattern.startsWith("-") ? "=" : " "}${word}`;
}
