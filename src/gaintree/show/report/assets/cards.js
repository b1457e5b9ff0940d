
// The boxes, labels and edges of the tree, and the room that each needs.

const CARD_HEIGHT = data.rates ? 75 : 58;
const EDGE_HEIGHT = 42;
const LABEL_GAP = 7;
const LINE_HEIGHT = 15;
const WIDEST_CARD = 230;
const WIDEST_LABEL = 150;
const LABEL_LINES = 2;
const MOST_IN_MIX = 30;

const ruler = document.createElement("canvas").getContext("2d");
const { fontFamily } = getComputedStyle(document.body);

function textWidth(text, font = "12px") {
  ruler.font = `${font} ${fontFamily}`;
  // The page's digits all have one width.
  return Math.ceil(ruler.measureText(text.replace(/\d/g, "0")).width);
}

const headingOf = (node) => (node.test ? columnName(node) : node.answer);
const tagOf = (node) => `#${node.id}${node.edit ? "✎" : ""}`;

/** The lines under a heading: a rate with its lift, then its counts; or else one line. */
function detailsOf({ rate, line }) {
  if (rate) return [[rate[0], rate.at(-1)].filter(Boolean).join(" · "), rate.slice(1, -1).join(" · ")];
  return [line];
}

/** An edge's levels on a few lines. Those that do not fit are counted. */
function labelLines({ items, note }) {
  const lines = [items[0]];
  let shown = 1;
  for (; shown < items.length; shown++) {
    const longer = `${lines.at(-1)}, ${items[shown]}`;
    if (textWidth(longer) <= WIDEST_LABEL) lines[lines.length - 1] = longer;
    else if (lines.length < LABEL_LINES) lines.push(`${lines.pop()},`, items[shown]);
    else break;
  }
  const rest = `${shown < items.length ? `+${countText(items.length - shown)}` : ""} ${note}`.trim();
  if (!rest) return lines;
  const ended = `${lines.at(-1)} ${rest}`;
  return textWidth(ended) <= WIDEST_LABEL ? lines.with(-1, ended) : [...lines, rest];
}

function sizeOf(node) {
  if (!node.size) {
    const details = detailsOf(node).map((line, at) => (node.rate && !at ? textWidth(line, "bold 12px") + 4 : textWidth(line)));
    const tagWidth = textWidth(tagOf(node), "11px");
    const texts = Math.max(textWidth(headingOf(node), "bold 13px") + tagWidth + 4, ...details);
    const width = clamp(texts + 16, node.test ? 96 : 72, WIDEST_CARD);
    const lines = node.edge ? labelLines(node.edge) : [];
    const labelWidth = Math.min(Math.max(0, ...lines.map((line) => textWidth(line))) + 14, WIDEST_CARD);
    const labelHeight = lines.length * LINE_HEIGHT + LABEL_GAP;
    node.size = { width, tagWidth, lines, labelWidth, labelHeight, room: Math.max(width, labelWidth) };
  }
  return node.size;
}

/** The classes of a node's rows, or their mean and standard deviation on a shared track. */
function mixBar(node) {
  if (node.counts) {
    // Slivers of hundreds of classes would slow every redraw, so the rest of the track stays bare.
    const largest = new Set(node.counts.toSorted((a, b) => b[1] - a[1]).slice(0, MOST_IN_MIX));
    const parts = node.counts
      .filter((each) => largest.has(each))
      .map(([at, count]) => element("i", { style: `flex:${count / node.rows};background:${classes[at].colour}` }));
    return element("div", { class: "mix" }, ...parts);
  }
  if (!node.spread) return "";
  const [low, mean, high] = node.spread.map((place) => 100 * place);
  return element(
    "div",
    { class: "mix" },
    element("i", { class: "deviation", style: `left:${low}%;width:${high - low}%;background:${node.colour}` }),
    element("i", { class: "mean", style: `left:${mean}%` }),
  );
}

function cardOf(node, isOpen) {
  const { width, tagWidth } = sizeOf(node);
  const details = detailsOf(node);
  const lines = details.map((line) => [line]);
  if (node.rate) lines[0] = [element("em", {}, node.rate[0]), details[0].slice(node.rate[0].length)];
  const card = element(
    "div",
    {
      id: `node-${node.id}`,
      class: node.test ? "card" : "card leaf",
      role: "treeitem",
      title: [node.edge?.full, headingOf(node), ...details].filter(Boolean).join("\n"),
      "aria-level": node.depth + 1,
      "data-node": node.id,
      style: `left:${node.x - width / 2}px;top:${node.y}px;width:${width}px;height:${CARD_HEIGHT}px;
        --tag:${tagWidth}px;--colour:${node.colour};--on-colour:${node.ink}`,
    },
    element("small", {}, tagOf(node)),
    element("b", {}, headingOf(node)),
    ...lines.map((parts) => element("span", {}, ...parts)),
    mixBar(node),
  );
  if (node.test) {
    card.setAttribute("aria-expanded", isOpen);
    const about = { class: "toggle", tabindex: -1, title: say(isOpen ? "fold" : "unfold") };
    card.append(element("button", about, isOpen ? "−" : `+ ${node.leaves}`));
  }
  return card;
}

function conditionOf(node) {
  const { lines, labelWidth } = sizeOf(node);
  const style = `left:${node.x}px;top:${node.y - LABEL_GAP}px;max-width:${labelWidth}px`;
  const about = { class: "condition", title: node.edge.full, "data-node": node.id, style };
  return element("div", about, ...lines.map((line) => element("span", {}, line)));
}

function edgeOf(node) {
  const { parent } = node;
  const start = parent.y + CARD_HEIGHT;
  const [middle, end] = [start + EDGE_HEIGHT / 2, start + EDGE_HEIGHT - 2];
  const path = document.createElementNS(byId("edges").namespaceURI, "path");
  path.setAttribute("d", `M${parent.x} ${start}C${parent.x} ${middle + 8} ${node.x} ${middle - 8} ${node.x} ${end}V${node.y}`);
  path.setAttribute("stroke-width", 1.5 + (10 * node.rows) / (root.rows || 1));
  return path;
}
