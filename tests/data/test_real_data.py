"""Tests on the real datasets. They skip when the data is absent."""

import csv
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, bench, local_only, result, write_table
from pytest import approx

from bench.data.datasets import load_dataset
from bench.data.sources import Sources
from bench.data.splits import by_family, content_hash, ranked
from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.data.tasks import load_task
from bench.models.base import Context
from bench.models.baselines.adenines import UnpairedAdenines
from bench.models.gate.files import matched_answers
from bench.models.imported.published import Published
from bench.models.registry import built_in_models, make_models
from bench.probe.settings import ProbeSettings
from bench.reading.options import PredictionOptions
from bench.reading.reader import read
from bench.results.store import Store
from bench.runner.jobs import Entry
from bench.scoring.counts import count_pairs
from bench.scoring.measures import measure
from bench.scoring.metrics import Evidence, metric_named, per_rna
from bench.scoring.summary import Scores
from bench.structure import Prediction
from bench.structure.pairs import has_several_partners
from bench.study.audit import on_both_sides

pytestmark = pytest.mark.xdist_group("real-data")


@cache
def task(name, data_dir, **changes):
    return load_task(name, TaskSettings(**BUILT_IN_TASKS[name] | changes), Sources(data_dir))


def test_the_atlas_subset(data_dir):
    eligible = task("atlas", data_dir, train_size="all", test_size="all", drop_test_sequences=False)
    assert (len(eligible.folds[0].train), len(eligible.test)) == (9268, 1106)
    atlas = task("atlas", data_dir)
    assert (len(atlas.test), sum("_RFAM_" in rna.id for rna in atlas.test)) == (100, 88)
    assert [len(part) for part in atlas.training(atlas.folds[0], probe=True)] == [1800, 200]
    first = sorted(rna.id for rna in task("atlas", data_dir, train_size=500).folds[0].train)[:3]
    assert first == ["bpRNA_CRW_16221", "bpRNA_CRW_16283", "bpRNA_CRW_16541"]


def test_the_tasks_that_train_on_tr0_train_as_atlas_does(data_dir):
    atlas, ts0, new = (task(name, data_dir) for name in ("atlas", "bprna-ts0", "bprna-new"))
    assert (len(ts0.test), len(new.test), len({rna.family for rna in new.test})) == (1305, 5401, 493)
    others = [ts0, new, task("pdb-spot", data_dir), task("eternabench", data_dir)]
    assert {content_hash(other.folds[0].train) for other in others} == {content_hash(atlas.folds[0].train)}
    assert not {rna.family for rna in new.test} & {rna.family for rna in new.folds[0].pool}


def test_pdb_spot_and_the_independent_scorers_f1_for_both_spot_rnas(data_dir):
    spot = task("pdb-spot", data_dir)
    assert len(spot.test) == 147 and [rna.id for rna in spot.test if "N" in rna.sequence] == ["6vu1_A"]
    for name, f1 in (("published-spot-rna", 0.766302), ("published-spot-rna2", 0.742431)):
        model = make_models(name, {})[name].for_task("pdb-spot", Sources(data_dir))
        answers = model.predict([rna.query() for rna in spot.test], Context())
        assert per_rna(count_pairs(spot.test, [one.pairs for one in answers]))["bp_f1"].mean() == approx(f1, abs=1e-6)


def test_the_tasks_of_pseudoknots_long_rnas_and_further_inputs(data_dir):
    for name, size, shortest, longest in (
        ("pseudobase", 357, 21, 190),
        ("viral", 40, 101, 865),
        ("lncrna", 30, 303, 1903),
        ("hajdin", 24, 34, 530),
    ):
        lengths = [len(rna.sequence) for rna in task(name, data_dir).test]
        assert (len(lengths), min(lengths), max(lengths)) == (size, shortest, longest)
        assert task(name, data_dir).headline == "rna"
    assert sorted(map(len, by_family(task("lncrna", data_dir).test).values())) == [1] * 21 + [3] * 3
    inputs = task("hajdin", data_dir).inputs
    depths = [len(rows) for rows in inputs["alignment"].values()]
    assert (len(inputs["reactivity"]), len(depths), min(depths), max(depths)) == (24, 24, 3, 100)


def test_their_scores_are_the_independent_scorers(data_dir):
    rows = list(csv.DictReader(local_only(data_dir / "expected_scores_new_tasks.csv").read_text().splitlines()))
    repositories = {"pseudobase": "MarksLab-DasLab/RNAGym", "hajdin": "febos/SQUARNA-data"}
    imported = {
        source["method"]: name
        for name, table in built_in_models().items()
        for source in (table, *table.get("also", []))
        if source.get("repository") in repositories.values()
    }
    assert len(rows) == 19 and len(imported) == 9
    for row in rows:
        loaded, method = task(row["task"], data_dir), Path(row["predictions"].removeprefix("column ")).stem
        if row["task"] == "lncrna":  # folding these takes a minute, and the committed result has it
            committed = result("rnafold", "lncrna", ROOT / "results")["metrics"]["bp_f1"]
            assert committed["over_predicted"] == approx(float(row["f1"]), abs=1e-6)
            continue
        name = imported.pop(method, method)
        table = {"kind": "published", "repository": repositories.get(row["task"]), "method": method}
        (model,) = make_models(name, {} if name in built_in_models() else table).values()
        queries = [loaded.query(rna, model.inputs) for rna in loaded.test]
        answers = model.for_task(row["task"], Sources(data_dir)).predict(queries, Context())
        f1 = per_rna(count_pairs(loaded.test, [one.pairs for one in answers]))["bp_f1"]
        assert (len(f1), f1.mean()) == (int(row["n"]), approx(float(row["f1"]), abs=1e-6)), row
    assert not imported


def test_eternabench_and_the_independent_runs_correlation_for_its_control(data_dir):
    eterna = task("eternabench", data_dir)
    assert (len(eterna.test), eterna.truth, eterna.headline) == (1492, "reactivity", "family")
    control, correlations = UnpairedAdenines(kind="unpaired-adenines"), []
    for rnas in by_family(eterna.test).values():
        paired = np.concatenate([one.paired for one in control.predict([rna.query() for rna in rnas], Context())])
        reactivity = np.concatenate([rna.reactivity for rna in rnas])
        scored = ~np.isnan(reactivity)
        correlations.append(np.corrcoef(1 - paired[scored], reactivity[scored])[0, 1])
    assert len(correlations) == 17 and np.mean(correlations) == approx(0.2843, abs=5e-5)


def test_ts0_has_each_family_under_one_name(data_dir):
    given = {rna.id: rna.family for rna in load_dataset("bprna", Sources(data_dir)).rnas}
    for names in (("tRNA", "RF00005"), ("tmRNA", "RF00023"), ("SRP", "RF00169"), ("RNaseP", "RF00010")):
        members = [rna for rna in task("bprna-ts0", data_dir).test if given[rna.id] in names]
        assert {given[rna.id] for rna in members} == set(names) and len({rna.family for rna in members}) == 1


def test_the_archiveii_folds(data_dir):
    kfold, by_family = task("archiveii-kfold", data_dir), task("archiveii-family", data_dir)
    assert (len(kfold.folds), len(by_family.folds), len(kfold.test)) == (5, 9, 3865)
    assert "16s_A.fulgidus_domain1" in {rna.id for rna in kfold.folds[0].test}
    duplicates = 0
    for fold in kfold.folds:
        known = {rna.sequence for rna in fold.train}
        duplicates += sum(rna.sequence in known for rna in fold.test)
    assert duplicates == 692
    for fold in by_family.folds:
        assert {rna.family for rna in fold.test} == {fold.name} and fold.name not in {rna.family for rna in fold.train}
    assert {rna.family for rna in kfold.test if rna.clan == "CL00001"} == {"tRNA", "tmRNA"}
    sizes = Counter(rna.family for rna in by_family.probe_train(next(f for f in by_family.folds if f.name == "5s")))
    assert sorted(sizes.values()) == [15, 35, 67, 74, 77, 77, 77, 78]


def test_similarity_groups_take_copyings_score_from_088_to_under_015(data_dir):
    first = ranked(task("archiveii-kfold", data_dir).test, 20261006)[:1000]
    write_table("toy.csv", [replace(rna, family=None, clan=None) for rna in first])
    scores = {}
    for split in ("kfold", "similarity"):
        rnas, predicted = [], []
        for fold in load_task("toy", TaskSettings(data=Path("toy.csv"), split=split), Sources()).folds:
            (model,) = make_models("copy-nearest", {}).values()
            model.fit(fold.pool, [], Context())
            rnas += fold.test
            predicted += [one.pairs for one in model.predict([rna.query() for rna in fold.test], Context())]
        scores[split] = per_rna(count_pairs(rnas, predicted))["bp_f1"].mean()
    assert scores["kfold"] == approx(0.88, abs=0.005) and scores["similarity"] <= 0.15


def test_the_clan_crossover(data_dir):
    seen, unseen = task("bprna-clan-seen", data_dir), task("bprna-clan-unseen", data_dir)
    assert (len(seen.test), len({rna.family for rna in seen.test}), seen.subset_hash) == (744, 372, unseen.subset_hash)
    assert [len(fold.train) for fold in seen.folds] == [1422, 1425]
    for here, there in zip(seen.folds, unseen.folds[::-1], strict=True):
        assert [rna.id for rna in here.train] == [rna.id for rna in there.train]
    assert on_both_sides(unseen)[1] == 0 and on_both_sides(seen)[1] == 372


def test_a_family_split_of_bprna_keeps_a_family_whole_under_both_its_names(data_dir):
    folds = task("atlas", data_dir, split="family", test_size="all").folds
    for names in (("tRNA", "RF00005"), ("SRP", "RF00169"), ("tmRNA", "RF00023")):
        members = {rna.id for rna in load_dataset("bprna", Sources(data_dir)).rnas if rna.family in names}
        assert sum(any(rna.id in members for rna in fold.test) for fold in folds) <= 1, names


def test_the_pdb_task_keeps_bases_with_several_partners(data_dir):
    pdb = task("pdb", data_dir)
    assert (len(pdb.test), len(pdb.folds[0].train)) == (62, 141)
    assert any(has_several_partners(rna.pairs) for rna in pdb.test)


def test_each_published_result_credits_its_own_source():
    for name, citation in (("atlas", "sincFold authors"), ("archiveii-family", "Bugnon et al.")):
        stored = result("published-ufold", name, ROOT / "results")
        assert citation in stored["model"]["citation"] and not stored["non_standard"]
        assert stored["model"]["revision"].startswith(stored["model"]["settings"]["repository"])


def predictions_of(source, name, data_dir):
    queries, (repository, method) = [rna.query() for rna in task(name, data_dir).test], source.split("/")
    if repository == "rnastructure_6.3":
        records = read(local_only(data_dir / "rnastructure_6.3.zip"), keep=lambda path: method in path.parts)
        answers = matched_answers(records, queries, source, PredictionOptions())
    else:
        model = Published(kind="published", repository=f"sinc-lab/{repository}", method=method)
        answers = model.for_task(name, Sources(data_dir)).predict(queries, Context())
    return [answer.pairs if isinstance(answer, Prediction) else None for answer in answers]


@pytest.mark.parametrize(("file", "size"), [("expected_scores.csv", 53), ("expected_scores_pdb_xval.csv", 26)])
def test_every_row_of_the_independent_scorer_and_the_committed_results(data_dir, file, size):
    rows = list(csv.DictReader(local_only(data_dir / file).read_text().splitlines()))
    built_in = {
        f"{source['repository'].partition('/')[2]}/{source['method']}": name
        for name, table in built_in_models().items()
        if table["kind"] == "published"
        for source in (table, *table.get("also", []))
    }
    columns = {"f1": "bp_f1", "f1_slip": "bp_f1_slip"}
    metrics = list(map(metric_named, columns.values()))
    columns |= {f"family_mean_{column}": f"{name}_family_mean" for column, name in columns.items()}
    assert len(rows) == size
    for row in rows:
        rnas = task(row["task"], data_dir).test
        predicted = predictions_of(row["predictions"], row["task"], data_dir)
        evidence = Evidence(measure(rnas, [None if pairs is None else Prediction(pairs) for pairs in predicted]))
        assert (len(rnas), evidence["answered"].sum()) == (int(row["n_task"]), int(row["n_predicted"])), row
        found = Scores([evidence], [rna.family for rna in rnas]).summary(metrics)
        model = built_in.get(row["predictions"])
        for column, name in columns.items():
            if row[column]:
                assert found[name].over_predicted == approx(float(row[column]), abs=1e-6), row
                if model:
                    committed = result(model, row["task"], ROOT / "results")["metrics"][name]
                    assert committed["over_predicted"] == approx(float(row[column]), abs=1e-6), row


def test_the_anatomy_of_errors_agrees_with_the_independent_scorer(data_dir):
    rows = list(csv.DictReader(local_only(data_dir / "expected_anatomy.csv").read_text().splitlines()))
    assert len(rows) == 22
    for row in rows:
        predicted = predictions_of(row["predictions"], row["task"], data_dir)
        predictions = [None if pairs is None else Prediction(pairs) for pairs in predicted]
        known = Evidence(measure(task(row["task"], data_dir).test, predictions))
        for name in ("helix_f1", "bp_f1_lenient"):
            assert metric_named(name).score(known).mean() == approx(float(row[name]), abs=1e-6), row
        assert (known["predicted"] - known["correct"]).sum() == int(row["wrong_pairs"]), row
        assert known["compatible"].sum() == int(row["compatible_pairs"]), row


def test_the_published_files_give_the_committed_results(data_dir):
    bench("run-all", "--suite", "published", "--task", "pdb", "--task", "atlas", "--data-dir", data_dir)
    made = Store(Path("results")).results()
    assert len(made) == 8 + 13
    for one in made:
        committed = result(one.model.name, one.task.name, ROOT / "results")
        assert result(one.model.name, one.task.name)["rnas"] == committed["rnas"]


def test_committed_folds_still_have_the_keys_that_a_run_would_look_for(data_dir):
    """Or a fresh clone would silently run them all again."""
    store = Store(ROOT / "results")
    for stored in store.results():
        if stored.model.protocol != "published" and not stored.task.demonstration:
            name, series = stored.model.name, stored.model.series
            model = make_models(series.name if series else name, {})[name].for_task(stored.task.name, Sources(data_dir))
            entry = Entry(task(stored.task.name, data_dir), name, model, ProbeSettings())
            assert [step.key for step in entry.steps if step.record(store)] == stored.provenance.jobs, entry.label


def test_our_rnafold_agrees_with_the_published_rnafold_on_atlas(data_dir):
    (model,) = make_models("rnafold", {}).values()
    ours = model.predict([rna.query() for rna in task("atlas", data_dir).test], Context())
    theirs = predictions_of("sincFold/RNAfold", "atlas", data_dir)
    assert [one.pairs.tolist() for one in ours] == [pairs.tolist() for pairs in theirs]
