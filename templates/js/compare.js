// Two models side by side. The tests were computed when the site was built; this only shows them.
"use strict";
{
  const { element, plotText } = bench;
  const { folder } = document.getElementById("compare").dataset;
  const values = bench.bind(document.querySelector("#compare form"));
  const EXTREMES = 6;
  let latest = 0;

  function showFinding(lines) {
    const [verdict, ...grounds] = lines ?? ["Choose two different models."];
    document.getElementById("finding").replaceChildren(
      element("p", { className: "finding" }, element("strong", {}, verdict)),
      element("p", {}, ...grounds.flatMap((line) => [line, element("br")])),
    );
  }

  function showExtremes(rnas, a, b, linkTo) {
    const order = rnas.id.map((_, index) => index).sort((i, j) => a[j] - b[j] - (a[i] - b[i]));
    const rows = [...new Set([...order.slice(0, EXTREMES), ...order.slice(-EXTREMES)])].map((index) =>
      element("tr", {},
        element("th", { scope: "row" }, element("a", { href: linkTo(index) }, rnas.id[index])),
        ...[a, b].map((scores) => element("td", { className: "num" }, bench.number(scores[index])))));
    document.querySelector("#extremes tbody").replaceChildren(...rows);
  }

  async function showScatter(rnas, a, b, chosen, linkTo) {
    const axis = (letter, name) => ({ title: { text: `${letter}: ${plotText(name)}, ${chosen.scoring} F1` }, range: [-0.03, 1.03], constrain: "domain" });
    const crowded = a.length > 500;
    const node = await bench.plot(document.getElementById("scatter"), {
      data: [{
        type: "scatter", mode: "markers", x: b, y: a, text: rnas.id.map(plotText), hoverinfo: "text+x+y",
        marker: { size: crowded ? 5 : 8, opacity: crowded ? 0.35 : 0.65 },
      }],
      layout: {
        xaxis: axis("B", chosen.b), yaxis: { ...axis("A", chosen.a), scaleanchor: "x" }, hovermode: "closest",
        shapes: [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, layer: "below", line: { color: "#8a8f98", width: 1, dash: "dash" } }],
      },
    });
    node.removeAllListeners("plotly_click");
    node.on("plotly_click", ({ points }) => location.assign(linkTo(points[0].pointIndex)));
  }

  bench.watch(async () => {
    const turn = ++latest;
    const chosen = values();
    const rnas = await bench.load(`${folder}/rnas.js`);
    const [first, second] = [chosen.a, chosen.b].map((name) => rnas.models.indexOf(name));
    const files = [`tests-${chosen.scoring}-${chosen.mean ?? "rna"}`, `scores-${first}`, `scores-${second}`];
    const [tests, ...scores] = await Promise.all(files.map((name) => bench.load(`${folder}/${name}.js`)));
    if (turn !== latest) return;
    const [a, b] = scores.map((byScoring) => byScoring[chosen.scoring]);
    const linkTo = (index) =>
      `rnas.html#${new URLSearchParams({ model: chosen.a, with: chosen.b, scoring: chosen.scoring, rna: rnas.id[index] })}`;
    showFinding(tests[first][second]);
    showExtremes(rnas, a, b, linkTo);
    await showScatter(rnas, a, b, chosen, linkTo);
  });
}
