// A form[data-filters] hides the rows of the tables that this selector names: by its search box, and by a menu for any of a row's values.
"use strict";
for (const form of document.querySelectorAll("form[data-filters]")) {
  const values = bench.bind(form);
  const [box, output] = ["[type=search]", "output"].map((selector) => form.querySelector(selector));
  const names = (row) => [...row.querySelector("th").childNodes].map((node) => node.textContent);

  function filter(table) {
    const chosen = Object.entries(values());
    const fits = (own) => chosen.every(([key, value]) => !value || !(key in own) || own[key] === value);
    const rows = [...table.querySelectorAll("tr[data-row]")];
    const shown = new Set(bench.search(rows, box?.value ?? "", names).filter((row) => fits(JSON.parse(row.dataset.values ?? "{}"))));
    for (const row of rows) row.hidden = !shown.has(row);
    for (const group of table.tBodies) group.hidden = !group.querySelector("tr[data-row]:not([hidden])");
    if (!table.closest("[hidden]")) output.textContent = shown.size < rows.length ? `${shown.size} of ${rows.length} ${output.dataset.noun}` : "";
  }

  // Once the switches are set, which say what table is on screen.
  addEventListener("DOMContentLoaded", () => bench.each(form.dataset.filters, (table) => bench.watch(() => filter(table))));
  bench.watch(values);
}
