// Arc diagrams, drawn as bench/report/arcs.py draws them.
"use strict";
{
  const [WIDTH, MARGIN, TALLEST, GAP, GROWTH, LEAST_STEP_FOR_LETTERS, ZOOMED_STEP] = [960, 16, 180, 11, 0.7, 7, 10];
  const OPENING = "([{<ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const CLOSING = ")]}>abcdefghijklmnopqrstuvwxyz";
  const STYLES = ["fill", "stroke", "stroke-width", "stroke-dasharray", "stroke-linecap", "font-family", "font-size", "text-anchor"];

  function svg(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  // Brackets, or 1-based pairs such as "1-9 1-10", to 0-based pairs.
  function parse(structure) {
    if (/^\d/.test(structure)) return structure.split(" ").map((pair) => pair.split("-").map((position) => position - 1));
    const waiting = [...OPENING].map(() => []);
    const pairs = [];
    [...structure].forEach((symbol, position) => {
      if (OPENING.includes(symbol)) waiting[OPENING.indexOf(symbol)].push(position);
      else if (CLOSING.includes(symbol)) pairs.push([waiting[CLOSING.indexOf(symbol)].pop(), position]);
    });
    return pairs;
  }

  function verdicts(these, those, otherwise) {
    const keys = new Set(those.map(String));
    const has = (i, j) => keys.has(`${i},${j}`);
    const near = (i, j) => has(i - 1, j) || has(i + 1, j) || has(i, j - 1) || has(i, j + 1);
    return these.map(([i, j]) => (has(i, j) ? "correct" : near(i, j) ? "slipped" : otherwise));
  }

  bench.arcDiagram = (sequence, referenceText, predictedText, label, zoomed) => {
    const [reference, predicted] = [referenceText, predictedText].map(parse);
    const width = zoomed ? Math.max(WIDTH, ZOOMED_STEP * sequence.length + 2 * MARGIN) : WIDTH;
    const step = (width - 2 * MARGIN) / sequence.length;
    const x = (base) => Number((MARGIN + step * (base + 0.5)).toFixed(1));
    const spans = [reference, predicted].map((pairs) => pairs.reduce((most, [i, j]) => Math.max(most, j - i), 1));
    const height = (span) => (width > WIDTH ? 2 * TALLEST : TALLEST) * (span / sequence.length) ** GROWTH;
    const [above, below] = spans.map((span) => Math.round(GAP + 16 + height(span)));
    const node = svg("svg", { class: "arcs", role: "img", "aria-label": label, viewBox: `0 ${-above} ${width} ${above + below}` });
    if (width > WIDTH) node.style.width = `${width}px`;

    const tally = { correct: 0, slipped: 0, wrong: 0, missed: 0 };
    for (const [side, pairs, others, otherwise, y, sweep] of [
      ["reference", reference, predicted, "missed", -GAP, 1],
      ["predicted", predicted, reference, "wrong", GAP, 0],
    ]) {
      verdicts(pairs, others, otherwise).forEach((verdict, index) => {
        const [i, j] = pairs[index];
        const d = `M${x(i)} ${y}A${((x(j) - x(i)) / 2).toFixed(2)} ${height(j - i).toFixed(1)} 0 0 ${sweep} ${x(j)} ${y}`;
        const title = svg("title", {}, `${sequence[i]}${i + 1}–${sequence[j]}${j + 1}: ${side} pair, ${verdict}`);
        node.append(svg("path", { class: `${side} ${verdict}`, d }, title));
        if (side === "predicted" || verdict === "missed") tally[verdict]++;
      });
    }

    const mark = (base, text) => node.append(svg("text", { x: x(base), y: 4 }, String(text)));
    if (step >= LEAST_STEP_FOR_LETTERS) {
      [...sequence].forEach((letter, base) => mark(base, letter));
    } else {
      node.prepend(svg("path", { class: "backbone", d: `M${MARGIN} -9H${width - MARGIN}M${MARGIN} 9H${width - MARGIN}` }));
      const every = sequence.length <= 1000 ? 50 : 10 ** (String(sequence.length).length - 1);
      for (let at = 0; at <= sequence.length; at += every) mark(Math.max(at, 1) - 1, Math.max(at, 1));
    }
    const partners = new Uint32Array(sequence.length);
    for (const base of predicted.flat()) {
      if (++partners[base] === 2) node.append(svg("path", { class: "shared", d: `M${x(base)} 6l3 6h-6z` }));
    }
    return { node, tally };
  };

  // A saved diagram cannot use the page's style sheet, so each part takes its style along.
  bench.saveDiagram = (node, name) => {
    const copy = node.cloneNode(true);
    const copies = copy.querySelectorAll("path, text");
    node.querySelectorAll("path, text").forEach((part, index) => {
      const style = getComputedStyle(part);
      for (const property of STYLES) copies[index].setAttribute(property, style.getPropertyValue(property));
    });
    const { x, y, width, height } = node.viewBox.baseVal;
    copy.prepend(svg("rect", { x, y, width, height, fill: getComputedStyle(document.body).backgroundColor }));
    const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
    bench.element("a", { href, download: `${name.replace(/[^\w.-]+/g, "_")}.svg` }).click();
  };
}
