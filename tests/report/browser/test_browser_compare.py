"""The comparison of two models, in a real browser."""

from contextlib import chdir
from dataclasses import asdict, replace
from itertools import permutations

import numpy as np
import pytest
from helpers import TOY_TASK, run_config, toy_rnas, write, write_table
from playwright.sync_api import expect

from bench import build_site, load_results
from bench.analysis.sources import read_boards
from bench.report.links import display_name
from bench.report.sections.leak_filters import leak_filters
from bench.results.store import Store
from bench.scoring.paired import Spread, difference
from bench.wording.numbers import number
from bench.wording.training import mark
from bench.wording.verdicts import Verdict

pytestmark = pytest.mark.xdist_group("site")

RNAS = sorted(toy_rnas(per_family=3), key=lambda rna: rna.id)
# How many of its pairs each model drops from each RNA. `mine` does not predict the first.
DROPPED = {"mine": [None, 0, 0, 1, 5, 0, 2, 0, 0, 0, 3, 0], "other": [0, 6, 1, 0, 0, 4, 2, 1, 3, 2, 0, 5]}
CONFIG = """references_from = "ViennaRNA"
    split = "none"
    [models.rnafold]
    [models.mine]
    kind = "predictions"
    path = "mine.csv"
    title = "My <model>"
    training_sequences = "train.fa"
    [models.other]
    kind = "predictions"
    path = "other.csv"
    """


def f1(model, index):
    pairs, dropped = len(RNAS[index].pairs), DROPPED[model][index]
    return 0 if dropped is None else 2 * (pairs - dropped) / (2 * pairs - dropped)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare")
    with chdir(folder):
        write_table("toy.csv", RNAS)
        for model, counts in DROPPED.items():
            answered = [(rna, n) for rna, n in zip(RNAS, counts, strict=True) if n is not None]
            write_table(f"{model}.csv", [replace(rna, pairs=rna.pairs[n:]) for rna, n in answered])
        write("train.fa", f">seen\n{RNAS[1].sequence}\n")
        run_config(TOY_TASK + CONFIG)
        build_site()
    return folder


@pytest.fixture
def compare(visit, project):
    return lambda **state: visit("tasks/toy/compare", state, (project / "site").as_uri())


def test_the_largest_differences_are_in_order_among_predicted_rnas(compare):
    page = compare(a="mine", b="other")
    gaps = {RNAS[index].id: f1("mine", index) - f1("other", index) for index in range(1, len(RNAS))}
    expected = sorted(filter(gaps.get, gaps), key=lambda name: -abs(gaps[name]))
    expect(page.locator("#extremes tbody th")).to_have_text(expected)
    expect(page.locator("#extremes tbody td:last-child")).to_have_text([f"{gaps[name]:+.3f}" for name in expected])


def test_a_verdict_has_display_names_and_its_cautions(compare):
    page = compare(a="mine", b="other")
    finding = page.locator("#finding")
    expect(finding).to_contain_text("My <model> (mine)")
    expect(finding.locator(".caveats")).to_contain_text("A trained on test RNAs")
    page.get_by_label("Model B").select_option("rnafold")
    expect(finding).to_contain_text("B is not ranked: built on ViennaRNA")
    expect(finding).to_contain_text("Holm-corrected over this comparison alone")
    page.go_back()
    expect(page.get_by_label("Model B")).to_have_value("other")


def test_leaked_rnas_are_left_out_for_both_models(compare, project):
    leaked = next(one.leakage.leaked for one in load_results(project / "results") if one.leakage)
    kept = [index for index, rna in enumerate(RNAS) if rna.id not in leaked]
    assert RNAS[1].id in leaked and len(kept) > 2
    a, b = (np.mean([f1(model, index) for index in kept]) for model in ("other", "mine"))
    page = compare(a="other", b="mine")
    page.get_by_label("Test RNAs").select_option("mine")
    expect(page.locator("#finding")).to_contain_text(f"A {a:.3f} minus B {b:.3f}: {a - b:+.3f}")
    expect(page.locator("#scatter .point")).to_have_count(len(kept))
    expect(page.locator("#extremes")).not_to_contain_text(RNAS[1].id)


@pytest.mark.parametrize("key", ["a", "without"])
def test_a_link_to_an_unknown_model_compares_no_other(compare, key):
    page = compare(**{key: "gone"})
    expect(page.locator("#finding")).to_contain_text("“gone”")
    expect(page.locator("#evidence")).to_be_hidden()
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#evidence")).to_be_visible()


# The lines of the verdict at each of some addresses.
VERDICTS = """async (states) => {
  const finding = document.getElementById("finding"), found = [];
  for (const state of states) {
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => resolve(observer.disconnect()));
      observer.observe(finding, { childList: true });
      bench.update(state);
    });
    found.push(finding.innerText.split("\\n").filter(Boolean));
  }
  return found;
}"""


@pytest.mark.parametrize(("folder", "task"), [("varied", "uneven"), ("varied", "mapped"), ("sample", "unseen")])
def test_every_verdict_is_pythons_to_the_letter(visit, request, folder, task):
    results, site = map(
        request.getfixturevalue, {"varied": ("varied_results", "varied_site")}.get(folder, ("sample", "site"))
    )
    (board,) = (one for one in read_boards(Store(results)) if one.name == task)
    states, expected = [], []
    subsets = [(one.keys[0], one.board, one.views) for one in leak_filters(board)]
    for key, left, ranked_in in [("", board, board.views), *subsets]:
        for view in board.views:
            for a, b in permutations(board.complete, 2):
                state = {"a": a.model.name, "b": b.model.name, "scoring": view.scoring, "mean": view.unit}
                states.append(state | {"without": key})
                titles = tuple(display_name(one.model) + mark(left, one) for one in (a, b))
                _, *grounds = Verdict(left, a, b, view, ("A", "B")).lines
                if view not in ranked_in:  # the site has no such leaderboard
                    grounds = [line for line in grounds if not line.startswith("On the leaderboard")]
                expected.append([Verdict(left, a, b, view, titles).sentence, *grounds])
    page = visit(f"tasks/{task}/compare", base=site.as_uri())
    expect(page.locator("#scatter svg")).to_be_visible()
    page.evaluate(
        "history.replaceState = (_, __, hash) => { bench.state = () => new URLSearchParams(hash.slice(1)); }; 0"
    )  # a browser rations it
    for state, shown, lines in zip(states, page.evaluate(VERDICTS, states), expected, strict=True):
        assert shown == lines, state
    assert task != "uneven" or any("On the leaderboard" in line for lines in expected for line in lines)


def test_the_browsers_test_is_scipys_at_every_size(compare):
    dice, page = np.random.default_rng(0), compare()
    for sizes in ([1, 1], [200, *[5] * 19], [80, 15, 5], [1] * 5000, list(range(1, 60))):
        codes = np.repeat(np.arange(len(sizes)), sizes)
        scores, spread = dice.random((2, len(codes))) + np.array([[0.02], [0]]), Spread(0.01, 5, 1)
        for spreads in ([None, None], [spread, spread], [spread, Spread(0.03, 3, 3)], [Spread(0.02, 2, 2), None]):
            models = [
                {"scores": row.tolist(), "spread": one and asdict(one)}
                for row, one in zip(scores, spreads, strict=True)
            ]
            found = page.evaluate(
                "([models, codes]) => bench.pairedTest(models, [...codes.keys()], codes, 'rna')",
                [models, codes.tolist()],
            )
            known = difference(*scores, codes, filter(None, spreads))
            assert [found[key] for key in ("low", "high", "p")] == pytest.approx(
                [known.low, known.high, known.p], abs=1e-9
            )
    ties = [0.0625, 0.1875, -0.0625, 0.1235, -0.0004, 0.5]
    assert page.evaluate("(ties) => ties.map((one) => bench.number(one))", ties) == list(map(number, ties))
