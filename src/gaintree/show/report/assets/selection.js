
// What is said about the selected node, and its place in the address.

const MOST_CLASSES_LISTED = 5;

function showNode(node) {
  const title = node.test ? say("tests", { column: columnName(node) }) : say("answers", { answer: node.answer });
  const [figure, name] = node.headline;
  const conditions = node.parent ? pathTo(node).slice(1).map((each) => each.edge.full) : [say("root")];
  fill(byId("node"), [
    element("h3", {}, title),
    element("p", { class: "headline" }, element("b", {}, figure), ` ${name}`),
    remark([`#${node.id}`, ...node.facts, node.leaves].filter(Boolean).join(" · ")),
    node.edit ? remark(`✎ ${say(`edit ${node.edit}`)}`) : "",
    node.counts ? classBars(node.counts, MOST_CLASSES_LISTED, countText) : mixBar(node),
    element("ul", { class: "rule" }, ...conditions.map((each) => element("li", {}, each))),
  ]);
  if (data.steps) showStep(node);
}

function showStep(node) {
  if (node.id in data.steps) {
    // Steps were escaped when they were written.
    byId("step").innerHTML = data.steps[node.id];
  } else {
    const n = countText(Object.keys(data.steps).length);
    fill(byId("step"), [remark(say("no step", { n }))]);
  }
  // Each column's working goes beside the comparison of them all, the winner's first.
  const workings = [...byId("step").querySelectorAll("details")];
  fill(byId("workings"), workings.sort((one, other) => other.open - one.open));
}

const addressed = () => nodes[location.hash.match(/^#node=(\d+)$/)?.[1]];

/** Each selection is a step that Back undoes. */
function remember(node) {
  if (node !== addressed()) history.pushState("seen", "", `#node=${node.id}`);
}

function followAddress() {
  const node = location.hash ? addressed() : root;
  if (node && node !== diagram.selected) diagram.select(node);
  // A link leads to the tree. On the way back, the browser puts the page where it was.
  if (addressed() && !history.state) goToTree();
}

function goToTree() {
  history.replaceState("seen", "");
  document.querySelector(".explorer").scrollIntoView();
  diagram.viewport.focus({ preventScroll: true });
}
