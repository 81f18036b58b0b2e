"""What the front page, the generalisation page and the model pages say of a user's own tasks and models."""

import json
import random
import re
from contextlib import chdir

import numpy as np
import plotly.graph_objects as go
import pytest
from browsing import delivered
from helpers import result, run_config, write, write_table
from pytest import approx
from sample import words
from scipy import stats

from bench import build_site, load_results
from bench.structure import Rna, from_brackets, to_brackets

pytestmark = pytest.mark.xdist_group("front")

MODELS = """
import csv
import random

import numpy as np


class Cheat:
    def __init__(self):
        self.known = {row["sequence"]: row["structure"] for row in csv.DictReader(open("families.csv"))}

    def predict(self, sequence):
        return self.known[sequence]


class Forgetful:
    def fit(self, train, validation, seed):
        self.known = random.Random(seed).sample(train, len(train) // 2)

    def predict(self, sequence):
        nearest = max(self.known, key=lambda rna: sum(a == b for a, b in zip(rna.sequence, sequence)))
        matrix = np.zeros((len(sequence),) * 2)
        matrix[tuple(nearest.pairs.T)] = 0.95
        return matrix
"""
CONFIG = """
    [tasks.random]
    data = "families.csv"
    split = "kfold"
    folds = 2
    [tasks.apart]
    data = "families.csv"
    split = "similarity"
    folds = 2
    [tasks.probed]
    data = "probed.csv"
    [models.rnafold]
    [models.rnafold-mea]
    [models.cheat]
    kind = "python"
    object = "own_models:Cheat"
    training_sequences = "all.fa"
"""
LEARNERS = """
    [models.copy-nearest]
    [models.forgetful]
    kind = "python"
    object = "own_models:Forgetful"
    [models.imported]
    kind = "predictions"
    path = "families.csv"
"""


def mutants(families=10, size=6):
    """Each family has a short stem of its own, too weak for folding to find, and unpaired bases that vary."""
    dice, rnas = random.Random(0), []
    for number in range(families):
        structure = ("." * (2 * number) + "((((" + "." * dice.randrange(8, 20) + "))))").ljust(50, ".")
        ancestor = dice.choices("ACGU", k=50)
        for member in range(size):
            bases = [dice.choice("ACGU") if dice.random() < 0.05 else base for base in ancestor]
            bases[-3:] = ["ACGUAC"[member], "CAUGGU"[member], "GUACUA"[member]]
            for i, j in from_brackets(structure):
                bases[i], bases[j] = ancestor[i], {"A": "U", "U": "A", "G": "C", "C": "G"}[ancestor[i]]
            rnas.append(Rna(f"f{number}-{member}", "".join(bases), from_brackets(structure)))
    return rnas


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, rnas = tmp_path_factory.mktemp("front"), mutants()
    with chdir(folder):
        write_table("families.csv", rnas)
        write("all.fa", "".join(f">{rna.id}\n{rna.sequence}\n" for rna in rnas))
        write("own_models.py", MODELS)
        reactivities = [[0.9 if mark == "." else 0.1 for mark in to_brackets(rna.pairs, 50)] for rna in rnas]
        rows = [f'{rna.id},{rna.sequence},"{values}"\n' for rna, values in zip(rnas, reactivities, strict=True)]
        write("probed.csv", "id,sequence,reactivity\n" + "".join(rows))
        run_config(CONFIG)
        run_config(CONFIG + LEARNERS, "--task", "random", "--task", "apart", "--seeds", "3")
        build_site()
    return folder


def html(project, page):
    return (project / "site" / f"{page}.html").read_text()


def answer(page, key):
    return words(re.search(rf'<section id="answer-{key}">(.*?)</section>', page, re.S)[1])


def headline(project, model, task):
    stored = result(model, task, project / "results")
    name = "reactivity_r" if task == "probed" else "bp_f1_family_mean" if task == "apart" else "bp_f1"
    return stored["metrics"][name]


def test_the_answer_for_a_new_rna_gives_single_rnas_scores_a_command_and_what_it_passed_over(project):
    titles = {"rnafold": "RNAfold", "rnafold-mea": "RNAfold, MEA"}
    best, other = sorted(titles, key=lambda name: -headline(project, name, "apart")["value"])
    (stored,) = (one for one in load_results(project / "results") if (one.task.name, one.model.name) == ("apart", best))
    low, typical, high = stored.frame()["bp_f1"].quantile([0.1, 0.5, 0.9])
    said = answer(html(project, "index"), "unseen")
    assert said.startswith(f"You have only the sequence {titles[best]} ") and "From its makers" in said
    assert f"A typical RNA gets F1 {typical:.2f}; the middle 80 % get {low:.2f} to {high:.2f}." in said
    assert f"bench fold rna.fa --model {best} " in said and f"its lead over {titles[other]} may be chance" in said
    assert "cheat† has a mean of 1.00, but its training data holds some of these RNAs." in said
    assert "imported has a mean of 1.00, but bench has only its predictions" in said


def test_a_question_that_no_result_speaks_to_is_not_asked(project):
    """Nearly every RNA of the random folds has a near copy in training, so nothing fair can be said of copying."""
    assert re.findall(r'id="answer-(.*?)"', html(project, "index")) == ["unseen"]


def test_the_copying_sentence_gives_the_numbers_and_marks_the_leader(project):
    seen, unseen = (headline(project, "copy-nearest", task)["value"] for task in ("random", "apart"))
    assert (
        f"does not score above every model on this board that has only the sequence, on random ({seen:.3f} against "
        f"1.000 for cheat†). It scores {unseen:.2f} on unseen families."
    ) in words(html(project, "generalisation"))


def test_a_claim_against_the_baseline_names_each_exception_with_its_cautions(project):
    said = words(html(project, "generalisation"))
    assert "cheat† and imported are significantly better than RNAfold on apart." in said
    assert "The training data of imported is not declared" in said and "No folding method" not in said


def test_the_orders_on_reactivities_and_on_structures(project):
    models = ("rnafold", "rnafold-mea", "cheat")
    scores = ([headline(project, one, task)["value"] for one in models] for task in ("apart", "probed"))
    tau, said = stats.kendalltau(*scores).statistic, words(html(project, "models"))
    verdict, kept = {1: ("agrees", 3), 0.33: ("only partly agrees", 2)}[round(tau, 2)]
    assert f"3 models on probed {verdict} with their order on apart: {kept} of their 3 pairs" in said
    assert f"τ = {tau:.2f}, and" in said and "cheat: 1.000† and 1.000†‖" in said


def test_a_users_own_models_are_among_the_leaks(project):
    said = words(html(project, "generalisation"))
    assert (
        "cheat† on apart: 60 of 60 test RNAs leaked" in said and "imported on apart: training data not declared" in said
    )
    assert "Its training data is not declared" in words(html(project, "models/imported"))


def test_a_similarity_split_has_its_drop_with_the_spread_of_several_runs(project):
    rows = json.loads((project / "site/tasks/apart/tables/drop-from-random.json").read_text())
    (row,) = (row for row in rows if row["model"] == "forgetful")
    seeds = result("forgetful", "apart", project / "results")["seeds"]
    assert [row["unseen"], row["unseen_sd"]] == approx([np.mean(seeds["values"]), np.std(seeds["values"], ddof=1)])
    assert row["verdict"] == "drops"
    page = html(project, "generalisation")
    assert 'class="cap"' in page and "Bars: one SD between training runs" in page
    assert f"SD {seeds['sd']:.3f}. The score above is their mean" in words(html(project, "models/forgetful"))


def test_a_models_errors_stand_beside_the_baselines(project):
    mine, theirs = (result(name, "random", project / "results")["metrics"] for name in ("rnafold-mea", "rnafold"))
    page = html(project, "models/rnafold-mea")
    wrong, found = ([one[name]["value"] for one in (theirs, mine)] for name in ("wrong_compatible", "hairpin_recall"))
    assert f"Wrong pairs: compatible: {wrong[0]:.3f} to {wrong[1]:.3f}" in page
    assert f"Missed: hairpins: {1 - found[0]:.3f} to {1 - found[1]:.3f}" in page
    assert f"{headline(project, 'rnafold-mea', 'probed')['value']:.3f}" in page and 'data-task="probed"' not in page


def test_only_a_model_with_pair_probabilities_has_a_calibration(project):
    curve = result("forgetful", "random", project / "results")["precision_recall"]
    sure = curve["thresholds"].index(0.9)
    assert f"From 0.9: {curve['correct'][sure]:,} of {curve['predicted'][sure]:,}" in html(project, "models/forgetful")
    assert "Calibration of" not in html(project, "models/cheat")


def test_plotly_knows_every_key_of_the_figures(project):
    parts = map(delivered, project.glob("site/**/*.parts/*.js"))
    figures = re.findall(r'class="plot"[^>]*><script type="application/json">(.*?)</script>', "".join(parts))
    assert all(go.Figure(json.loads(figure)).data for figure in figures) and figures
