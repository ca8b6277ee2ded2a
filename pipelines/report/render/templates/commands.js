// The one command that comes next, for the fleet or for a model. commands.py chooses and quotes it.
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
  const command = job?.commands[target.name]?.fleet;
  if (!command || (isConversion && !words.dryRun)) return null;
  const isCalledFor = countOf((profile) => cellsIn(profile, target.name).some((cell) => cell.needsConversion)) > 0;
  return isCalledFor && commandBox(`Convert ${total === 1 ? "it" : "them"} for ${target.title}:`, command);
}

function modelCommand(index) {
  const profile = profileAt(index);
  const cell = cellToActOn(profile);
  const commands = cell?.next && job?.commands[cell.target];
  if (!commands) return null;
  const [title, name] = cell.next;
  const includes = job.isOneFile ? [] : [profile.includes ?? `--include ${data.paths[index]}`];
  return commandBox(title.replace("{}", titleOf(cell.target)), [commands[name], ...includes].join(" "));
}

// Without a chosen target: the last one for which the model needs converting, or else the last of all.
function cellToActOn(profile) {
  const cells = cellsIn(profile, view.target);
  return cells.findLast((cell) => cell.needsConversion) ?? cells.at(-1);
}
