// Plotly figures in the page's colours. Plotly itself is fetched when the first figure comes into view.
"use strict";
{
  const SAVED = { width: 760, height: 420, legendRow: 20, border: 12 };
  const drawn = new Map();

  // A copy of a figure, with the colours that hold inside an element.
  function themed(figure, within) {
    const style = getComputedStyle(within);
    const variable = (name) => style.getPropertyValue(`--${name}`).trim();
    const resolve = (key, value) => (/color$/.test(key) && /^var\(--/.test(value) ? variable(value.slice(6, -1)) : value);
    const { data, layout } = JSON.parse(JSON.stringify(figure), resolve);
    const axis = { gridcolor: variable("faint"), linecolor: variable("muted"), showline: true, zeroline: false, automargin: true };
    return {
      data,
      layout: {
        font: { family: variable("sans"), color: variable("ink"), size: 12 },
        colorway: variable("series").split(/,\s*/),
        paper_bgcolor: variable("paper"),
        plot_bgcolor: variable("paper"),
        margin: { l: 10, r: 10, t: 24, b: 10 },
        legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", maxheight: 0.35 },
        dragmode: false,
        ...layout,
        xaxis: { ...axis, ...layout.xaxis },
        yaxis: { ...axis, ...layout.yaxis },
        ...(layout.xaxis2 && { xaxis2: { ...axis, ...layout.xaxis2 } }),
      },
    };
  }

  const embedded = (node) => JSON.parse(node.querySelector("script").textContent);

  // From the page, the nearest heading above, and the axes.
  function fileName(node, layout) {
    const above = (heading) => heading.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
    const heading = [...document.querySelectorAll("main h2")].findLast(above);
    const axes = [layout.yaxis, layout.xaxis].map((axis) => axis.title?.text).filter(Boolean);
    return [location.pathname.match(/([^/]*?)(\.html)?$/)[1], heading?.id || heading?.textContent, axes.join(" by ")].join(" ");
  }

  // Plotly leaves no room around the axes' titles, and a reader's font may be wider than ours.
  function withBorder(text, width, height) {
    const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    const box = { x: -SAVED.border, y: -SAVED.border, width: width + 2 * SAVED.border, height: height + 2 * SAVED.border };
    svg.prepend(bench.svg("rect", { ...box, fill: "#fff" }));
    svg.setAttribute("viewBox", Object.values(box).join(" "));
    for (const side of ["width", "height"]) svg.setAttribute(side, box[side]);
    return new XMLSerializer().serializeToString(svg);
  }

  // The lines that the reader has left on, at a size that does not depend on the screen.
  async function forPaper(node, paper) {
    const figure = drawn.get(node) ?? embedded(node);
    await bench.plot(node, figure);
    const { data, layout } = themed(figure, paper);
    data.forEach((trace, index) => {
      trace.visible = (node.data[index].visible ?? true) === true;
    });
    const entries = data.filter((trace) => trace.visible && trace.showlegend !== false).length;
    const [width, height] = [SAVED.width, layout.height ?? SAVED.height + SAVED.legendRow * Math.floor(entries / 2)];
    layout.legend.maxheight = 1; // a file cannot scroll
    const text = await Plotly.toImage({ data, layout }, { format: "svg", width, height, imageDataOnly: true });
    return { name: figure.name ?? fileName(node, layout), svg: withBorder(text, width, height) };
  }

  bench.plot = async (node, figure) => {
    drawn.set(node, figure);
    await bench.script("assets/plotly.min.js");
    const { data, layout } = themed(drawn.get(node), node);
    return Plotly.react(node, data, { ...layout, uirevision: "kept" }, { displayModeBar: false, responsive: true });
  };

  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      bench.plot(target, embedded(target));
    }
  }, { rootMargin: "100px" });

  bench.each(".plot", (node) => {
    if (node.querySelector("script")) observer.observe(node);
    node.closest("figure").querySelector("figcaption").append(bench.saveButtons((paper) => forPaper(node, paper)));
  });

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    drawn.forEach((figure, node) => bench.plot(node, figure));
  });
}
