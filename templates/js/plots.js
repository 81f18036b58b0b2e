// Plotly figures in the page's colours. Plotly itself is fetched when the first figure comes into view.
"use strict";
{
  const drawn = new Map();

  function themed(layout) {
    const style = getComputedStyle(document.documentElement);
    const colour = (name) => style.getPropertyValue(`--${name}`).trim();
    const axis = { gridcolor: colour("faint"), linecolor: colour("muted"), showline: true, zeroline: false, automargin: true };
    return {
      font: { family: colour("sans"), color: colour("ink"), size: 12 },
      colorway: colour("series").split(/,\s*/),
      paper_bgcolor: colour("paper"),
      plot_bgcolor: colour("paper"),
      margin: { l: 10, r: 10, t: 24, b: 10 },
      legend: { orientation: "h", yref: "container", y: 0, yanchor: "bottom", maxheight: 0.35 },
      dragmode: false,
      ...layout,
      xaxis: { ...axis, ...layout.xaxis },
      yaxis: { ...axis, ...layout.yaxis },
    };
  }

  // Plotly reads tags and entities in its labels.
  bench.plotText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

  bench.plot = async (node, figure) => {
    drawn.set(node, figure);
    await bench.script("assets/plotly.min.js");
    const { data, layout } = drawn.get(node);
    return Plotly.react(node, data, themed(layout), { displayModeBar: false, responsive: true });
  };

  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      bench.plot(target, JSON.parse(target.querySelector("script").textContent));
    }
  }, { rootMargin: "300px" });
  document.querySelectorAll(".plot > script").forEach((script) => observer.observe(script.parentNode));

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    drawn.forEach((figure, node) => bench.plot(node, figure));
  });
}
