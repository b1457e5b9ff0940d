
// Places the unfolded nodes, top down. Sibling subtrees slide together until their outlines touch.

const SIBLING_GAP = 12;

/**
 * Sets `x` (the centre) and `y` (the top) of each drawn node, and gives them with their bounds.
 * An outline lists a subtree's left and right ends, layer by layer from the top.
 */
function layOut(open) {
  const drawn = [root];
  for (const node of drawn) if (open.has(node)) for (const child of node.children) drawn.push(child);

  const outlines = new Map();
  for (const node of drawn.toReversed()) {
    const half = (sizeOf(node).room + SIBLING_GAP) / 2;
    const below = open.has(node) ? pack(node.children, outlines) : [];
    outlines.set(node, [{ left: -half, right: half }, ...below]);
  }

  const labelHeights = [];
  for (const node of drawn) {
    labelHeights[node.depth] = Math.max(labelHeights[node.depth] ?? 0, sizeOf(node).labelHeight);
  }
  const bounds = { left: 0, right: 0, bottom: 0 };
  for (const node of drawn) {
    const { parent } = node;
    node.x = parent ? parent.x + node.offset : 0;
    node.y = parent ? parent.y + CARD_HEIGHT + EDGE_HEIGHT + labelHeights[node.depth] : 0;
    bounds.left = Math.min(bounds.left, node.x - sizeOf(node).room / 2);
    bounds.right = Math.max(bounds.right, node.x + sizeOf(node).room / 2);
    bounds.bottom = Math.max(bounds.bottom, node.y + CARD_HEIGHT);
  }
  return { drawn, bounds };
}

/** Sets each child's `offset` from its parent, and gives the outline of them all. */
function pack(children, outlines) {
  const whole = [];
  for (const child of children) {
    const own = outlines.get(child);
    const overlaps = own.slice(0, whole.length).map(({ left }, layer) => whole[layer].right - left);
    child.offset = Math.max(0, ...overlaps);
    own.forEach(({ left, right }, layer) => {
      whole[layer] = { left: whole[layer]?.left ?? left + child.offset, right: right + child.offset };
    });
  }
  const middle = children.at(-1).offset / 2;
  for (const child of children) child.offset -= middle;
  return whole.map(({ left, right }) => ({ left: left - middle, right: right - middle }));
}
