// The explorer's list: search, filter, sort and page through every test RNA.
"use strict";
{
  const { count, element } = bench;
  const byId = (id) => document.getElementById(id);
  const PAGE = 25;
  const headers = [...document.querySelectorAll("#rnas th[data-key]")];
  const sortState = () => bench.state().get("sort") ?? "f1";

  for (const header of headers) {
    const { key } = header.dataset;
    header.firstChild.onclick = () => bench.update({ sort: sortState() === key ? `-${key}` : key, page: "", rna: "" }, { push: true });
  }

  function allRows(rnas, { scores, unanswered }) {
    return rnas.id.map((id, index) => {
      const [family, type] = rnas.families[rnas.family[index]];
      const [length, pairs, knotted] = [rnas.length[index], rnas.pairs[index], rnas.knotted[index]];
      const evidence = rnas.bases?.[index] ?? pairs; // what its score rests on: scored bases, or true pairs
      const few = Boolean(rnas.bases) && evidence < rnas.fewBases && !unanswered.has(index);
      return { index, id, family, type, length, pairs, knotted, evidence, few, f1: scores[index], unanswered: unanswered.has(index) };
    });
  }

  function matches(row, chosen) {
    if (["family", "type"].some((key) => chosen[key] && chosen[key] !== row[key])) return false;
    if (row.length < (chosen.min || 0) || row.length > (chosen.max || Infinity)) return false;
    return !chosen.knot || chosen.knot === (row.knotted ? "yes" : "no");
  }

  // The rows that pass the filters, in the reader's order. One whose id is the search text comes first, marked `sought`.
  bench.rnaRows = (rnas, scores, chosen, leftOut) => {
    const query = chosen.q.trim();
    const described = ({ id, family, type }) => [id, family, rnas.untyped.includes(type) ? "" : type];
    const rows = bench.search(allRows(rnas, scores), query, described).filter((row) => matches(row, chosen) && !leftOut.has(row.index));
    const [key, sign] = [sortState().replace("-", ""), sortState().startsWith("-") ? -1 : 1];
    for (const header of headers) {
      header.ariaSort = null;
      if (header.dataset.key === key) header.ariaSort = sign > 0 ? "ascending" : "descending";
    }
    // Either way, scores of too few bases go after the others. Of equal scores, the one that rests on more comes first.
    const doubt = (row) => (row[key] === null ? 2 : Number(key === "f1" && row.few));
    rows.sort((a, b) => doubt(a) - doubt(b) || sign * ((a[key] > b[key]) - (a[key] < b[key])) || (key === "f1" ? b.evidence - a.evidence : 0));
    const sought = rows.find((row) => row.id === query) ?? (query && rows.find((row) => bench.searchable(row.id) === bench.searchable(query)));
    return sought ? [{ ...sought, sought: true }, ...rows.filter((row) => row !== sought)] : rows;
  };

  function step(id, changes) {
    Object.assign(byId(id), { disabled: !changes, onclick: () => bench.update(changes, { push: true }) });
  }

  function tableRow(row, current) {
    const link = element("a", { href: bench.link({ rna: row.id, page: "" }), onclick: () => byId("rna-name").focus() }, row.id);
    const remark = row.unanswered ? "not predicted" : row.few && "too few bases";
    const cell = ({ dataset: { key }, className }) => element("td", { className },
      key === "f1" ? bench.number(row.f1) : key === "family" ? row.family || "–" : count(row[key]),
      key === "f1" && remark ? element("small", {}, remark) : "");
    return element("tr", row.index === current ? { className: "current", ariaCurrent: "true" } : {},
      element("th", { scope: "row" }, link), ...headers.slice(1).map(cell));
  }

  // Until the reader turns a page, the list shows the one that holds the RNA they chose.
  bench.showRnaList = (rows, current) => {
    const at = rows.findIndex((row) => row.index === current);
    const followed = bench.state().has("rna") ? Math.floor(at / PAGE) + 1 : 1;
    const last = Math.max(1, Math.ceil(rows.length / PAGE));
    const page = Math.min(last, Math.max(1, parseInt(bench.state().get("page"), 10) || followed));
    const first = (page - 1) * PAGE;
    const shown = rows.slice(first, first + PAGE);
    document.querySelector("#rnas tbody").replaceChildren(...shown.map((row) => tableRow(row, current)));
    byId("shown").textContent = rows.length ? `${count(first + 1)}–${count(first + shown.length)} of ${count(rows.length)} RNAs` : "No RNA matches.";
    byId("position").textContent = at < 0 ? "Not in the list" : `${count(at + 1)} of ${count(rows.length)}`;
    step("previous-page", page > 1 && { page: page - 1 });
    step("next-page", page < last && { page: page + 1 });
    step("previous-rna", at > 0 && { rna: rows[at - 1].id, page: "" });
    step("next-rna", at + 1 < rows.length && { rna: rows[at + 1].id, page: "" });
  };
}
