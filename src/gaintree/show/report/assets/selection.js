
// What is said about the selected node.

function showNode(node) {
  const title = node.test ? say("tests", { column: columnName(node) }) : say("answers", { answer: node.answer });
  const figures = node.rate ?? node.figures ?? [node.rowsText];
  const shown = node.test && node.counts && !node.rate ? [node.rowsText] : figures;
  const facts = [say("numbered", { n: node.id }), ...shown, node.leaves].filter(Boolean);
  // A share that is not the probability would be a second headline.
  const counted = (count) => countText(count) + (data.predictsShares ? ` (${percentText(count / node.rows)})` : "");
  fill(byId("node"), [
    element("h3", {}, title),
    element("p", {}, node.edge?.full ?? say("root")),
    element("p", { class: "remark" }, facts.join(" · ")),
    node.counts ? classBars(node.counts, classes.length, counted) : mixBar(node),
  ]);
  if (node.id in data.steps) {
    // Steps were escaped when they were written.
    byId("step").innerHTML = data.steps[node.id];
  } else {
    const n = countText(Object.keys(data.steps).length);
    fill(byId("step"), [element("p", { class: "remark" }, say("no step", { n }))]);
  }
  // Each column's working goes beside the comparison of them all, the winner's first.
  const workings = [...byId("step").querySelectorAll("details")];
  fill(byId("workings"), workings.sort((one, other) => other.open - one.open));
}
