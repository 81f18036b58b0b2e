"""`bench evaluate`, `bench compare`, and the results that come with bench."""

import csv
import json
import random
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import RNA
from helpers import TOY_TASK, bench, files_in, result, rna, run_config, start, write, write_table
from scipy import stats

import bench as api
from bench.results import reference
from bench.results.store import Store
from bench.runner import evaluation
from bench.structure import to_brackets

STEM = "((((((((((....))))))))))"
RNAS = [
    rna(STEM + "." * 56, "G" * 10 + "AAAA" + "C" * 10 + "".join(random.Random(n).choices("ACGU", k=56)), f"r{n:02}")
    for n in range(80)
]
TEST = RNAS[::4]
LEAKED = TEST[:8]


def f1_with(pairs):
    return 2 * pairs / (10 + pairs)


def write_predictions(path, kept):
    """Each test RNA with the first few of its ten true pairs."""
    structures = (to_brackets(one.pairs[:count], len(one.sequence)) for one, count in zip(TEST, kept, strict=True))
    write(path, "".join(f">{one.id}\n{one.sequence}\n{text}\n" for one, text in zip(TEST, structures, strict=True)))


MINE = [10] * 8 + [2, 3] * 6  # perfect on the RNAs that it trained on
GOOD = [5, 6, 7, 6] * 5
POOR = [1, 2] * 10


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    with chdir(folder):
        write_table("toy.csv", RNAS)
        write_predictions("good.dbn", GOOD)
        write_predictions("poor.dbn", POOR)
        models = "".join(f'[models.{name}]\nkind = "predictions"\npath = "{name}.dbn"\n' for name in ("good", "poor"))
        run_config(TOY_TASK + models + 'role = "baseline"\n')
    return Store(folder / "results")


@pytest.fixture
def project(shipped, monkeypatch):
    """A user's folder with matrices and a training set, beside a bench that ships `good` and `poor`."""
    monkeypatch.setattr(reference, "REFERENCE_FOLDER", shipped.root)
    monkeypatch.setattr(evaluation, "MOST_SECONDS_OF_COPYING", -1)  # every RNA here has one structure
    write_table("toy.csv", RNAS)
    write("bench.toml", TOY_TASK)
    write("train.fa", "".join(f">t{one.id}\nAUAU{one.sequence}\n" for one in LEAKED))
    Path("probs").mkdir()
    for one, count in zip(TEST, MINE, strict=True):
        matrix = np.zeros((80, 80))
        matrix[tuple(one.pairs.T)] = [0.9] * count + [0.3] * (10 - count)
        np.save(f"probs/{one.id}.npy", matrix)


def evaluate(*options, predictions="probs", name="mine", code=0):
    return bench("evaluate", predictions, "--task", "toy", "--name", name, *options, code=code)


def compared(*arguments):
    return json.loads(bench("compare", "toy", *arguments, "--json").out)["comparisons"]


def test_a_lead_that_is_all_leakage_does_not_survive(project):
    report = json.loads(evaluate("--trained-on", "train.fa", "--json").out)
    assert [path.name for path in Path("results/toy").glob("*.json")] == ["mine.json"]
    assert report["leakage"]["leaked"] == result("mine")["leakage"]["leaked"] == [one.id for one in LEAKED]
    for part, among in ((report, slice(None)), (report["without_leaked"], slice(8, None))):
        mine, good, poor = (f1_with(np.array(kept))[among] for kept in (MINE, GOOD, POOR))
        expected = {"mine": mine.mean(), "good": good.mean(), "poor": poor.mean()}
        assert {row["model"]: row["f1"] for row in part["board"]} == pytest.approx(expected)
        assert [(one["other"], one["n"]) for one in part["comparisons"]] == [("good", len(mine)), ("poor", len(mine))]
        p_values = [stats.ttest_rel(mine, other).pvalue for other in (good, poor)]
        assert [one["p"] for one in part["comparisons"]] == pytest.approx(p_values, rel=1e-4)
    before, after = evaluate("--trained-on", "train.fa").out.split("train.fa (8 sequences) leaks 8 of the 20")
    assert "between mine and good is not significant" in before and "the baseline, poor" in before
    assert "good is significantly better than mine" in after


def test_the_command_the_config_and_python_agree(project):
    report = json.loads(evaluate("--trained-on", "train.fa", "--threshold", "0.2", "--json").out)
    assert report["metrics"]["bp_f1"]["value"] == 1 and report["decoding"][0]["threshold"] == 0.2
    api.evaluate(
        "probs", "toy", name="mine", config="bench.toml", results="a", training_sequences="train.fa", threshold=0.2
    )
    model = '[models.mine]\nkind = "predictions"\npath = "probs"\ntraining_sequences = "train.fa"\nthreshold = 0.2\n'
    run_config(TOY_TASK + model, "--results", "b")
    stored = [result("mine", results=folder) for folder in ("results", "a", "b")]
    for one in stored:
        del one["provenance"]["environments"]  # a worker has imported other packages
    assert stored[0] == stored[1] == stored[2]
    unleaked = report["without_leaked"]["comparisons"]
    assert compared("mine", "good", "poor", "--with-reference", "--without-leaked") == unleaked
    assert api.compare("toy", "mine", "good", "poor", with_reference=True, without_leaked=True) == unleaked


def test_with_every_rna_leaked_or_none(project):
    assert "No RNA is left" in evaluate("--trained-on", "toy.csv").out
    assert "every test RNA" in bench("compare", "toy", "mine", "--with-reference", "--without-leaked", code=2).err
    write("train.fa", ">t\nAAAAAAAAAA\n")
    report = json.loads(evaluate("--trained-on", "train.fa", "--json").out)
    assert report["without_leaked"]["comparisons"] == report["comparisons"]
    assert "were not looked for" in evaluate(name="other").out
    assert (
        "--trained-on" in bench("compare", "toy", "other", "good", "--with-reference", "--without-leaked", code=2).err
    )


def test_evaluating_again_says_so_and_keeps_no_earlier_leak_audit(project):
    assert "Replaced" not in evaluate("--trained-on", "train.fa").err
    before = result("mine")
    said = evaluate("--threshold", "0.2").err
    assert f"whose score was {before['metrics']['bp_f1']['value']:.3f}. It has no leak audit now" in said
    assert "leakage" not in result("mine") and result("mine")["metrics"]["bp_f1"]["value"] == 1


def test_two_at_once_under_one_name_each_print_their_own_score(project):
    write("bench.toml", TOY_TASK + 'split = "none"\nselect = { split = "test" }\n')
    runs = {"good.dbn": GOOD, "poor.dbn": POOR}
    for path, kept in runs.items():
        write_predictions(path, kept)
    started = [start("evaluate", path, "--task", "toy", "--name", "m", "--json", stderr=None) for path in runs]
    printed = [json.loads(one.communicate()[0])["metrics"]["bp_f1"]["value"] for one in started]
    assert printed == pytest.approx([f1_with(np.array(kept)).mean() for kept in runs.values()])
    bench("verify")


def test_several_runs_are_one_row(project):
    runs = {"a.dbn": MINE, "b.dbn": GOOD, "c.dbn": POOR}
    for path, kept in runs.items():
        write_predictions(path, kept)
    means = [f1_with(np.array(kept)).mean() for kept in runs.values()]
    report = json.loads(bench("evaluate", *runs, "--task", "toy", "--name", "mine", "--json").out)
    (row,) = (row for row in report["board"] if row["model"] == "mine")
    assert (row["f1"], row["sd"], row["runs"]) == pytest.approx((np.mean(means), np.std(means, ddof=1), 3))
    assert api.evaluate(list(runs), "toy", name="same").seeds.values == pytest.approx(means)
    frame = api.table("toy", "mine")
    printed = bench("table", "--task", "toy", "--format", "csv").out
    assert list(frame) == next(csv.reader(printed.splitlines()))
    assert frame["toy sd"].tolist() == pytest.approx([row["sd"]])


def test_an_own_task_gets_the_copying_baselines_or_their_command(toy, monkeypatch):
    write("bench.toml", TOY_TASK)
    with monkeypatch.context() as patched:
        patched.setattr(evaluation, "MOST_SECONDS_OF_COPYING", -1)
        command = evaluate("--results", "slow", predictions="toy.csv").err.partition("To add them: ")[2]
    assert [one.model.name for one in api.load_results("slow")] == ["mine", "rnafold"]
    bench(*shlex.split(command.splitlines()[0])[1:])
    report = json.loads(evaluate("--json", predictions="toy.csv").out)
    assert {"rnafold", "copy-or-fold"} <= {one["other"] for one in report["comparisons"]}
    for name in ("copy-nearest", "copy-or-fold"):
        assert result(name)["metrics"] == result(name, results="slow")["metrics"]
    assert "baselines" not in evaluate(predictions="toy.csv").err

    write_table("toy.csv", toy[:-1])  # the same test RNAs, and one less to copy from
    assert "lack: copy-nearest, copy-or-fold" in evaluate(predictions="toy.csv").err


def test_other_test_rnas_get_no_reference_but_a_baseline_of_their_own(project):
    write("bench.toml", TOY_TASK + "test_size = 10\n")
    report = json.loads(evaluate("--json").out)
    assert {row["model"] for row in report["board"]} == {"mine", "rnafold"}
    assert "different RNAs" in bench("compare", "toy", "mine", "good", "--with-reference", code=2).err


def test_a_users_model_is_never_taken_for_a_reference_model_of_that_name(project, shipped):
    report = json.loads(evaluate("--json", name="good").out)
    assert [(one["model"], one["other"]) for one in report["comparisons"]] == [
        ("good", "good@reference"),
        ("good", "poor"),
    ]
    assert report["metrics"]["bp_f1"]["value"] == pytest.approx(f1_with(np.array(MINE)).mean())
    api.build_site(with_reference=True)
    assert "good@reference" in Path("site/index.html").read_text()
    # On another task the name would join two models on one page.
    (own,) = api.load_results()
    own.task.name = "other"
    assert [one.model.name for one in reference.with_reference([own])] == ["good", "good@reference", "poor"]
    assert [one.model.name for one in api.load_results(shipped.root, with_reference=True)] == ["good", "poor"]


def test_a_mistake_gets_one_message_and_loses_nothing(project):
    evaluate("--trained-on", "train.fa")
    api.evaluate(lambda sequence: [], "toy", name="live", config="bench.toml")
    before = files_in("results")
    assert "absent.fa" in evaluate("--trained-on", "absent.fa", code=2).err
    assert "absent" in evaluate(predictions="absent", code=2).err
    assert "becomes a file name" in evaluate(name="../up", code=2).err
    assert "another model" in evaluate(name="live", code=2).err
    np.save("probs/r00.npy", np.full((80, 80), -4.0))
    assert "--logits" in evaluate(code=2).err
    assert files_in("results") == before


def test_compare_corrects_over_just_the_comparisons_named(project):
    evaluate()
    (alone,) = compared("mine", "poor", "--with-reference")
    assert list(alone)[:8] == ["model", "other", "difference", "ci_low", "ci_high", "p", "p_corrected", "n"]
    assert alone["p_corrected"] == alone["p"] and alone["ci_low"] < alone["difference"] < alone["ci_high"]
    against_all = {one["other"]: one for one in compared("mine", "--with-reference")}
    assert list(against_all) == ["good", "poor"] and against_all["poor"]["p_corrected"] == pytest.approx(2 * alone["p"])
    for number in range(3):
        write_predictions("unrelated.dbn", [number + 3, 8] * 10)
        evaluate(predictions="unrelated.dbn", name=f"unrelated-{number}")
    assert compared("mine", "poor", "poor", "--with-reference") == [alone]
    printed = bench("compare", "toy", "mine", "poor", "--with-reference").out
    assert printed.splitlines()[1] == "mine is significantly better than poor in these training runs."
    assert "Holm-corrected over this comparison alone" in printed
    assert "these 5 comparisons" in bench("compare", "toy", "mine", "--with-reference").out
    assert "--with-reference adds it" in bench("compare", "toy", "mine", "good", code=2).err
    assert "two different models" in bench("compare", "toy", "mine", "mine", code=2).err


def test_compare_leaves_out_what_any_of_its_models_leaked(project):
    evaluate("--trained-on", "train.fa")
    write("more.fa", f">t\n{TEST[-1].sequence}\n")
    evaluate("--trained-on", "more.fa", name="second")
    options = "--with-reference", "--without-leaked"
    assert [one["n"] for one in compared("good", "mine", "second", *options)] == [11, 11]
    assert [one["n"] for one in compared("good", "second", *options)] == [19]


def test_the_shipped_board_fits_the_real_task(data_dir):
    bench("export", "atlas", "--part", "test", "--out", "test.fa", "--data-dir", data_dir)
    lines = Path("test.fa").read_text().splitlines()
    records = list(zip(lines[::2], lines[1::2], strict=True))
    write("mfe.dbn", "".join(f"{header}\n{sequence}\n{RNA.fold(sequence)[0]}\n" for header, sequence in records))
    options = "--task", "atlas", "--name", "mine", "--data-dir", data_dir, "--json"
    report = json.loads(bench("evaluate", "mfe.dbn", *options).out)
    best, baseline = report["comparisons"][0], next(one for one in report["comparisons"] if one["other"] == "rnafold")
    assert best["other"] == report["board"][0]["model"] and best["difference"] < 0
    assert (baseline["other"], baseline["difference"], baseline["n"]) == ("rnafold", 0, 100)
    assert [path.name for path in Path("results/atlas").glob("*.json")] == ["mine.json"]
