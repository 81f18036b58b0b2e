// The explorer: which RNA the address asks for, and what each of the reader's steps does to the address.
"use strict";
{
  const byId = (id) => document.getElementById(id);
  const { folder } = byId("explorer").dataset;
  const form = byId("filters");
  const KEEPING_THE_RNA = ["model", "scoring"];
  let shownId = "";
  let typingIn = null;
  let latest = 0;

  // Each change is a step for Back, but a run of typing is one. This runs before bench.bind stores the new value.
  form.addEventListener("input", ({ target }) => {
    const rna = KEEPING_THE_RNA.includes(target.name) ? bench.state().get("rna") ?? shownId : "";
    history[target === typingIn ? "replaceState" : "pushState"](null, "", bench.link({ rna, page: "" }));
    typingIn = target.matches("[type=search], [type=number]") ? target : null;
  });
  for (const event of ["change", "focusout", "popstate"]) addEventListener(event, () => { typingIn = null; });
  const values = bench.bind(form);

  // The options hold each family's label, and a link may give its plain name.
  function labelFamily(rnas) {
    const wanted = bench.state().get("family");
    const labels = rnas.families.map(([label]) => label);
    const named = rnas.families.findIndex(([, , name]) => name === wanted);
    if (wanted && named >= 0 && !labels.includes(wanted)) history.replaceState(null, "", bench.link({ family: labels[named] }));
  }

  // Those of the address's values under `key` that this task does not have.
  const unknown = (key, known) => bench.state().getAll(key).filter((value) => value && !known.includes(value));

  function faultsOfAddress(rnas) {
    const [families, types] = [0, 1].map((column) => rnas.families.map((family) => family[column]));
    return [
      ["model", "result for the model", rnas.models],
      ["with", "result for the model", rnas.models],
      ["rna", "test RNA", rnas.id],
      ["family", "family", families],
      ["type", "Rfam type", types],
    ].flatMap(([key, what, known]) => unknown(key, known).map((value) => ({ key, notice: bench.badLink(`This task has no ${what} “${value}”.`, key, value) })));
  }

  // As on a model's page: the middle one by score, among predicted RNAs that have something to find.
  function typical(rnas, rows) {
    const scored = rows.filter((row) => row.f1 !== null && !row.unanswered && !row.few && row.evidence);
    scored.sort((a, b) => a.f1 - b.f1 || a.pairs - b.pairs || a.index - b.index);
    return scored[Math.floor(scored.length / 2)];
  }

  // The position of the RNA to draw, or -1, and why it was picked if the reader did not.
  function pick(rnas, rows) {
    const state = bench.state();
    if (!rows.length) return { index: -1 };
    if (state.get("rna")) return { index: rnas.id.indexOf(state.get("rna")) };
    const middle = !rows[0].sought && !state.has("sort") && rows.length > 2 && typical(rnas, rows);
    return middle ? { index: middle.index, why: "Its score is the median of the list" } : { index: rows[0].index };
  }

  bench.watch(async () => {
    const turn = ++latest;
    byId("rna").ariaBusy = byId("list").ariaBusy = "true";
    const rnas = await bench.load(`${folder}/rnas.js`);
    labelFamily(rnas);
    const chosen = values();
    const [scores, { leftOut }] = await Promise.all([
      bench.loadScores(folder, rnas.models.indexOf(chosen.model), chosen.scoring),
      chosen.without ? bench.load(`${folder}/subset-${form.elements.without.selectedIndex}.js`) : {},
    ]);
    if (turn !== latest) return;

    const faults = faultsOfAddress(rnas);
    const badFilters = faults.filter(({ key }) => ["model", "family", "type"].includes(key));
    for (const { key } of badFilters) if (form.elements[key]) form.elements[key].selectedIndex = -1;
    const rows = badFilters.length ? [] : bench.rnaRows(rnas, scores, chosen, new Set(leftOut));
    const notices = faults.map(({ notice }) => notice);
    if (!rows.length && !badFilters.length) notices.push(bench.element("p", { className: "notice" }, "No test RNA fits this search and these filters."));
    byId("faults").replaceChildren(...notices);

    const { index, why } = pick(rnas, rows);
    shownId = rnas.id[index] ?? "";
    bench.showRnaList(rows, index);
    Object.assign(byId("list"), { hidden: badFilters.length > 0, ariaBusy: "false" });
    const showRna = index < 0 ? null : await bench.prepareRnaView(folder, rnas, index, chosen, why);
    if (turn !== latest) return;
    Object.assign(byId("rna"), { hidden: !showRna, ariaBusy: "false" });
    if (showRna) showRna();
    else for (const part of ["rna-name", "panels"]) byId(part).replaceChildren();
  });
}
