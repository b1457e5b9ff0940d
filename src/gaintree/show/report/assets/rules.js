
// The table of rules: filtered, sorted, and drawn a page at a time.

const FIRST_RULES = 15;
const MORE_RULES = 100;

function startRules(diagram) {
  const all = data.rules.map((rule, at) => ({ ...rule, number: at + 1, leaf: nodes[rule.node] }));
  let [sort, limit] = ["", FIRST_RULES];

  function rowOf({ number, conditions, figures, leaf }) {
    const row = element(
      "tr",
      {},
      element("td", { class: "number" }, element("button", {}, String(number))),
      element("td", {}, conditions),
      element("td", {}, element("i", { class: "swatch", style: `background:${leaf.colour}` }), leaf.answer),
      ...data.ruleHeadings.map(([name]) => element("td", { class: "number" }, figures[name][1])),
    );
    row.addEventListener("click", () => {
      if (!getSelection().isCollapsed) return;
      diagram.select(leaf);
      byId("tree").scrollIntoView();
      diagram.viewport.focus({ preventScroll: true });
    });
    return row;
  }

  function draw() {
    const wanted = byId("filter").value.trim().toLowerCase();
    const found = all.filter((rule) => `${rule.conditions} ${rule.leaf.answer}`.toLowerCase().includes(wanted));
    if (sort) found.sort((one, other) => other.figures[sort][0] - one.figures[sort][0]);
    const shown = found.slice(0, limit);
    fill(byId("rule-rows"), shown.map(rowOf));
    byId("rule-count").textContent = say("shown", { shown: countText(shown.length), n: countText(found.length) });
    byId("more-rules").hidden = shown.length === found.length;
  }

  for (const button of document.querySelectorAll("[data-sort]")) {
    button.addEventListener("click", () => {
      sort = button.dataset.sort;
      document.querySelector("[aria-sort]").removeAttribute("aria-sort");
      button.parentElement.setAttribute("aria-sort", sort ? "descending" : "ascending");
      draw();
    });
  }
  byId("filter").addEventListener("input", draw);
  byId("more-rules").addEventListener("click", () => {
    limit += MORE_RULES;
    draw();
  });
  draw();
}
