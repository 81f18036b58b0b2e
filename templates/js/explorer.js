// The explorer's list: search, filter, sort and page through every test RNA, worst first.
"use strict";
{
  const { element } = bench;
  const byId = (id) => document.getElementById(id);
  const { folder } = byId("explorer").dataset;
  const PAGE = 25;
  const headers = [...document.querySelectorAll("#rnas th[data-key]")];
  const sortState = () => bench.state().get("sort") ?? "f1";
  const values = bench.bind(byId("filters"));
  let latest = 0;

  byId("filters").addEventListener("input", () => bench.update({ page: "" }));
  for (const header of headers) {
    const { key } = header.dataset;
    header.firstChild.onclick = () => bench.update({ sort: sortState() === key ? `-${key}` : key, page: "" });
  }

  function matching(rnas, f1, chosen) {
    const words = chosen.q.toLowerCase().split(/\s+/);
    return rnas.id
      .map((id, index) => {
        const [family, type] = rnas.families[rnas.family[index]];
        return { index, id, family, type, length: rnas.length[index], knotted: rnas.knotted[index], f1: f1[index] };
      })
      .filter((row) =>
        words.every((word) => `${row.id} ${row.family}`.toLowerCase().includes(word)) &&
        ["family", "type"].every((key) => !chosen[key] || chosen[key] === row[key]) &&
        row.length >= (chosen.min || 0) && row.length <= (chosen.max || Infinity) &&
        (!chosen.knot || (chosen.knot === "yes") === row.knotted > 0));
  }

  function sort(rows) {
    const [key, sign] = [sortState().replace("-", ""), sortState().startsWith("-") ? -1 : 1];
    for (const header of headers) header.ariaSort = header.dataset.key !== key ? null : sign > 0 ? "ascending" : "descending";
    return rows.sort((a, b) => (a[key] === null) - (b[key] === null) || sign * ((a[key] > b[key]) - (a[key] < b[key])));
  }

  function step(id, changes) {
    Object.assign(byId(id), { disabled: !changes, onclick: () => bench.update(changes) });
  }

  function showList(rows, current) {
    const last = Math.max(1, Math.ceil(rows.length / PAGE));
    const page = Math.min(last, Math.max(1, parseInt(bench.state().get("page"), 10) || 1));
    const shown = rows.slice((page - 1) * PAGE, page * PAGE);
    const onclick = () => byId("rna-name").focus();
    document.querySelector("#rnas tbody").replaceChildren(...shown.map((row) =>
      element("tr", { className: row.index === current ? "current" : "" },
        element("th", { scope: "row" }, element("a", { href: bench.link({ rna: row.id }), onclick }, row.id)),
        element("td", {}, row.family || "–"),
        ...[row.length, row.knotted, bench.number(row.f1)].map((value) => element("td", { className: "num" }, String(value))))));
    const first = (page - 1) * PAGE;
    byId("shown").textContent = rows.length ? `${first + 1}–${first + shown.length} of ${rows.length.toLocaleString("en")} RNAs` : "No RNA matches.";
    step("previous-page", page > 1 && { page: page - 1 });
    step("next-page", page < last && { page: page + 1 });
    const at = rows.findIndex((row) => row.index === current);
    step("previous-rna", at > 0 && { rna: rows[at - 1].id });
    step("next-rna", at + 1 < rows.length && { rna: rows[at + 1].id });
  }

  bench.watch(async () => {
    const turn = ++latest;
    const chosen = values();
    const rnas = await bench.load(`${folder}/rnas.js`);
    const scores = await bench.load(`${folder}/scores-${rnas.models.indexOf(chosen.model)}.js`);
    const rows = sort(matching(rnas, scores[chosen.scoring], chosen));
    const named = rnas.id.indexOf(bench.state().get("rna"));
    const current = named >= 0 ? named : rows[0]?.index;
    const showRna = current === undefined ? null : await bench.prepareRnaView(folder, rnas, current, chosen);
    if (turn !== latest) return;
    byId("rna").hidden = !showRna;
    showRna?.();
    showList(rows, current);
  });
}
