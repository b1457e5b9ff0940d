
// The tree on screen. Only unfolded nodes are placed, and only those near the view are drawn.

const MARGIN = 24;
const READABLE_SCALE = 0.82;
const LEGIBLE_SCALE = 0.6;
const SCALES = [0.1, 2.5];
const LARGEST_FIT = 1.25;
// Drawn beyond the view's edges, so that a short pan needs no new elements.
const OVERSCAN = 400;
const DRAG_PIXELS = 4;

class Diagram {
  open = new Set();
  lit = new Set();
  unfoldedForRow = [];
  selected = root;
  view = { x: 0, y: 0, scale: 1 };
  viewport = byId("viewport");

  constructor() {
    this.#listenToPointers();
    this.viewport.addEventListener("keydown", (event) => this.#onKey(event));
    this.reset();
    showNode(root);
    new ResizeObserver(() => this.#show()).observe(this.viewport);
  }

  /** Open the most telling tests, as far as the whole stays readable. */
  reset() {
    this.unfoldedForRow = [];
    this.open = new Set(root.test ? [root] : []);
    for (const node of data.opening.slice(1).map((id) => nodes[id])) {
      if (!this.open.has(node.parent)) continue;
      this.open.add(node);
      if (this.#fittingScale(layOut(this.open).bounds) < READABLE_SCALE) this.open.delete(node);
    }
    this.#arrange(root);
    this.fit(READABLE_SCALE);
  }

  unfoldAll() {
    this.unfoldedForRow = [];
    this.open = new Set(nodes.filter((node) => node.test));
    this.#arrange(root);
    this.fit(LEGIBLE_SCALE);
  }

  /** Show the whole tree; or its top, if that would take a scale below `least`. */
  fit(least = SCALES[0]) {
    const { left, right, bottom } = this.bounds;
    const { clientWidth, clientHeight } = this.viewport;
    const scale = clamp(this.#fittingScale(this.bounds), least, LARGEST_FIT);
    const centre = (right - left) * scale <= clientWidth ? (left + right) / 2 : 0;
    const y = Math.max(MARGIN, (clientHeight - bottom * scale) / 2);
    this.view = { x: clientWidth / 2 - centre * scale, y, scale };
    this.#show();
  }

  zoom(factor, x = this.viewport.clientWidth / 2, y = this.viewport.clientHeight / 2) {
    const { view } = this;
    const scale = clamp(view.scale * factor, ...SCALES);
    const ratio = scale / view.scale;
    this.view = { x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio, scale };
    this.#show();
  }

  toggle(node) {
    if (!node.test) return;
    const { selected } = this;
    if (!this.open.delete(node)) this.open.add(node);
    this.#arrange(node);
    this.#bringIn(this.open.has(node) ? [...node.children, node] : [node]);
    if (this.selected !== selected) remember(this.selected);
  }

  select(node) {
    this.selected = node;
    const folded = pathTo(node).filter((above) => above !== node && !this.open.has(above));
    for (const above of folded) this.open.add(above);
    if (folded.length) this.#arrange(root);
    this.#bringIn([node]);
    showNode(node);
  }

  #choose(node) {
    this.select(node);
    remember(node);
  }

  /** Light the nodes that a row reaches. Of many, only the `main` path is unfolded. */
  light(reached, main) {
    this.lit = new Set(reached);
    this.viewport.classList.toggle("tracing", reached.length > 0);
    // What the last row unfolded is folded again, so that typing leaves no trail.
    for (const node of this.unfoldedForRow) this.open.delete(node);
    this.unfoldedForRow = main.slice(0, -1).filter((node) => !this.open.has(node));
    for (const node of this.unfoldedForRow) this.open.add(node);
    this.#arrange(root);
    if (this.#fittingScale(this.bounds) >= LEGIBLE_SCALE) return this.fit();
    this.#shrinkFor(main);
    this.#bringIn(main);
  }

  #shrinkFor(path) {
    if (!path.length) return;
    const xs = path.map((node) => node.x);
    const [left, right] = [Math.min(...xs) - WIDEST_CARD / 2, Math.max(...xs) + WIDEST_CARD / 2];
    const scale = this.#fittingScale({ left, right, bottom: path.at(-1).y + CARD_HEIGHT });
    const factor = Math.max(scale, LEGIBLE_SCALE) / this.view.scale;
    if (factor < 1) this.zoom(factor);
  }

  #fittingScale({ left, right, bottom }) {
    const { clientWidth, clientHeight } = this.viewport;
    return Math.min((clientWidth - 2 * MARGIN) / (right - left), (clientHeight - 2 * MARGIN) / bottom);
  }

  /** Lay out afresh, keeping `anchor` where it is on screen. */
  #arrange(anchor) {
    const { x = 0, y = 0 } = anchor;
    Object.assign(this, layOut(this.open), { covered: null });
    this.view.x += (x - anchor.x) * this.view.scale;
    this.view.y += (y - anchor.y) * this.view.scale;
    const wasSelected = this.selected;
    for (let above = wasSelected.parent; above; above = above.parent) {
      if (!this.open.has(above)) this.selected = above;
    }
    if (this.selected !== wasSelected) showNode(this.selected);
  }

  /** Pan just enough to see each node in turn, so that the last is surely in view. */
  #bringIn(wanted) {
    const { view, viewport } = this;
    for (const node of wanted) {
      const half = sizeOf(node).room / 2;
      const top = node.y - (node.parent ? sizeOf(node).labelHeight : 0);
      view.x = clamp(view.x, MARGIN - (node.x - half) * view.scale, viewport.clientWidth - MARGIN - (node.x + half) * view.scale);
      view.y = clamp(view.y, MARGIN - top * view.scale, viewport.clientHeight - MARGIN - (node.y + CARD_HEIGHT) * view.scale);
    }
    this.#show();
  }

  /** The part of the layout that lies within `beyond` pixels of the view. */
  #area(beyond) {
    const { x, y, scale } = this.view;
    return {
      left: (-beyond - x) / scale,
      top: (-beyond - y) / scale,
      right: (this.viewport.clientWidth + beyond - x) / scale,
      bottom: (this.viewport.clientHeight + beyond - y) / scale,
    };
  }

  #show() {
    const { view, covered } = this;
    byId("canvas").style.transform = `translate(${view.x}px,${view.y}px) scale(${view.scale})`;
    const { left, top, right, bottom } = this.#area(0);
    if (!covered || left < covered.left || right > covered.right || top < covered.top || bottom > covered.bottom) {
      this.covered = this.#area(OVERSCAN * Math.min(1, view.scale));
      this.#draw(this.covered);
    }
    const id = `node-${this.selected.id}`;
    this.viewport.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    byId(id)?.setAttribute("aria-selected", true);
    this.viewport.setAttribute("aria-activedescendant", id);
  }

  #draw({ left, top, right, bottom }) {
    const [edges, litEdges, boxes] = [[], [], []];
    for (const node of this.drawn) {
      const { parent = node, x } = node;
      if (node.y + 2 * CARD_HEIGHT < top || parent.y > bottom) continue;
      if (Math.max(x, parent.x) + WIDEST_CARD < left || Math.min(x, parent.x) - WIDEST_CARD > right) continue;
      const isLit = this.lit.has(node);
      const parts = node.parent ? [edgeOf(node)] : [];
      (isLit ? litEdges : edges).push(...parts);
      if (x + WIDEST_CARD >= left && x - WIDEST_CARD <= right) {
        const card = cardOf(node, this.open.has(node));
        const own = node.parent ? [conditionOf(node), card] : [card];
        boxes.push(...own);
        parts.push(...own);
      }
      if (isLit) for (const part of parts) part.classList.add("lit");
    }
    fill(byId("edges"), edges.concat(litEdges));
    fill(byId("cards"), boxes);
  }

  #pan(x, y) {
    this.view.x += x;
    this.view.y += y;
    this.#show();
  }

  #listenToPointers() {
    const { viewport } = this;
    const pointers = new Map();
    let travelled = 0;
    const zoomAt = (factor, { clientX, clientY }) => {
      const box = viewport.getBoundingClientRect();
      this.zoom(factor, clientX - box.left, clientY - box.top);
    };
    const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);

    viewport.addEventListener("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, event);
      travelled = 0;
    });
    addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last) return;
      pointers.set(event.pointerId, event);
      travelled += distance(event, last);
      if (travelled > DRAG_PIXELS) viewport.setPointerCapture(event.pointerId);
      const other = [...pointers.values()].find((each) => each !== event);
      // The tree follows the point midway between two fingers.
      this.#pan((event.clientX - last.clientX) / pointers.size, (event.clientY - last.clientY) / pointers.size);
      if (!other) return;
      const middle = { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 };
      zoomAt(distance(event, other) / distance(last, other) || 1, middle);
    });
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => pointers.delete(event.pointerId));
    }
    viewport.addEventListener("click", ({ target, detail }) => {
      const node = nodes[target.closest("[data-node]")?.dataset.node];
      if (!node || travelled > DRAG_PIXELS) return;
      viewport.focus({ preventScroll: true });
      if (target.closest(".toggle") || detail === 2) this.toggle(node);
      else this.#choose(node);
    });
    // A plain wheel is left to scroll the page. A touchpad's pinch arrives with Ctrl held.
    const onWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomAt(Math.exp(-clamp(event.deltaY, -25, 25) / 120), event);
    };
    viewport.addEventListener("wheel", onWheel, { passive: false });
  }

  #onKey(event) {
    const node = this.selected;
    const goTo = (next) => next && this.#choose(next);
    const layer = this.drawn.filter((each) => each.depth === node.depth);
    const action = {
      ArrowUp: () => goTo(node.parent),
      ArrowDown: () => goTo(node.children[0]),
      ArrowLeft: () => goTo(layer[layer.indexOf(node) - 1]),
      ArrowRight: () => goTo(layer[layer.indexOf(node) + 1]),
      Home: () => goTo(root),
      Enter: () => this.toggle(node),
      " ": () => this.toggle(node),
      "+": () => this.zoom(1.25),
      "=": () => this.zoom(1.25),
      "-": () => this.zoom(0.8),
      0: () => this.fit(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
}
