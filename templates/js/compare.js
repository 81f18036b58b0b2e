// Two models side by side.
"use strict";
{
  const { element } = bench;
  const byId = (id) => document.getElementById(id);
  const { folder } = byId("compare").dataset;
  const form = document.querySelector("#compare form");
  const EXTREMES = 12;
  let latest = 0;
  let fileName = "";

  form.addEventListener("input", () => history.pushState(null, "", location.href)); // each change is a step for Back
  // A change of one model writes both into the address, or the other could change with it.
  form.addEventListener("input", ({ target }) => {
    if (["a", "b"].includes(target.name)) history.replaceState(null, "", bench.link({ a: form.elements.a.value, b: form.elements.b.value, model: "", with: "" }));
  });
  const values = bench.bind(form);

  // Where the address names no model for a side: those that the reader chose on another tab, and then the best.
  function chosenPair() {
    const [state, offered] = [bench.state(), [...form.elements.a.options].map((option) => option.value)];
    const known = (name) => (offered.includes(name) ? name : null);
    const liked = [state.get("model"), ...state.getAll("with"), ...offered].filter(known);
    const a = known(state.get("a")) ?? liked.find((name) => name !== state.get("b"));
    const b = known(state.get("b")) ?? liked.find((name) => name !== a);
    [form.elements.a.value, form.elements.b.value] = [a, b];
    return [a, b];
  }

  const forPaper = (paper) => ({ name: fileName, svg: bench.scatterOnPaper(byId("scatter").firstChild, paper) });
  byId("scatter").nextElementSibling.append(bench.saveButtons(forPaper));

  // What the address asks for and the form does not offer.
  function faultsOfAddress(task) {
    return ["a", "b", "without"].flatMap((key) => {
      const [wanted, control] = [bench.state().get(key), form.elements[key]];
      if (!wanted || (control && bench.isChosenBy(control.selectedOptions[0], wanted))) return [];
      if (control) control.selectedIndex = -1;
      const fault = key === "without" ? `This task has no RNAs that are leaked to “${wanted}”.`
        : task.models.includes(wanted) ? `“${wanted}” has folds missing, so it cannot be compared.`
        : `This task has no result for the model “${wanted}”.`;
      return bench.badLink(fault, key, wanted);
    });
  }

  function showVerdict({ sentence, grounds, cautions }) {
    byId("finding").replaceChildren(
      element("p", { className: "finding" }, element("strong", {}, sentence)),
      element("p", { className: "grounds" }, ...grounds.flatMap((line) => [line, element("br")])),
      element("div", { className: "caveats", hidden: !cautions.length }, ...cautions.map((line) => element("p", {}, line))),
    );
  }

  function showExtremes(rows, scoreName) {
    const gap = (row) => row.a - row.b;
    const differing = rows.filter((row) => row.predicted && gap(row)).sort((x, y) => Math.abs(gap(y)) - Math.abs(gap(x)));
    const cells = (row) => [bench.number(row.a), bench.number(row.b), bench.number(gap(row), "+")];
    document.querySelector("#extremes tbody").replaceChildren(...differing.slice(0, EXTREMES).map((row) =>
      element("tr", {},
        element("th", { scope: "row" }, element("a", { href: row.link }, row.id)),
        ...cells(row).map((text) => element("td", { className: "num" }, text)))));
    const predicted = bench.count(rows.filter((row) => row.predicted).length);
    const lead = differing.length ? "The largest differences" : "There is no difference";
    byId("extremes-note").textContent = `${lead} in ${scoreName}, of the RNAs that both models predicted (${predicted}).`;
  }

  function rnaRows(task, [a, b], rnas, scoring) {
    return rnas.filter((rna) => a.scores[rna] !== null && b.scores[rna] !== null).map((rna) => ({
      id: task.id[rna],
      a: a.scores[rna],
      b: b.scores[rna],
      predicted: !a.unanswered.has(rna) && !b.unanswered.has(rna),
      link: `rnas.html#${new URLSearchParams({ model: a.name, with: b.name, scoring, rna: task.id[rna] })}`,
    }));
  }

  async function loadModel(task, name, scoring) {
    const number = task.models.indexOf(name);
    const parts = await Promise.all([bench.load(`${folder}/model-${number}.js`), bench.loadScores(folder, number, scoring)]);
    return Object.assign({ name, number }, ...parts);
  }

  bench.watch(async () => {
    const turn = ++latest;
    byId("finding").ariaBusy = byId("evidence").ariaBusy = "true";
    const { scoring, mean: unit = "rna" } = values();
    const [a, b] = chosenPair();
    const subset = form.elements.without?.selectedIndex ?? 0;
    const task = await bench.load(`${folder}/comparison.js`);
    const [{ leftOut, marks, standings }, ...models] = await Promise.all([
      bench.load(`${folder}/subset-${subset}.js`),
      ...[a, b].map((name) => loadModel(task, name, scoring)),
    ]);
    if (turn !== latest) return;
    byId("finding").ariaBusy = byId("evidence").ariaBusy = "false";

    const leaked = new Set(leftOut);
    const rnas = [...task.id.keys()].filter((rna) => !leaked.has(rna));
    const notice = (text) => element("p", { className: "notice" }, text);
    const faults = faultsOfAddress(task);
    if (!faults.length && a === b) faults.push(notice("Choose two different models."));
    if (!faults.length && !rnas.length) faults.push(notice("Every test RNA is leaked, so nothing is left to compare."));
    byId("evidence").hidden = faults.length > 0;
    if (faults.length) return byId("finding").replaceChildren(...faults);

    const view = `${scoring}-${unit}`;
    const { name: scoreName, range } = task.views[view];
    const titles = models.map(({ number }) => task.titles[number] + marks[number]);
    showVerdict(bench.verdict(task, models, rnas, { scoring, unit, titles, standings: standings[view] ?? [] }));
    const rows = rnaRows(task, models, rnas, scoring);
    showExtremes(rows, scoreName);
    const note = subset ? `${task.task}, less ${bench.count(leaked.size)} leaked` : task.task;
    byId("scatter").replaceChildren(bench.scatter(rows, { titles, scoreName, range, note }));
    fileName = `${task.key}-${a}-against-${b}-${scoring}${subset ? "-without-leaked" : ""}`;
  });
}
