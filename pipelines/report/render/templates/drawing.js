// Small parts of the page. Everything from users' files reaches it through text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

// Children that are false, null or undefined are left out, so that a condition can stand in the list.
const present = (children) => children.filter((child) => child || child === "");

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...present(children));
  return node;
}

function fill(id, ...children) {
  byId(id).replaceChildren(...present(children));
}

function button(className, onClick, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", onClick);
  return node;
}

function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", "", part) : part));
}
