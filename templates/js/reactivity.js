// An RNA's measured reactivities under a model's arcs, and mirrored below them what the model expects.
"use strict";
{
  const [BASELINE, TALLEST, LABEL_ROOM] = [108, 56, 38];
  const FULL_BAR = 0.95; // the quantile of an RNA's values that fills a bar, since reactivities have no fixed scale
  const [LOW, HIGH] = [0.25, 0.5]; // of a full bar: a base disagrees when one row is below LOW and the other above HIGH
  const EXPECTED = {
    structure: "unpaired in its one structure",
    matrix: "predicted probability of being unpaired",
    bases: "predicted probability of being unpaired",
    reactivity: "predicted reactivity",
  };
  const { svg } = bench;

  function fullBar(values) {
    const known = values.filter((value) => value > 0).sort((a, b) => a - b);
    return known[Math.ceil(FULL_BAR * (known.length - 1))] ?? 1;
  }

  const shares = (values, full) => values.map((value) => (value === null ? null : Math.min(1, Math.max(0, value / full))));

  function disagreement(measured, expected) {
    if (measured === null || expected === null) return null;
    if (measured > HIGH && expected < LOW) return "wrong";
    return measured < LOW && expected > HIGH ? "slipped" : null;
  }

  bench.reactivityDiagram = ({ sequence, truth }, { structure, unpaired, unpairedFrom }, { label, zoomed }) => {
    const pairs = bench.pairsOf(structure ?? "");
    const paired = new Set(pairs.flat());
    const predicted = unpaired ?? truth.map((_, base) => (structure === null ? null : Number(!paired.has(base))));
    const measured = shares(truth, fullBar(truth));
    const expected = shares(predicted, unpairedFrom === "reactivity" ? fullBar(predicted) : 1);
    const { node, x, step, arc, room, frame } = bench.backbone(sequence, label, zoomed);
    frame(room(pairs), BASELINE + TALLEST + LABEL_ROOM);
    node.append(...pairs.map((pair) => arc(pair, true, "predicted paired", "predicted pair")));

    const tally = { wrong: 0, slipped: 0 };
    [...sequence].forEach((letter, base) => {
      const fault = disagreement(measured[base], expected[base]);
      if (fault) tally[fault]++;
      const title = `${letter}${base + 1}: reactivity ${bench.number(truth[base])}; ${EXPECTED[unpairedFrom]} ${bench.number(predicted[base])}`;
      const bar = (kind, y, height) => node.append(
        svg("rect", { class: `bar ${kind} ${fault ?? ""}`, x: x(base) - 0.4 * step, y, width: 0.8 * step, height }, svg("title", {}, title)));
      const [up, down] = [measured, expected].map((row) => Math.max(1, TALLEST * row[base]));
      if (measured[base] === null) node.append(svg("circle", { class: "bar unscored", cx: x(base), cy: BASELINE - 4, r: Math.min(1.6, step / 3) }, svg("title", {}, `${letter}${base + 1}: not scored`)));
      else bar("measured", BASELINE - 1 - up, up);
      if (expected[base] !== null) bar("expected", BASELINE + 1, down);
    });
    const track = (y, text) => node.append(svg("text", { class: "track", x: x(0) - step / 2, y }, text));
    track(BASELINE - TALLEST - 5, `measured reactivity, 0 to ${fullBar(truth).toPrecision(2)}`);
    track(BASELINE + TALLEST + 27, EXPECTED[unpairedFrom] ?? "");
    const kind = unpairedFrom === "structure" ? "one structure; " : "";
    return { node, tally: `${kind}${tally.wrong} reactive yet paired, ${tally.slipped} unreactive yet unpaired` };
  };
}
