// Saves a table with the rows that are on screen, in their order. The text of each row was written by bench.tables.
"use strict";
{
  function assemble({ lines, parts, separator }, order) {
    const texts = parts.map(([before, start, stop, after, block]) => {
      const rows = order.slice(start, stop).map((row) => lines[block][row]);
      const filteredOut = start > 0 && start < stop && !rows.length;
      return filteredOut ? "" : before + rows.join(separator) + after;
    });
    return texts.join("");
  }

  async function save(links, link) {
    const table = links.closest(".table").querySelector("table");
    const order = [...table.querySelectorAll("tr[data-row]:not([hidden])")].map((row) => Number(row.dataset.row));
    const documents = await bench.load(`${links.dataset.stem}.js`);
    bench.save(link.download, new Blob([assemble(documents[link.dataset.format], order)]));
  }

  bench.each(".table .downloads[data-stem]", (links) => {
    links.addEventListener("click", (event) => {
      if (!event.target.dataset.format) return;
      event.preventDefault();
      save(links, event.target);
    });
  });
}
