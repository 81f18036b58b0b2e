// Saving arc diagrams: one figure with the RNA's name, each model's diagram and score, and the key.
"use strict";
{
  const [WIDTH, MARGIN] = [960, 16];
  const STYLES = ["fill", "stroke", "stroke-width", "font-family", "font-size", "font-weight", "text-anchor"];
  const { svg } = bench;

  // Returns where the text ends. One too long for the sheet is set smaller.
  function write(sheet, text, style, x, y) {
    const node = sheet.appendChild(svg("text", { class: style, x, y }, text));
    const excess = node.getComputedTextLength() / (WIDTH - x - MARGIN);
    if (excess > 1) node.style.fontSize = `${parseFloat(getComputedStyle(node).fontSize) / excess}px`;
    return x + node.getComputedTextLength();
  }

  // Returns its height.
  function addDiagram(sheet, figure, top) {
    const diagram = figure.querySelector("svg.arcs");
    const { y, width, height } = diagram.viewBox.baseVal;
    write(sheet, figure.dataset.model, "model", MARGIN, top + 16);
    write(sheet, `${figure.dataset.score}; ${figure.querySelector(".tally").textContent}`, "words", MARGIN, top + 35);
    const [headroom, scale] = [36, WIDTH / width];
    for (const part of diagram.children) {
      sheet.appendChild(part.cloneNode(true)).setAttribute("transform", `translate(0 ${top + headroom - y * scale}) scale(${scale})`);
    }
    return headroom + height * scale;
  }

  // The page's key, on two lines. Returns its height.
  function addKey(sheet, top) {
    const legend = document.querySelector(".arc-legend");
    let [x, y] = [MARGIN, top + 14];
    for (const entry of legend.querySelectorAll("[data-kind]:not([hidden])")) {
      sheet.append(svg("rect", { class: `swatch ${entry.dataset.kind}`, x, y: y - 8, width: 24, height: 7 }));
      x = write(sheet, entry.textContent, "words", x + 30, y) + 18;
    }
    if (sheet.querySelector(".shared")) {
      sheet.append(svg("path", { class: "shared", d: `M${x + 4} ${y - 8}l4 7h-8z` }));
      write(sheet, "several partners", "words", x + 14, y);
    }
    write(sheet, legend.querySelector(".reading").textContent, "words", MARGIN, y + 20);
    return 34;
  }

  function draw(figures, paper) {
    const first = figures[0].querySelector("svg.arcs");
    const zoom = first.viewBox.baseVal.width / WIDTH; // a zoomed diagram makes the whole sheet larger, words and all
    const sheet = paper.appendChild(svg("svg", { class: `${first.getAttribute("class")} sheet` }));
    const { rna, facts } = figures[0].dataset;
    write(sheet, rna, "heading", MARGIN, 28);
    write(sheet, facts, "words", MARGIN, 47);
    let height = 62;
    for (const figure of figures) height += addDiagram(sheet, figure, height);
    height += addKey(sheet, height) + MARGIN;
    bench.inlineStyles(sheet.children, STYLES);
    sheet.prepend(svg("rect", { width: WIDTH, height, fill: "#fff" }));
    sheet.setAttribute("width", Math.round(WIDTH * zoom));
    sheet.setAttribute("height", Math.round(height * zoom));
    sheet.setAttribute("viewBox", `0 0 ${WIDTH} ${height}`);
    const name = [rna, ...figures.map((figure) => figure.dataset.key)].join("-");
    return { name, svg: new XMLSerializer().serializeToString(sheet) };
  }

  // `figures` are of one RNA, as parts/arcs.html writes them.
  bench.arcButtons = (figures, verb) => bench.saveButtons((paper) => draw(figures, paper), verb);

  bench.each("figure[data-rna]", (figure) => figure.querySelector("figcaption").append(bench.arcButtons([figure])));
}
