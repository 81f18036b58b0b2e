// Saves a table with the rows that are on screen, in their order. The text of each row was written by bench.tables.
"use strict";
{
  // Rows sort within their group, so those on screen move up into the first of their group's places.
  function rowsByPlace(table) {
    const places = [];
    for (const group of table.tBodies) {
      const rows = [...group.querySelectorAll("tr[data-row]")];
      const first = Math.min(...rows.map((row) => row.dataset.row));
      rows.filter((row) => !row.hidden).forEach((row, at) => { places[first + at] = Number(row.dataset.row); });
    }
    return places;
  }

  // `parts` are those of bench.tables.table.Rendering. A group with no row left loses its heading, and a page of LaTeX its frame.
  function assemble({ lines, parts, separator }, places) {
    const rowsOf = ([, start, stop]) => places.slice(start, stop).filter(Number.isInteger);
    const pages = new Set(parts.filter((part) => rowsOf(part).length).map((part) => part[5]));
    return parts.map((part) => {
      const [[before, start, stop, after, block, page], rows] = [part, rowsOf(part)];
      const isEmpty = start < stop ? !rows.length && parts.length > 1 : page && !pages.has(page);
      return isEmpty ? "" : before + rows.map((row) => lines[block][row]).join(separator) + after;
    }).join("");
  }

  async function save(links, link) {
    const order = rowsByPlace(links.closest(".table").querySelector("table"));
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
