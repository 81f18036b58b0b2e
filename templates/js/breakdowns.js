// The breakdowns: links from their cells to the explorer.
"use strict";
{
  // Written into the page, these links would double its size.
  bench.each("[data-by] table", (table) => {
    const models = [...table.tHead.rows[0].cells].map(({ dataset }) => dataset.key.replace(/ \S+$/, ""));
    for (const row of table.tBodies[0].rows) {
      const group = row.querySelector("th a").getAttribute("href");
      for (const cell of row.querySelectorAll("td[class^=s]")) {
        const href = `${group}&${new URLSearchParams({ model: models[cell.cellIndex] })}`;
        cell.prepend(bench.element("a", { href, tabIndex: -1 }, cell.firstChild)); // the row's link serves the keyboard
      }
    }
  });

  // A link to a search opens at its table.
  if (bench.state().get("q") || bench.state().get("type")) document.getElementById("family-filters")?.scrollIntoView();
}
