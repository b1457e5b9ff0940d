
// The form. It routes a row as gaintree.tree.routing does, adding up in the same order.

const DAY = 86_400_000;

/** A field as the tree holds it: a number, days, microseconds or a level's code; NaN if blank. */
function cellOf(field, { kind }) {
  if (field.value === "") return NaN;
  if (kind === "date") return Math.round(field.valueAsNumber / DAY);
  return kind === "datetime" ? field.valueAsNumber * 1000 : Number(field.value);
}

function branchTaken(test, cell) {
  if (Number.isNaN(cell)) return test.blank;
  return test.levels ? (test.levels[cell] ?? test.other) : Number(cell > test.threshold);
}

/** Every node that a row reaches, depth first, with its weight there and whether it ends there. */
function trace(cells) {
  const visits = [];
  const pending = [[root, 1]];
  while (pending.length) {
    const [node, weight] = pending.pop();
    const branch = node.test ? branchTaken(node.test, cells[node.test.column]) : data.stay;
    visits.push({ node, weight, answers: branch === data.stay });
    if (branch === data.blend) {
      for (const child of node.children.toReversed()) pending.push([child, weight * child.share]);
    } else if (branch !== data.stay) {
      pending.push([node.children[branch], weight]);
    }
  }
  return visits;
}

function blendedValues(ends) {
  const values = new Array(classes.length || 1).fill(0);
  for (const { node, weight } of ends) for (const [at, value] of node.value) values[at] += weight * value;
  return values;
}

function bestClass(probabilities) {
  if (data.costs) {
    const expected = data.costs.map((costs) => costs.reduce((sum, cost, at) => sum + cost * probabilities[at], 0));
    const least = Math.min(...expected);
    return classes[expected.findIndex((each) => each <= least * (1 + data.classTie))];
  }
  const highest = Math.max(...probabilities);
  return classes[probabilities.findIndex((each) => each >= highest - data.classTie)];
}

function pathTo(node) {
  const path = [];
  for (let above = node; above; above = above.parent) path.push(above);
  return path.reverse();
}

function startForm(diagram) {
  const fields = columns.map((_, at) => byId(`field-${at}`));
  const remark = (text) => element("p", { class: "remark" }, text);

  function show(answer, values, reasons) {
    byId("answer").textContent = answer;
    byId("answer").dataset.values = JSON.stringify(values);
    fill(byId("reasons"), reasons);
  }

  function withhold(why) {
    show("", [], [remark(why)]);
    diagram.light([], []);
  }

  function answer({ lights }) {
    const unfinished = fields.findIndex((field) => field.validity.badInput);
    if (unfinished >= 0) return withhold(say("bad value", { column: columns[unfinished].name }));
    const visits = trace(fields.map((field, at) => cellOf(field, columns[at])));
    const ends = visits.filter((visit) => visit.answers);
    const values = blendedValues(ends);
    const { node: end } = ends.reduce((best, visit) => (visit.weight > best.weight ? visit : best));
    const reasons = classes.length ? [classBars([...values.entries()], 3, percentText)] : [];
    if (!lights) reasons.push(remark(say("try hint")));
    else if (ends.length > 1) reasons.push(remark(say("blended")));
    else if (end.test) reasons.push(remark(say("stayed", { column: columnName(end) })));
    // Only trees of classes blend, so a number is always one node's own.
    show(classes.length ? bestClass(values).name : end.answer, values, reasons);
    if (lights) diagram.light(visits.map((visit) => visit.node), pathTo(end));
    else diagram.light([], []);
  }

  const form = byId("row");
  form.addEventListener("input", () => answer({ lights: true }));
  // A date that is partly typed fires no input event.
  form.addEventListener("keyup", ({ target }) => target.type.startsWith("date") && answer({ lights: true }));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => {
    for (const field of fields) field.value = "";
    answer({ lights: false });
  });
  answer({ lights: false });
}
