// The explorer's view of one RNA: a panel for each chosen model.
"use strict";
{
  const { element } = bench;
  const byId = (id) => document.getElementById(id);
  const button = (label, onclick) => element("button", { type: "button", onclick }, label);

  byId("add-model").addEventListener("change", ({ target }) => {
    bench.update({ with: [...bench.state().getAll("with"), target.value] });
  });
  byId("zoom")?.addEventListener("change", ({ target }) => bench.update({ zoom: target.checked ? "1" : "" }));

  function panel({ id, model, f1, scoring, structures, drawn, removable, zoomed }) {
    const caption = element("figcaption", {}, element("strong", {}, model), `, ${scoring} F1 ${bench.number(f1)}`);
    const figure = element("figure", { className: "example" }, caption);
    const remark = (text) => caption.append(element("span", { className: "ci" }, text));
    if (f1 === null) remark("its fold has not been run");
    else if (structures && !drawn) remark("its structures are not on this site");
    else if (structures) {
      const [sequence, reference, predicted] = structures;
      const { node, tally } = bench.arcDiagram(sequence, reference, predicted ?? "", `Pairs of ${id}: reference and ${model}`, zoomed);
      remark(predicted === null ? "no prediction" : Object.entries(tally).map(([verdict, n]) => `${n} ${verdict}`).join(", "));
      caption.append(button("Download SVG", () => bench.saveDiagram(node, `${id}-${model}`)));
      figure.append(element("div", { className: "scroll", tabIndex: 0, role: "group", ariaLabel: "Arc diagram" }, node));
    }
    if (removable) {
      caption.append(button("Remove", () => bench.update({ with: bench.state().getAll("with").filter((name) => name !== model) })));
    }
    return figure;
  }

  // Loads what the view needs, and returns a function that shows it.
  bench.prepareRnaView = async (folder, rnas, index, chosen) => {
    const models = [...new Set([chosen.model, ...bench.state().getAll("with")])].filter((name) => rnas.models.includes(name));
    const numbers = models.map((name) => rnas.models.indexOf(name));
    const [file, ...scores] = await Promise.all([
      rnas.rnasPerFile && bench.load(`${folder}/structures-${Math.floor(index / rnas.rnasPerFile)}.js`),
      ...numbers.map((number) => bench.load(`${folder}/scores-${number}.js`)),
    ]);
    const entry = file && file[index % rnas.rnasPerFile];
    const zoomed = bench.state().has("zoom");
    return () => {
      const knotted = rnas.knotted[index] ? `${rnas.knotted[index]} pseudoknotted pairs` : "";
      byId("rna-name").textContent = rnas.id[index];
      byId("rna-facts").textContent = [`${rnas.length[index]} nt`, rnas.families[rnas.family[index]][0], knotted].filter(Boolean).join(", ");
      const others = rnas.models.filter((name) => !models.includes(name));
      byId("add-model").replaceChildren(new Option("Choose…", ""), ...others.map((name) => new Option(name, name)));
      if (entry) byId("zoom").checked = zoomed;
      byId("panels").replaceChildren(...models.map((model, at) => panel({
        id: rnas.id[index], model, zoomed, scoring: chosen.scoring, removable: at > 0,
        f1: scores[at][chosen.scoring][index], drawn: rnas.drawn[numbers[at]],
        structures: entry && [entry[0], entry[1], entry[2][numbers[at]]],
      })));
    };
  };
}
