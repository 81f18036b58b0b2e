// The explorer's view of one RNA: a panel for each chosen model.
"use strict";
{
  const { element } = bench;
  const byId = (id) => document.getElementById(id);
  const stacked = () => bench.state().getAll("with");
  const change = (changes) => bench.update(changes, { push: true });
  const scrollers = () => [...byId("panels").querySelectorAll(".scroll")];
  let offset = 0; // how far all the diagrams are scrolled

  // A key changes a closed menu's value at once, so what a key chose waits for Enter or the button.
  const menu = byId("add-model");
  const stack = () => menu.value && change({ with: [...stacked(), menu.value] });
  let byKey = false;
  menu.addEventListener("pointerdown", () => { byKey = false; });
  menu.addEventListener("keydown", (event) => {
    byKey = event.key !== "Enter";
    if (byKey || !menu.value) return;
    event.preventDefault();
    stack();
  });
  menu.addEventListener("change", () => {
    if (byKey) byId("stack").hidden = !menu.value;
    else stack();
  });
  byId("stack").addEventListener("click", () => {
    stack();
    menu.focus();
  });
  byId("zoom")?.addEventListener("change", ({ target }) => change({ zoom: target.checked ? "1" : "" }));

  // A follower's own event finds it at `offset` already, so it cannot drag the leader back.
  byId("panels").addEventListener("scroll", ({ target }) => {
    if (Math.abs(target.scrollLeft - offset) < 1) return;
    offset = target.scrollLeft;
    for (const other of scrollers()) if (other !== target) other.scrollLeft = offset;
  }, { capture: true });

  function panel(rna, model, { draw, scoring, scoreName, zoomed, removable }) {
    const score = model.score === null && !rna.isOfPairs ? "too few scored bases for a correlation" : `${scoreName} ${bench.number(model.score)}`;
    const caption = element("figcaption", {}, element("strong", {}, model.title), `, ${score}`);
    const figure = element("figure", { className: "example" }, caption);
    const remark = (text) => caption.append(element("span", { className: "ci tally" }, text));
    if (model.score === null && rna.isOfPairs) remark("its fold has not been run");
    else if (rna.sequence && !model.drawn) remark("its structures are not on this site");
    else if (rna.sequence) {
      const { node, tally } = draw(rna, model, { label: `${rna.id}: its truth, and the prediction of ${model.title}`, scoring, zoomed });
      const runs = model.runs > 1 ? `mean of ${model.runs} runs; the first is drawn: ` : "";
      remark(model.structure === null && !model.unpaired ? "no prediction" : runs + tally);
      figure.append(element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: "Arc diagram" }, node));
      bench.hintAtMore(figure.lastChild);
      Object.assign(figure.dataset, { rna: rna.id, facts: rna.facts, key: model.key, model: model.title, score });
      caption.append(bench.arcButtons([figure]));
    }
    if (removable) {
      const onclick = () => change({ with: stacked().filter((key) => key !== model.key) });
      caption.append(" ", element("button", { type: "button", onclick }, "Remove"));
    }
    return figure;
  }

  function showPanels(figures, sameRna) {
    const drawn = figures.filter((figure) => figure.dataset.rna);
    byId("panels").replaceChildren(...figures);
    byId("save-all").replaceChildren(drawn.length > 1 ? bench.arcButtons(drawn, "Download all as") : "");
    for (const scroller of scrollers()) scroller.scrollLeft = sameRna ? offset : 0;
    offset = scrollers()[0]?.scrollLeft ?? 0;
  }

  // The file is the results folder's own: PredictedStructures in bench/results/records.py.
  async function prediction(folder, rnas, number, index) {
    const { structure, unpaired } = await bench.load(`${folder}/predicted-${number}.js`);
    const at = rnas.partialIds[number]?.indexOf(rnas.id[index]) ?? index;
    return [structure[at] ?? null, unpaired?.[at] ?? null];
  }

  // Loads what the view needs, and returns a function that shows it.
  bench.prepareRnaView = async (folder, rnas, index, chosen, why) => {
    const numbers = [...new Set([chosen.model, ...stacked()])].map((key) => rnas.models.indexOf(key)).filter((number) => number >= 0);
    const [sequence, truth, predictions, scores] = await Promise.all([
      ...["sequences", "truths"].map(async (file) => rnas.rnasPerFile && (await bench.load(`${folder}/${file}.js`))[index]),
      Promise.all(numbers.map((number) => (rnas.drawn[number] ? prediction(folder, rnas, number, index) : []))),
      Promise.all(numbers.map((number) => bench.loadScores(folder, number, chosen.scoring))),
    ]);
    const scored = rnas.bases && `${rnas.bases[index]} bases scored`;
    const knotted = rnas.knotted[index] ? `${rnas.knotted[index]} pseudoknotted pairs` : "";
    const facts = [`${bench.count(rnas.length[index])} nt`, rnas.families[rnas.family[index]][0], knotted, scored].filter(Boolean).join(", ");
    const rna = { id: rnas.id[index], isOfPairs: rnas.truth === "pairs", sequence, truth, facts: `${facts}; ${rnas.task}` };
    const models = numbers.map((number, at) => ({
      key: rnas.models[number],
      title: rnas.titles[number],
      drawn: rnas.drawn[number],
      runs: rnas.runs[number],
      structure: predictions[at][0],
      unpaired: predictions[at][1],
      unpairedFrom: rnas.unpairedFrom[number],
      score: scores[at].scores[index],
    }));
    const zoomed = bench.state().has("zoom");
    const draw = { pairs: bench.arcDiagram, reactivity: bench.reactivityDiagram }[rnas.truth];
    const view = { draw, scoring: chosen.scoring, scoreName: rnas.scorings[chosen.scoring], zoomed };
    return () => {
      const sameRna = byId("rna-name").textContent === rna.id;
      byId("rna-name").textContent = rna.id;
      byId("rna-facts").textContent = why ? `${facts}. ${why}.` : facts;
      const others = rnas.models.flatMap((key, number) => (numbers.includes(number) ? [] : new Option(rnas.titles[number], key)));
      menu.replaceChildren(new Option("Choose…", ""), ...others);
      byId("stack").hidden = true;
      for (const entry of document.querySelectorAll(".arc-legend [data-kind]")) {
        entry.hidden = rna.isOfPairs && !bench.arcVerdicts[chosen.scoring].includes(entry.dataset.kind);
      }
      if (sequence) byId("zoom").checked = zoomed;
      showPanels(models.map((model, at) => panel(rna, model, { ...view, removable: at > 0 })), sameRna);
    };
  };
}
