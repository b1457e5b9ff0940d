
// Places the unfolded nodes, top down. Sibling subtrees slide together until their outlines touch.

const SIBLING_GAP = 12;

/**
 * Sets `x` (the centre) and `y` (the top) of each drawn node, and gives them with their bounds.
 * An outline lists a subtree's reach layer by layer, deepest first, so a parent adds its own
 * layer with a push; `shift` moves the whole list at once.
 */
function layOut(open) {
  const drawn = [root];
  for (const node of drawn) if (open.has(node)) for (const child of node.children) drawn.push(child);

  const outlines = new Map();
  for (const node of drawn.toReversed()) {
    const outline = open.has(node) ? packChildren(node, outlines) : { left: side(), right: side() };
    const half = (sizeOf(node).room + SIBLING_GAP) / 2;
    outline.left.reach.push(-half - outline.left.shift);
    outline.right.reach.push(half - outline.right.shift);
    outlines.set(node, outline);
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

const side = () => ({ reach: [], shift: 0 });
const reachAt = ({ reach, shift }, layer) => reach[reach.length - 1 - layer] + shift;
const sharedLayers = (one, other) => Math.min(one.reach.length, other.reach.length);

/** Sets each child's `offset` from `node`, and gives the outline of them all. */
function packChildren(node, outlines) {
  let whole = null;
  for (const child of node.children) {
    const next = outlines.get(child);
    child.offset = 0;
    for (let layer = 0; whole && layer < sharedLayers(whole.right, next.left); layer++) {
      child.offset = Math.max(child.offset, reachAt(whole.right, layer) - reachAt(next.left, layer));
    }
    next.left.shift += child.offset;
    next.right.shift += child.offset;
    whole = whole ? { left: cover(next.left, whole.left), right: cover(whole.right, next.right) } : next;
  }
  const middle = node.children.at(-1).offset / 2;
  for (const child of node.children) child.offset -= middle;
  whole.left.shift -= middle;
  whole.right.shift -= middle;
  return whole;
}

/** `front`, continued by `behind` where that is deeper. */
function cover(behind, front) {
  if (front.reach.length >= behind.reach.length) return front;
  for (let layer = 0; layer < front.reach.length; layer++) {
    behind.reach[behind.reach.length - 1 - layer] = reachAt(front, layer) - behind.shift;
  }
  return behind;
}
