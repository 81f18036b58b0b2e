// The test of bench/scoring/paired.py, on the units of bench/analysis/scoresheet.py. A browser test holds the two together.
// It is here because every pair of models under every filter of leaks is too much to store.
"use strict";
{
  const ALPHA = 0.05;
  const LEAST_P = 1e-30;
  const NO_VARIANCE = 1e-10;
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const rounded = (value) => Number(value.toFixed(12));

  // Stirling's series, which needs a large argument.
  function logGamma(x) {
    if (x < 20) return logGamma(x + 1) - Math.log(x);
    return (x - 0.5) * Math.log(x) - x + Math.log(2 * Math.PI) / 2 + 1 / (12 * x) - 1 / (360 * x ** 3) + 1 / (1260 * x ** 5);
  }

  // The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22) from the last term back.
  function incompleteBeta(x, a, b) {
    if (x > (a + 1) / (a + b + 2)) return 1 - incompleteBeta(1 - x, b, a);
    let fraction = 1;
    for (let term = 400; term > 0; term--) {
      const m = Math.floor(term / 2);
      const top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
      fraction = 1 + (top * x) / ((a + term - 1) * (a + term)) / fraction;
    }
    return Math.exp(a * Math.log(x) + b * Math.log1p(-x) + logGamma(a + b) - logGamma(a) - logGamma(b)) / a / fraction;
  }

  const twoTailed = (t, freedom) => incompleteBeta(freedom / (freedom + t * t), freedom / 2, 0.5);

  // The x between `low` and `high` at which `isBelow(x)` stops being true.
  function bisect(isBelow, low, high) {
    for (let step = 0; step < 50; step++) {
      if (isBelow((low + high) / 2)) low = (low + high) / 2;
      else high = (low + high) / 2;
    }
    return low;
  }

  const criticalT = (level, freedom) => Math.exp(bisect((log) => twoTailed(Math.exp(log), freedom) > level, -30, 80));

  // Banerjee's rule. Each of the `sources` of noise is [standard error, degrees of freedom].
  function tTest(gap, sources) {
    const [mean, noisy] = [rounded(gap), sources.filter(([error]) => error >= 1e-12)];
    if (!noisy.length) return { mean, low: mean, high: mean, p: mean ? 0 : 1 };
    const halfWidth = (level) => Math.hypot(...noisy.map(([error, freedom]) => error * criticalT(level, freedom)));
    const reachingZero = () => Math.exp(bisect((log) => halfWidth(Math.exp(log)) > Math.abs(mean), Math.log(LEAST_P), 0));
    const p = noisy.length > 1 ? reachingZero() : twoTailed(mean / noisy[0][0], noisy[0][1]);
    return { mean, low: rounded(mean - halfWidth(ALPHA)), high: rounded(mean + halfWidth(ALPHA)), p };
  }

  const betweenRuns = (spreads) => spreads.filter(Boolean).map(({ sd, runs, measured_on }) => [sd / Math.sqrt(runs), measured_on - 1]);

  function grouped(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
      if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
      groups.get(keyOf(item)).push(item);
    }
    return [...groups.values()];
  }

  // As bench/scoring/reactivity.py pools one run's sums over some RNAs.
  // Without the sums of unpredicted bases nothing can be filled in, so an RNA with no prediction counts as 0.
  function pooledCorrelation(columns, rnas) {
    let [n, x, y, xx, yy, xy, answered, ...unpredicted] = columns.map((column) => sum(rnas.map((rna) => column[rna])));
    if (unpredicted.length) {
      const [[bases, itsY, itsYY], filler] = [unpredicted, n ? x / n : 0];
      [n, x, y, xx, yy, xy] = [n + bases, x + filler * bases, y + itsY, xx + filler ** 2 * bases, yy + itsYY, xy + filler * itsY];
    }
    const [spreadX, spreadY] = [n * xx - x * x, n * yy - y * y];
    if (spreadX <= NO_VARIANCE * n * xx || spreadY <= NO_VARIANCE * n * yy) return 0;
    return ((n * xy - x * y) / Math.sqrt(spreadX * spreadY)) * (unpredicted.length ? 1 : answered / rnas.length);
  }

  const mean = (values) => sum(values) / values.length;
  const familyScore = ({ scores, sums }, rnas) => mean(sums ? sums.map((run) => pooledCorrelation(run, rnas)) : rnas.map((rna) => scores[rna]));

  // The first of two models minus the second, on the RNAs at the positions `among`. `codes` gives each RNA's family.
  // An RNA with no correlation of its own still gives its bases to its family's.
  bench.pairedTest = (models, among, codes, wantedUnit) => {
    const rnas = wantedUnit === "family" ? among : among.filter((rna) => models.every(({ scores }) => scores[rna] !== null));
    const families = grouped(rnas, (rna) => codes[rna]);
    const unit = wantedUnit === "family" && (models[0].sums || families.length > 1) ? "family" : "rna";
    const units = models.map((model) => (unit === "rna" ? rnas.map((rna) => model.scores[rna]) : families.map((some) => familyScore(model, some))));
    const gaps = units[0].map((value, at) => value - units[1][at]);
    const [n, total] = [gaps.length, sum(gaps)];
    const about = { n, unit, values: units.map((values) => rounded(mean(values))), clusters: null, effective: null };
    if (n < 2) return { ...about, mean: rounded(total), low: null, high: null, p: 1 };

    const clusters = grouped([...gaps.keys()], (at) => (unit === "rna" && families.length > 1 ? codes[rnas[at]] : at));
    const moves = clusters.map((some) => (total - sum(some.map((at) => gaps[at]))) / (n - some.length) - total / n);
    const effective = n ** 2 / sum(clusters.map((some) => some.length ** 2));
    const jackknife = [Math.sqrt((clusters.length - 1) / clusters.length * sum(moves.map((move) => move ** 2))), Math.max(1, effective - 1)];
    const test = tTest(total / n, [jackknife, ...betweenRuns(models.map(({ spread }) => spread))]);
    return { ...about, ...test, ...(clusters.length < n && { clusters: clusters.length, effective }) };
  };
}
