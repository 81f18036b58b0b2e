// Saving a plot that the page itself holds. A [data-saves-plot] gets the buttons for the plot in its figure.
"use strict";
{
  const STYLES = ["fill", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "font-family", "font-size", "text-anchor"];

  // A file has no style sheet, so each shape takes its style along.
  function forPaper(plot, paper) {
    const copy = paper.appendChild(plot.cloneNode(true));
    bench.inlineStyles(copy.querySelectorAll("text, line, circle"), STYLES);
    const { width, height } = copy.viewBox.baseVal;
    copy.setAttribute("width", width);
    copy.setAttribute("height", height);
    copy.insertAdjacentHTML("afterbegin", '<rect width="100%" height="100%" fill="#fff"/>');
    return { name: plot.dataset.name, svg: new XMLSerializer().serializeToString(copy) };
  }

  bench.each("[data-saves-plot]", (place) => {
    const plot = place.closest("figure").querySelector("svg.rows");
    place.append(bench.saveButtons((paper) => forPaper(plot, paper)));
  });
}
