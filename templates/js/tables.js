// Sortable tables, the switches that choose between tables, and sections that remember being open.
"use strict";
{
  function compareCells(a, b, sign) {
    if (a.dataset.value === undefined) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const [x, y] = [a.dataset.value, b.dataset.value];
    return x === "" || y === "" ? (x === "") - (y === "") : sign * (x - y); // empty cells go last either way
  }

  // Rows sort within their group. The state is a column number, negative for descending.
  function makeSortable(table) {
    const key = table.dataset.sortKey ?? `sort-${table.id}`;
    const headers = [...table.tHead.rows[0].cells];
    const groups = [...table.tBodies].map((body) => [body, [...body.querySelectorAll("tr:not(.group)")]]);
    headers.forEach((header, index) => {
      if ("unsorted" in header.dataset) return;
      const first = (index + 1) * (header.classList.contains("num") && !("ascending" in header.dataset) ? -1 : 1);
      const onclick = () => bench.update({ [key]: Number(bench.state().get(key)) === first ? -first : first });
      header.append(bench.element("button", { type: "button", onclick }, ...header.childNodes));
    });
    let shown = 0;
    bench.watch(() => {
      const wanted = Number(bench.state().get(key));
      const order = headers[Math.abs(wanted) - 1] ? wanted : 0;
      if (order === shown) return;
      shown = order;
      const column = Math.abs(order) - 1;
      headers.forEach((header, index) => {
        header.ariaSort = index !== column ? null : order > 0 ? "ascending" : "descending";
      });
      const byColumn = (a, b) => (order ? compareCells(a.cells[column], b.cells[column], Math.sign(order)) : 0);
      for (const [body, rows] of groups) body.append(...[...rows].sort(byColumn));
    });
  }

  function connectSwitches(form) {
    const values = bench.bind(form);
    bench.watch(() => {
      const chosen = Object.entries(values());
      for (const part of document.querySelectorAll("[data-scoring]")) {
        part.hidden = chosen.some(([name, value]) => part.dataset[name] !== value);
      }
    });
  }

  // The state lists the sections that are not as the page has them.
  function rememberSections(sections) {
    const usual = new Map(sections.map((section) => [section, section.open]));
    bench.watch(() => {
      const toggled = bench.state().getAll("toggle");
      for (const section of sections) section.open = usual.get(section) !== toggled.includes(section.id);
    });
    const record = () => {
      const toggle = sections.filter((section) => section.open !== usual.get(section)).map((section) => section.id);
      if (String(toggle) !== String(bench.state().getAll("toggle"))) bench.update({ toggle });
    };
    for (const section of sections) section.addEventListener("toggle", record);
  }

  document.querySelectorAll("table.sortable").forEach(makeSortable);
  document.querySelectorAll("form[data-switches]").forEach(connectSwitches);
  rememberSections([...document.querySelectorAll("details[id]")]);
}
