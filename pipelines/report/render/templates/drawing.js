// Small parts of the page. Everything from users' files reaches it through text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Children that are empty are left out, so that a condition can stand in the list.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter(Boolean));
  return node;
}

const fill = (id, ...children) => byId(id)?.replaceChildren(...children.filter(Boolean));
const button = (className, onclick, label) => Object.assign(element("button", className, label), { onclick });
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
const pathBox = (path) => element("bdi", "", element("code", "", path));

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
  return element("div", "command", element("p", "", ...withCode(title)), element("div", "", code, copy));
}
