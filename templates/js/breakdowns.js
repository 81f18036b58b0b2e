// The breakdowns: links from their cells to the explorer, and searching the table of all families.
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

  function connectSearch(form) {
    const values = bench.bind(form);

    // An older link opens the section of one Rfam type.
    const opened = bench.state().getAll("toggle");
    const linkedType = [...form.querySelectorAll("option")].find((option) => opened.includes(option.dataset.section));
    if (linkedType) bench.update({ type: linkedType.value, toggle: "" });
    if (bench.state().get("q") || bench.state().get("type")) form.scrollIntoView();

    bench.each("[data-by=family] table", (table) => {
      const rows = [...table.tBodies[0].rows];
      bench.watch(() => {
        const { q, type } = values();
        const finds = bench.searcher(q.trim());
        for (const row of rows) {
          const [name, itsType] = ["th", "td.text"].map((cell) => row.querySelector(cell)?.textContent.trim() ?? "");
          row.hidden = !finds(`${name} ${itsType}`) || Boolean(type && type !== itsType);
        }
        const shown = rows.filter((row) => !row.hidden).length;
        document.getElementById("families-shown").textContent = shown ? `${shown} of ${rows.length} families` : "No family matches.";
      });
    });
    bench.watch(values);
  }

  document.querySelectorAll("#family-filters").forEach(connectSearch);
}
