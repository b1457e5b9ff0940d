
// Filters and sorts the table of segments. Paper gets more of its rows than the screen does at first.

const MORE_RULES = 100;

function startRules() {
  const body = byId("rule-rows");
  const rows = [...body.rows];
  const printed = Number(byId("segments").dataset.printed);
  let shown = Number(byId("segments").dataset.shown);

  function draw() {
    const text = byId("filter").value.trim().toLowerCase();
    const answer = byId("wanted").value;
    const least = Number(byId("least").value.replace(/[,\s]/g, ""));
    byId("least").ariaInvalid = Number.isNaN(least);
    let found = 0;
    for (const row of rows) {
      const node = nodes[row.dataset.node];
      const fits = row.cells[1].textContent.toLowerCase().includes(text) && (!answer || answer === `=${node.answer}`) && !(node.rows < least);
      found += fits;
      row.hidden = !fits || found > Math.max(shown, printed);
      row.classList.toggle("spare", found > shown);
    }
    const count = (most) => say("shown", { shown: countText(Math.min(found, most)), n: countText(rows.length) });
    byId("rule-count").textContent = count(shown);
    byId("printed-count").textContent = count(Math.max(shown, printed));
    byId("more-rules").hidden = found <= shown;
  }

  /** Highest first, and the other way at a second click. Blanks stay last. */
  function sortBy(heading) {
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const keys = new Map(rows.map((row) => [row, sign * (row.cells[heading.cellIndex].dataset.value || sign * Infinity)]));
    fill(body, rows.sort((one, other) => keys.get(one) - keys.get(other) || 0));
    draw();
  }

  for (const button of document.querySelectorAll("[data-sort]")) {
    button.addEventListener("click", () => sortBy(button.closest("th")));
  }
  byId("filters").addEventListener("input", draw);
  byId("more-rules").addEventListener("click", () => {
    shown += MORE_RULES;
    draw();
  });
  draw();
}
