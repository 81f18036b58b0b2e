// What every table does: sort, mark the chosen model, and tell of columns that are off screen.
"use strict";
{
  // Either way, scores of too few RNAs go after the others, and empty cells last.
  const doubt = (cell) => (cell.dataset.value === "" ? 2 : Number("few" in cell.dataset));

  function compareCells(a, b, sign) {
    if (a.dataset.value === undefined) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    return doubt(a) - doubt(b) || sign * (a.dataset.value - b.dataset.value);
  }

  // An order is a column's key or number, after a minus if it descends.
  function parseOrder(order, keys) {
    const name = order.replace(/^-/, "");
    const column = keys.includes(name) ? keys.indexOf(name) : Number(name) - 1;
    return keys[column] ? { column, sign: name === order ? 1 : -1 } : null;
  }

  // Rows sort within their group.
  function makeSortable(table) {
    const stateKey = table.dataset.sortKey ?? `sort-${table.id}`;
    const headers = [...table.tHead.rows[0].cells];
    const keys = headers.map((header, index) => ("unsorted" in header.dataset ? null : header.dataset.key ?? `${index + 1}`));
    const groups = [...table.tBodies].map((body) => [body, [...body.querySelectorAll("tr:not(.group)")]]);
    headers.forEach((header, index) => {
      if (!keys[index]) return;
      const highestFirst = header.classList.contains("num") && !("ascending" in header.dataset);
      const onclick = () => {
        const descending = header.ariaSort ? header.ariaSort === "ascending" : highestFirst;
        bench.update({ [stateKey]: (descending ? "-" : "") + keys[index] });
      };
      const heading = header.querySelector(".heading") ?? header;
      heading.append(bench.element("button", { type: "button", onclick }, ...heading.childNodes));
    });
    const note = bench.element("p", { className: "caption", hidden: true }, `Groups of fewer than ${table.dataset.tooFew} sort last either way, since their scores are mostly chance.`);
    if (table.dataset.tooFew) table.closest(".table").prepend(note);
    let shown = "";
    bench.watch(() => {
      const wanted = bench.state().get(stateKey) ?? "";
      if (wanted === shown) return;
      shown = wanted;
      const order = parseOrder(wanted, keys);
      headers.forEach((header) => header.removeAttribute("aria-sort"));
      note.hidden = !order || !table.querySelector(`td:nth-child(${order.column + 1})[data-few]`);
      if (order) headers[order.column].ariaSort = order.sign > 0 ? "ascending" : "descending";
      const byColumn = (a, b) => (order ? compareCells(a.cells[order.column], b.cells[order.column], order.sign) : 0);
      for (const [body, rows] of groups) body.append(...rows.toSorted(byColumn));
    });
  }

  // A link from another page can point at one model's row.
  function followChosenModel(table) {
    bench.watch(() => {
      const chosen = bench.state().get("model");
      for (const link of table.querySelectorAll("a.model")) link.closest("tr").classList.toggle("chosen", link.textContent === chosen);
    });
    if (!hasScrolled && table.offsetParent) {
      hasScrolled = true;
      table.querySelector("tr.chosen")?.scrollIntoView({ block: "center" });
    }
  }

  // Says so while some of a frame's width is off screen.
  function hintAtMore(frame) {
    const hint = bench.element("div", { className: "more", ariaHidden: "true", hidden: true });
    frame.before(hint);
    const update = () => {
      const more = frame.scrollWidth - frame.clientWidth - frame.scrollLeft > 2;
      hint.hidden = frame.scrollWidth - frame.clientWidth <= 2;
      hint.textContent = more ? "Scroll for more →" : "← Scroll back";
      frame.classList.toggle("cut-off", more);
    };
    frame.addEventListener("scroll", update, { passive: true });
    const observer = new ResizeObserver(() => requestAnimationFrame(update));
    for (const node of [frame, ...frame.children]) observer.observe(node);
  }

  let hasScrolled = false;
  bench.hintAtMore = hintAtMore;
  bench.each("table.sortable", makeSortable);
  bench.each(".scroll", hintAtMore);
  addEventListener("DOMContentLoaded", () => bench.each("table.board", followChosenModel)); // once the switches are set
}
