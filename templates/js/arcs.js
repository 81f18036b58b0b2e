// Arc diagrams, drawn as bench/report/figures/arcs.py draws them.
"use strict";
{
  const [WIDTH, MARGIN, TALLEST, GAP] = [960, 16, 180, 15];
  const GROWTH = 0.7;
  const LEAST_STEP_FOR_LETTERS = 7;
  const ROOM_FOR_A_NUMBER = 64;
  const LONGEST_WITH_LINES = 90;
  const LONGEST_TO_SHRINK = 600;
  const ZOOMED_STEP = 10;
  const OPENING = "([{<ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  const CLOSING = ")]}>abcdefghijklmnopqrstuvwxyz";
  const CANONICAL = ["AU", "UA", "GC", "CG", "GU", "UG"];
  const { svg } = bench;

  // Brackets, or 1-based pairs such as "1-9 1-10", to 0-based pairs.
  bench.pairsOf = (structure) => {
    if (/^\d/.test(structure)) return structure.split(" ").map((pair) => pair.split("-").map((position) => position - 1));
    const waiting = [...OPENING].map(() => []);
    const pairs = [];
    [...structure].forEach((symbol, position) => {
      if (OPENING.includes(symbol)) waiting[OPENING.indexOf(symbol)].push(position);
      else if (CLOSING.includes(symbol)) pairs.push([waiting[CLOSING.indexOf(symbol)].pop(), position]);
    });
    return pairs;
  };

  // A drawing of a sequence along y = 0, with its letters and position numbers, on which arcs can be put.
  bench.backbone = (sequence, label, zoomed) => {
    const { length } = sequence;
    const width = zoomed ? Math.max(WIDTH, ZOOMED_STEP * length + 2 * MARGIN) : WIDTH;
    const step = (width - 2 * MARGIN) / length;
    const x = (base) => Number((MARGIN + step * (base + 0.5)).toFixed(1));
    const height = (span) => (width > WIDTH ? 2 * TALLEST : TALLEST) * (span / length) ** GROWTH;
    const [banded, lettered] = [length > LONGEST_WITH_LINES, step >= LEAST_STEP_FOR_LETTERS];
    const node = svg("svg", { class: `arcs${banded ? " banded" : ""}${length > LONGEST_TO_SHRINK ? " long" : ""}${zoomed ? " zoomed" : ""}`, role: "img", "aria-label": label });
    if (zoomed) node.style.minWidth = `${width}px`;

    node.append(svg("path", { class: lettered ? "backbone lettered" : "backbone", d: `M${MARGIN} -13H${width - MARGIN}M${MARGIN} 13H${width - MARGIN}` }));
    if (lettered) [...sequence].forEach((letter, base) => node.append(svg("text", { class: "letter", x: x(base), y: -2 }, letter)));
    const every = [10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]).find((spacing) => spacing * step >= ROOM_FOR_A_NUMBER);
    for (let at = 0; at <= length; at += every) {
      node.append(svg("text", { class: "number", x: x(Math.max(at, 1) - 1), y: lettered ? 10 : 4 }, String(Math.max(at, 1))));
    }

    function arc([i, j], above, kind, meaning) {
      const [y, sweep] = above ? [-GAP, 1] : [GAP, 0];
      const at = (position) => `${(MARGIN + step * position).toFixed(2)} ${y}`;
      const curve = (span, turn, end) => `A${((step * span) / 2).toFixed(2)} ${height(span).toFixed(2)} 0 0 ${turn} ${at(end)}`;
      const d = banded
        ? `M${at(i)}${curve(j - i + 1, sweep, j + 1)}L${at(j)}${curve(j - i - 1, 1 - sweep, i + 1)}z`
        : `M${at(i + 0.5)}${curve(j - i, sweep, j + 0.5)}`;
      return svg("path", { class: kind, d }, svg("title", {}, `${sequence[i]}${i + 1}–${sequence[j]}${j + 1}: ${meaning}`));
    }

    const room = (pairs) => Math.round(GAP + 16 + height(pairs.reduce((most, [i, j]) => Math.max(most, j - i), 1)));
    const frame = (above, below) => node.setAttribute("viewBox", `0 ${-above} ${width} ${above + below}`);
    return { node, x, step, arc, room, frame };
  };

  // The verdicts that each scoring gives, and so the entries of its key.
  bench.arcVerdicts = {
    exact: ["correct", "slipped", "wrong", "missed"],
    slip: ["correct", "wrong", "missed"],
    canonical: ["correct", "slipped", "wrong", "missed", "unscored"],
  };

  function judge(those, otherwise, scoring) {
    const keys = new Set(those.map(String));
    const has = (i, j) => keys.has(`${i},${j}`);
    const near = (i, j) => has(i - 1, j) || has(i + 1, j) || has(i, j - 1) || has(i, j + 1);
    const slipped = scoring === "slip" ? "correct" : "slipped";
    return ([i, j]) => (has(i, j) ? "correct" : near(i, j) ? slipped : otherwise);
  }

  bench.arcDiagram = ({ sequence, truth }, { structure }, { label, scoring, zoomed }) => {
    const [reference, predicted] = [truth, structure ?? ""].map(bench.pairsOf);
    const { node, x, arc, room, frame } = bench.backbone(sequence, label, zoomed);
    frame(room(reference), room(predicted));
    const isScored = ([i, j]) => scoring !== "canonical" || CANONICAL.includes(sequence[i] + sequence[j]);
    const ofReference = judge(predicted, "missed", scoring);
    const tally = Object.fromEntries(bench.arcVerdicts[scoring].map((verdict) => [verdict, 0]));
    for (const [side, pairs, verdictOf] of [
      ["reference", reference, (pair) => (isScored(pair) ? ofReference(pair) : "unscored")],
      ["predicted", predicted, judge(reference.filter(isScored), "wrong", scoring)],
    ]) {
      for (const pair of pairs) {
        const verdict = verdictOf(pair);
        const isMistake = !["correct", "unscored"].includes(verdict); // where arcs cross, these lie on top
        node[isMistake ? "append" : "prepend"](arc(pair, side === "reference", `${side} ${verdict}`, `${side} pair, ${verdict}`));
        if (side === "predicted" || ["missed", "unscored"].includes(verdict)) tally[verdict]++;
      }
    }
    const partners = new Uint32Array(sequence.length);
    for (const base of predicted.flat()) {
      if (++partners[base] === 2) node.append(svg("path", { class: "shared", d: `M${x(base)} 12l3 6h-6z` }));
    }
    return { node, tally: Object.entries(tally).map(([verdict, n]) => `${n} ${verdict}`).join(", ") };
  };
}
