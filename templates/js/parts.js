// The parts of a page that load when they come into view. Writer._later leaves a placeholder for each.
"use strict";
{
  const AHEAD = 200; // px
  const preparations = [];

  // Prepares the elements that the page has now, and those of every part that arrives.
  bench.each = (selector, prepare) => {
    preparations.push([selector, prepare]);
    for (const node of document.querySelectorAll(selector)) prepare(node);
  };

  async function load(part) {
    const path = part.dataset.part;
    delete part.dataset.part;
    part.innerHTML = await bench.load(path);
    part.className = "";
    for (const [selector, prepare] of preparations) for (const node of part.querySelectorAll(selector)) prepare(node);
    loadThoseInView();
  }

  function loadThoseInView() {
    for (const part of document.querySelectorAll("[data-part]")) {
      const { top, bottom } = part.getBoundingClientRect();
      if (part.offsetParent && !part.closest("details:not([open])") && top < innerHeight + AHEAD && bottom > -AHEAD) load(part);
    }
  }

  // After the other listeners, which may show a part.
  addEventListener("DOMContentLoaded", () => {
    for (const event of ["scroll", "resize", "toggle"]) addEventListener(event, loadThoseInView, { capture: true, passive: true });
    bench.watch(loadThoseInView);
  });
}
