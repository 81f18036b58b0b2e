// Narrows the front page's matrix to some models and tasks.
"use strict";
if (document.querySelector("#narrow")) {
  const form = document.querySelector("#narrow");
  const table = document.querySelector("#matrix");
  const kinds = JSON.parse(form.dataset.kinds);
  const rows = [...table.querySelectorAll("tr[data-row]")];
  const values = bench.bind(form);

  bench.watch(() => {
    const { search, models, tasks } = values();
    for (const row of [table.tHead.rows[0], ...rows]) {
      kinds.columns.forEach((kind, index) => {
        row.cells[index + 1].hidden = Boolean(tasks) && kind !== tasks;
      });
    }
    for (const row of rows) {
      const named = row.cells[0].textContent.toLowerCase().includes(search.trim().toLowerCase());
      const scored = row.querySelector("td:not([hidden]) a");
      row.hidden = !named || !scored || (Boolean(models) && kinds.rows[row.dataset.row] !== models);
    }
    for (const group of table.tBodies) group.hidden = !group.querySelector("tr[data-row]:not([hidden])");
    const shown = rows.filter((row) => !row.hidden).length;
    form.querySelector("output").textContent = shown < rows.length ? `${shown} of ${rows.length} models` : "";
  });
}
