"""The front page, the language-model page and the model pages, for results that are set up to have known answers."""

import json
import re
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import run_config, write, write_table
from sample import crowded_rnas, words

from bench import build_site, load_results
from bench.analysis.board import Board
from bench.report.figures.drawn import Named, NamedPlot
from bench.report.sections.readings import side_by_side
from bench.report.sections.series import series_parts
from bench.report.writer import Writer
from bench.results.records import Cost, Costs
from bench.results.schema import Encoder, Series
from bench.results.store import Store

pytestmark = pytest.mark.xdist_group("own site")

RNAS = crowded_rnas()[:24]  # each has ten pairs
TASK = '[tasks.mine]\ndata = "mine.csv"\nsplit = "none"\n'
PROGRAM = """
import csv

def keeping(pairs, path="mine.csv"):
    from bench.structure import from_brackets
    known = {row["sequence"]: from_brackets(row["structure"]) for row in csv.DictReader(open(path))}
    return lambda sequence: known[sequence][: pairs(list(known).index(sequence))].tolist()

def steady(sequence):
    return keeping(lambda at: 5 + at % 2)(sequence)

def remembering(sequence):
    return keeping(lambda at: 10 if at < 12 else 4)(sequence)

def probed(sequence, reactivity):
    return keeping(lambda at: 9 + at % 2)(sequence)
"""


def imported(name, kept, more=""):
    """Predictions that keep `kept(position)` of each RNA's pairs."""
    write_table(f"{name}.csv", [replace(rna, pairs=rna.pairs[: kept(at)]) for at, rna in enumerate(RNAS)])
    return f'[models.{name}]\nkind = "predictions"\npath = "{name}.csv"\n{more}\n'


def section(page, id):
    return words(re.search(rf'<section id="{id}".*?</section>', page, re.S)[0])


@pytest.mark.parametrize(
    ("second", "verdict"),
    [(lambda at: 3 + at % 3, "The lead is real"), (lambda at: 7 - (at == 0), "Its lead over b may be chance.")],
)
def test_one_task_and_two_models_say_who_leads_and_show_no_empty_answer(second, verdict):
    write_table("mine.csv", RNAS)
    run_config(TASK + imported("a", lambda _: 7) + imported("b", second))
    page = build_site().read_text()
    assert f"a leads with F1 {14 / 17:.3f}, against " in words(page) and verdict in words(page)
    assert 'id="answer-' not in page and "What should I fold with?" not in page
    assert not re.search(r"floor|league|crossover|family mean", words(page))


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """`remembering` has the better mean, but only on the RNAs that it trained on. `probed` is given SHAPE data."""
    with chdir(tmp_path_factory.mktemp("programs")):
        write_table("mine.csv", RNAS)
        write("known_programs.py", PROGRAM)
        write("train.fa", "".join(f">{rna.id}\n{rna.sequence}\n" for rna in RNAS[:12]))
        for rna in RNAS:
            write(f"shape/{rna.id}.shape", "".join(f"{at + 1} {at % 3 / 2}\n" for at in range(len(rna.sequence))))
        about = {
            "steady": 'code_url = "https://example.org/a"\npaper_url = "javascript:alert(1)"\nparameter_count = 12345\n'
            'how_to_install = "Run `pip install <steady>`."',
            "remembering": 'training_sequences = "train.fa"',
            "probed": 'inputs = ["reactivity"]\nsequence_only = "steady"',
        }
        config = TASK + 'inputs = { reactivity = "shape" }\n'
        config += TASK.replace("tasks.mine", "tasks.knots") + 'speaks_for = "pseudoknots"\n'
        for name, keys in about.items():
            config += f'[models.{name}]\nkind = "python"\nobject = "known_programs:{name}"\n{keys}\n'
        run_config(config)
        store, times = Store(Path("results")), {"steady": 0.5, "remembering": 20}
        measured = {"processor": "X", "lengths": [100, 300], "peak_megabytes": [30, 40], "time_limit": 60}
        costs = {
            name: Cost(seconds=[1, 2], times_rnafold=[ratio, 2 * ratio], start_up_seconds=0.5, **measured)
            for name, ratio in times.items()
        }
        store.save(store.costs_path, Costs(models=costs))
        site = build_site().parent.absolute()
    return lambda page: (site / f"{page}.html").read_text()


def test_an_answer_rests_on_the_rnas_that_did_not_leak_and_on_the_sequence_alone(programs):
    said = section(programs("index"), "answer-unseen")
    assert said.startswith("You have only the sequence steady From its makers")
    assert f"the middle 80 % get {10 / 15:.2f} to {12 / 16:.2f}" in said and "probed" not in said
    assert "Tested on 12 RNAs" in said and "without 12 that leaked" in said and "by more than chance" in said


def test_a_leader_that_trained_on_test_rnas_has_no_real_lead():
    write_table("mine.csv", RNAS)
    write("train.fa", "".join(f">{rna.id}\n{rna.sequence}\n" for rna in RNAS))
    run_config(TASK + imported("a", lambda _: 9, 'training_sequences = "train.fa"') + imported("b", lambda at: at % 3))
    said = words(build_site().read_text())
    assert "a† leads" in said and "may come from training on test RNAs" in said and "The lead is real" not in said


def test_a_program_that_skips_many_rnas_is_no_answer_and_its_cell_says_so():
    write_table("mine.csv", RNAS)
    write("known_programs.py", PROGRAM)
    longest = sorted(len(rna.sequence) for rna in RNAS)[17]
    run_config(TASK + f'[models.short]\nkind = "python"\nobject = "known_programs:steady"\nmax_length = {longest}')
    page = build_site().read_text()
    assert 'id="answer-' not in page and f"{sum(len(rna.sequence) > longest for rna in RNAS)} not predicted" in page


def test_shape_data_and_pseudoknots_have_answers_of_their_own(programs):
    shape, knots = (section(programs("index"), f"answer-{key}") for key in ("shape", "pseudoknots"))
    assert "bench fold rna.fa --model probed --reactivity rna.shape" in shape and "Tested on 24 RNAs" in shape
    assert f"Without the SHAPE data its mean is {(10 / 15 + 12 / 16) / 2:.2f}; the difference is more than" in shape
    assert "It finds no pseudoknot." in knots and 'id="answer-long-rnas"' not in programs("index")


def test_a_models_page_links_only_to_web_pages_and_gives_its_size_and_cost(programs):
    page = programs("models/steady")
    assert 'href="https://example.org/a"' in page and 'href="javascript:' not in page
    assert "<code>pip install &lt;steady&gt;</code>" in page and "Parameters12,345" in words(page)
    assert "300 nt 2 1 40" in words(page.replace("</t", " </t"))


def test_accuracy_is_plotted_against_the_time_at_the_nearest_length(programs):
    page = programs("models")
    assert f"steady: {(10 / 15 + 12 / 16) / 2:.3f}, in 0.5 times RNAfold’s time" in page
    assert "time for 100 nt" in page and "remembering†" in page and "<title>probed" not in page


def test_names_at_the_ends_of_lines_keep_their_order_and_never_overlap():
    ends = [0.9, 0.9, 0.899, 0.5, 0.101, 0.1, 0.1]
    plot = NamedPlot("", [Named(str(at), "", "", [(1, end)]) for at, end in enumerate(ends)], {}, "", "", [])
    lines, heights = zip(*plot.with_names(), strict=True)
    assert [line.label for line in lines] == list("0123456") and np.diff(heights).min() >= 15
    assert heights[0] >= 0 and heights[-1] <= plot.height and heights[3] == plot.y(0.5)


def test_a_frozen_model_is_set_against_the_control_that_it_names():
    write_table("mine.csv", RNAS)
    tasks = "".join(
        f'[tasks.{split}]\ndata = "mine.csv"\nsplit = "{split}"\nfolds = 2\n' for split in ("kfold", "family")
    )
    frozen = 'one_hot_control = "plain"'
    models = imported("plain", lambda _: 4) + imported("good", lambda at: 8 + at % 3, frozen)
    run_config(tasks + models + imported("poor", lambda at: 3 + at % 3, frozen))
    site = build_site().parent
    claim = "1 of 2 language models beats the bare sequence on every task where the test RNAs have relatives"
    assert all(claim in words((site / page).read_text()) for page in ("index.html", "language-models.html"))
    assert 'unseen families for <a class="quiet" href="models/good.html">good</a>.' in (
        (site / "language-models.html").read_text()
    )
    rows = {row["model"]: row for row in json.loads((site / "tables/language-models.json").read_text())}
    assert list(rows) == ["good", "poor"] and rows["good"]["family p"] < 0.05 < rows["poor"]["family p"]
    assert rows["good"]["kfold gain"] == pytest.approx((16 / 18 + 18 / 19 + 1) / 3 - 8 / 14, abs=1e-5)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Results by the pairs that they keep, to stand in for the readings of an encoder. `map` has pair scores."""
    with chdir(tmp_path_factory.mktemp("stored")):
        write_table("mine.csv", RNAS)
        matrices = {rna.id: np.zeros((len(rna.sequence),) * 2) for rna in RNAS}
        for rna in RNAS:
            matrices[rna.id][tuple(rna.pairs[:5].T)] = 0.9
        np.savez("map.npz", **matrices)
        models = "".join(imported(f"keeps-{kept}", lambda at, kept=kept: kept + at % 2) for kept in (2, 4, 6, 8))
        run_config(TASK + models + '[models.map]\nkind = "predictions"\npath = "map.npz"')
        found = {one.model.name: one for one in load_results()}

    def posing(name, weights="", **about):
        encoder = Encoder(layer=2, last_layer=2, architecture="a", weights=weights, untrained=weights == "random")
        result = found[name].model_copy(update={"metrics": {f"{k}_probe": v for k, v in found[name].metrics.items()}})
        result.model = result.model.model_copy(update={"protocol": "probe", "encoder": weights and encoder} | about)
        return result

    return posing


@pytest.mark.parametrize(("probe", "disagree"), [("keeps-2", True), ("keeps-8", False)])
def test_readings_stand_side_by_side_and_a_disagreement_is_explained(stored, probe, disagree):
    probed, its_map = stored(probe, "w"), stored("map", "w", readout="dependency")
    board = Board("mine", [probed, its_map, stored("keeps-4", role="floor"), stored("keeps-6", "other weights")])
    found = side_by_side([(board, probed), (board, its_map)])
    (row,) = found.table.records
    assert [row["probe"], row["dependency"]] == [probed.headline().value, its_map.metric("bp_average_precision").value]
    said = " ".join(found.sentences)
    assert ("below the floor" in said and "no proof that it knows none" in said) == disagree


def test_a_map_alone_is_set_against_chance_and_not_against_the_floors_f1(stored):
    its_map = stored("map", "w", readout="dependency")
    table = side_by_side([(Board("mine", [its_map, stored("keeps-4", role="floor")]), its_map)]).table
    chance = np.mean([10 / ((len(rna.sequence) - 4) * (len(rna.sequence) - 3) / 2) for rna in RNAS])
    times = its_map.metric("bp_average_precision").value / chance
    assert [column.key for column in table.columns] == ["model", "dependency"]
    assert table.cells[0][1].details == [f"{times:.0f} × chance"]


def test_a_single_language_model_is_spoken_of_as_one():
    write_table("mine.csv", RNAS)
    task = '[tasks.mine]\ndata = "mine.csv"\nsplit = "kfold"\nfolds = 2\n'
    run_config(task + imported("plain", lambda _: 4) + imported("poor", lambda _: 3, 'one_hot_control = "plain"'))
    assert "The language model does not beat the bare sequence where" in words(build_site().read_text())


def test_checkpoints_are_plotted_by_step_with_the_floor_and_the_twin(stored, tmp_path):
    steps = [stored(f"keeps-{kept}", "w", series=Series(name="lm", step=100 * kept)) for kept in (6, 8)]
    twin, floor = stored("keeps-2", "random"), stored("keeps-4", role="floor")
    figure = series_parts(Writer(tmp_path), Board("mine", [*steps, twin, floor]))["keeps-6"]["figure"]
    lines = {trace["name"]: trace for trace in figure["data"]}
    assert (lines["lm"]["x"], lines["lm"]["y"]) == ([600, 800], [one.headline().value for one in steps])
    assert all(lines["lm"]["error_y"]["array"])
    assert lines["floor (keeps-4)"]["y"] == [floor.headline().value] * 2
    assert lines["keeps-2 (random weights)"]["y"] == [twin.headline().value] * 2
