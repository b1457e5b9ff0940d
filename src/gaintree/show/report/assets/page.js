// The scripts of this folder are joined into one module. This one holds what they all use.

const data = JSON.parse(document.getElementById("payload").textContent);
const { nodes, columns, classes } = data;

nodes.forEach((node, id) => {
  node.id = id;
  node.depth = node.parent ? node.parent.depth + 1 : 0;
  node.children = node.test ? nodes.slice(node.test.first, node.test.first + node.test.branches) : [];
  for (const child of node.children) child.parent = node;
});
const root = nodes[0];

const byId = (id) => document.getElementById(id);
const say = (key, fields) => data.words[key].replace(/\{(\w+)\}/g, (_, name) => fields[name]);
const columnName = (node) => columns[node.test.column].name;
const countText = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

/** Only none and all read as 0% and 100%. */
function percentText(share) {
  const margin = Math.min(share, 1 - share);
  const decimals = margin > 1e-12 && margin < 0.01 ? -1 - Math.floor(Math.log10(margin)) : 1;
  return `${Number((100 * share).toFixed(decimals))}%`;
}

/** Strings among `children` become text, never markup. */
function element(tag, { style = "", ...attributes } = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  if (style) made.style.cssText = style;
  made.append(...children);
  return made;
}

function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

const remark = (text) => element("p", { class: "remark" }, text);

function pathTo(node) {
  const path = [];
  for (let above = node; above; above = above.parent) path.push(above);
  return path.reverse();
}

/** A bar for each of the `most` largest of `amounts`, which pair a class's position with a size. */
function classBars(amounts, most, text) {
  const total = amounts.reduce((sum, [, amount]) => sum + amount, 0);
  const largest = amounts.filter(([, amount]) => amount).sort((a, b) => b[1] - a[1]);
  const cells = largest.slice(0, most).flatMap(([at, amount]) => [
    element("span", {}, classes[at].name),
    element("i", { style: `width:${(100 * amount) / total}%;background:${classes[at].colour}` }),
    element("span", { class: "number" }, text(amount)),
  ]);
  const rest = largest.length > most ? [remark(say("more classes", { n: countText(largest.length - most) }))] : [];
  return element("div", { class: "bars" }, ...cells, ...rest);
}
