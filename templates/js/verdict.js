// The verdict on two models, as bench/wording/verdicts.py puts it together. Every sentence is that file's.
"use strict";
{
  const { count, number } = bench;
  const MARKED_ABOVE = 0.01; // as in bench/analysis/exposure.py

  const gap = ({ mean, low, high }) => number(mean, "+") + (low === null ? "" : ` [${number(low)}, ${number(high)}]`);
  const pClause = (p) => (p < 0.001 ? "p < 0.001" : `p = ${number(p)}`);

  // `task` and `models` are as pages/comparison.py writes them, and `rnas` the positions of those that are kept.
  bench.verdict = (task, models, rnas, { scoring, unit, standings, titles }) => {
    const letters = ["A", "B"];
    const say = (key, values = {}) => task.sentences[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
    const withSpreads = (mean) => models.map((model) => ({ ...model, spread: model.spreads[`${scoring}-${mean}`] }));
    const test = (among, mean = unit) => bench.pairedTest(withSpreads(mean), among, task.codes, mean);

    function sentence({ mean, p }, [a, b]) {
      if (p >= task.alpha) return say("not_significant", { a, b });
      const [better, worse] = mean > 0 ? [a, b] : [b, a];
      return say(models.some((model) => model.spreadUnknown) ? "better_in_these_runs" : "better", { better, worse });
    }

    const sample = (found) => say(found.clusters ? "clustered" : found.unit, { n: count(found.n), clusters: count(found.clusters ?? 0) });

    function grounds(found) {
      const [p, [aScore, bScore]] = [pClause(found.p), found.values.map((value) => number(value))];
      const lines = [
        ...standings.filter(([a, b]) => a === models[0].name && b === models[1].name).map((line) => line[2]),
        say("difference", { a: letters[0], a_score: aScore, b: letters[1], b_score: bScore, gap: gap(found), sample: sample(found) }),
        say("test", {
          jackknifed: found.clusters ? say("jackknifed") : "",
          with_spread: withSpreads(unit).some(({ spread }) => spread) ? say("with_spread") : "",
          p,
          scope: task.alone,
          corrected_p: p,
        }),
      ];
      const predicted = rnas.filter((rna) => !models.some(({ unanswered }) => unanswered.has(rna)));
      if (!predicted.length || predicted.length === rnas.length) return lines;
      const both = test(predicted);
      return [...lines, say("both_predicted", { gap: gap(both), sample: sample(both), p: pClause(both.p) })];
    }

    function aboutTheSample({ n, effective }) {
      if (n < 2) return [say("no_test")];
      if (effective === null || effective >= task.fewFamilies) {
        return rnas.every((rna) => task.codes[rna] === task.codes[rnas[0]]) ? [say("one_family")] : [];
      }
      const byFamily = test(rnas, "family");
      return [say("few_families", { effective: effective.toFixed(1), gap: gap(byFamily), p: pClause(byFamily.p), verdict: sentence(byFamily, letters) })];
    }

    function about({ leaks, cautions }, at) {
      const [name, kept] = [letters[at], new Set(rnas)];
      const counts = leaks.map(([key, leaked]) => [key, leaked.filter((rna) => kept.has(rna)).length]).filter(([, n]) => n);
      const trainedOn = counts.reduce((total, [key, n]) => total + (key === "leaked" ? 0 : n), 0);
      const marked = trainedOn > MARKED_ABOVE * rnas.length ? say("marked") : "";
      return [...counts.map(([key, n]) => say(key, { name, count: count(n), tested: count(rnas.length), marked })), ...cautions[name]];
    }

    const found = test(rnas);
    const cautions = [...aboutTheSample(found), ...models.flatMap(about), ...models[0].cautionsAgainst[models[1].number]];
    return { sentence: sentence(found, titles), grounds: grounds(found), cautions };
  };
}
