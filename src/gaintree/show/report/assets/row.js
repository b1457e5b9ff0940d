
// The form. It routes a row as gaintree.tree.routing does, adding up in the same order.

const DAY = 86_400_000;
const NUMBER = /^([-+]?)([^-+\d.,]*)([\d.,' ]*\d)(?:[eE]([-+]?\d{1,3}))?(.*)$/;
const CLOCK = /^(\d{1,6}):([0-5]\d)(?::([0-5]\d))?$/;

/** A number in its column's notation; undefined for any other text. */
function numberOf(text, { shape, thousands, unit, powers, doubtful }) {
  const [, sign, before, digits, exponent = 0, after] = text.match(NUMBER)?.map((part) => part?.trim()) ?? [];
  const power = new Map(powers).get(after);
  if (power === undefined || !digits.match(shape) || (before && (before !== unit || after === unit))) return;
  const bare = digits.replaceAll(thousands, "").replace(/[ ']/g, "").replace(",", ".");
  // Moving the exponent gives the double nearest to a percentage; dividing may not.
  const number = Number(`${sign}${bare}e${Number(exponent) + power}`);
  const hasLostUnit = !power && Math.abs(number) > doubtful[0] && Math.abs(number) < doubtful[1];
  if (Number.isFinite(number) && !hasLostUnit) return number;
}

function secondsOf(text) {
  const [, hours, minutes, seconds = 0] = text.match(CLOCK) ?? [];
  if (hours) return hours * 3600 + minutes * 60 + Number(seconds);
}

/** A field as the tree holds it: a number, days, microseconds or a level's code. NaN if blank, undefined if unreadable. */
function cellOf(field, column) {
  const text = field.value.trim();
  if (field.validity.badInput) return;
  if (!text || column.missing?.includes(text)) return NaN;
  if (column.kind === "category") return Number(text);
  if (column.kind !== "number") return column.kind === "date" ? Math.round(field.valueAsNumber / DAY) : field.valueAsNumber * 1000;
  const number = column.clock ? secondsOf(text) : numberOf(text, column);
  return column.missing.some((each) => each && Number(each) === number) ? NaN : number;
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

/** Why a row went as it did at a test, if the branch's own condition does not say. */
function surpriseAt(node, cell) {
  const { test } = node;
  const taken = branchTaken(test, cell);
  const fields = { column: columnName(node), branch: node.children[taken]?.edge.full };
  if (taken === data.stay) return say("stayed", fields);
  if (taken === data.blend) return say("blank shared", fields);
  if (Number.isNaN(cell)) return say(test.sawBlank ? "blank seen" : "blank unseen", fields);
  if (test.binary && cell !== 0 && cell !== 1) return say("value not binary", fields);
  if (Object.keys(test.levels ?? {}).length && !(cell in test.levels)) return say("value unseen", fields);
}

function startForm() {
  const fields = columns.map((_, at) => byId(`field-${at}`));

  function show(answer, values, reasons) {
    byId("answer").textContent = answer;
    byId("answer").dataset.values = JSON.stringify(values);
    fill(byId("reasons"), reasons);
  }

  function withhold(why) {
    show("", [], why.map(remark));
    diagram.light([], []);
  }

  function answer() {
    const cells = fields.map((field, at) => cellOf(field, columns[at]));
    const isUnreadable = (_, at) => cells[at] === undefined;
    const why = columns.filter(isUnreadable).map(({ name, example }) => say(example ? "bad number" : "bad value", { column: name, example }));
    fields.forEach((field, at) => (field.ariaInvalid = isUnreadable(field, at)));
    if (why.length) return withhold(why);
    const visits = trace(cells);
    const ends = visits.filter((visit) => visit.answers);
    const values = blendedValues(ends);
    const { node: end } = ends.reduce((best, visit) => (visit.weight > best.weight ? visit : best));
    const reached = visits.map((visit) => visit.node);
    const surprises = new Set(reached.map((node) => node.test && surpriseAt(node, cells[node.test.column])));
    const reasons = [...surprises].filter(Boolean).map(remark);
    if (classes.length) reasons.unshift(classBars([...values.entries()], 3, percentText));
    // Only trees of classes blend, so a number is always one node's own.
    show(classes.length ? bestClass(values).name : end.answer, values, reasons);
    diagram.light(reached, pathTo(end));
  }

  function start() {
    for (const field of fields) field.ariaInvalid = false;
    withhold([say("try hint")]);
  }

  const form = byId("row");
  form.addEventListener("input", answer);
  // A date that is partly typed fires no input event.
  form.addEventListener("keyup", ({ target }) => target.type.startsWith("date") && answer());
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", start);
  start();
}
