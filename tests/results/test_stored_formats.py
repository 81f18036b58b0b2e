"""Results of every released format open whole, and today's keeps a task's RNAs once."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, bench, files_in, result, run_config, toy_rnas, write, write_table

from bench import build_site, load_results
from bench.errors import Damaged
from bench.results import packing, store
from bench.results.records import JobRecord, References
from bench.results.schema import FORMAT_VERSION, Result, Series
from bench.results.store import Store, load

VERSIONS = range(1, FORMAT_VERSION + 1)
MANY = '[tasks.many]\ndata = "many.csv"\nsplit = "none"\n'


def fixture(version):
    return ROOT / f"tests/fixtures/format-{version}"


def holds(loaded, stored):
    """Whether all that is stored was loaded. `zeros` only names columns."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], stored[key]) for key in stored.keys() - {"zeros", packing.SHARED, packing.OWN})
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


@pytest.mark.parametrize("version", VERSIONS)
def test_results_of_every_format_version_open_whole(version):
    loaded = load_results(fixture(version))
    assert len(loaded) >= 2 and {one.format_version for one in loaded} == {version}
    for one in loaded:
        assert holds(one.model_dump(mode="json"), result(one.model.name, one.task.name, fixture(version)))
    assert bench("verify", "--results", fixture(version)).out.count("from counts and structures") == len(loaded)
    assert "Nudge sweep" in build_site(fixture(version), "site").with_name("generalisation.html").read_text()


@pytest.mark.parametrize("most_unpacked", [0, 1000])
@pytest.mark.parametrize("version", VERSIONS)
def test_a_result_is_the_same_after_it_is_saved_in_todays_format(version, most_unpacked, monkeypatch):
    monkeypatch.setattr(packing, "MOST_RNAS_UNPACKED", most_unpacked)
    for one in load_results(fixture(version)):
        Store(Path()).save(path := Path("task/model.json"), one)
        assert ("rnas" in json.loads(path.read_text())) == bool(most_unpacked)
        assert load(path, Result) == one.model_copy(update={"format_version": FORMAT_VERSION})


def migrated(version=1, name="one-hot-3", **changes):
    stored = result(name, results=fixture(version))
    for key, change in changes.items():
        stored[key] |= change
    return load(write("migrated.json", json.dumps(stored)), Result)


@pytest.mark.parametrize(("name", "dataset", "is_ours"), [("atlas", "bprna", True), ("pdb", "pdb", False)])
def test_a_format_1_task_is_described_as_ours_only_if_its_name_was_ours_then(name, dataset, is_ours):
    task = migrated(task={"name": name, "dataset": dataset}).task
    assert (task.built_in, bool(task.title)) == (is_ours, is_ours)


def test_a_family_that_format_1_left_without_a_label_gets_one():
    stored = migrated(families={"name": ["RF00005", "RF00871", "c", "d"], "label": ["", "", "c", "d"]})
    assert stored.families.label == ["tRNA", "Unnamed family", "c", "d"]


def test_an_older_jobs_auc_becomes_an_ordinary_measure():
    path = next(fixture(1).glob("toy/folds/rnafold-mea/*"))
    assert load(path, JobRecord).values == {"shadow_auc": json.loads(gzip.decompress(path.read_bytes()))["auc"]}


def test_an_older_job_opens_without_its_list_of_files_read():
    path = next(fixture(3).glob("toy/folds/stem/*"))
    older = json.loads(gzip.decompress(path.read_bytes())) | {"read": {"names": ["stem.py"], "hash": "scrypt:00"}}
    assert load(write("job.json", json.dumps(older)), JobRecord) == load(path, JobRecord)


@pytest.mark.parametrize(("sweep", "series"), [("mine", Series(name="mine", layer=2)), (None, None)])
def test_an_older_sweep_of_layers_becomes_a_series(sweep, series):
    encoder = {"sweep": sweep, "layer": 2, "last_layer": 4, "untrained": False, "architecture": "a"}
    assert migrated(2, model={"encoder": encoder}).model.series == series


def test_an_older_list_of_leaks_names_no_identical_rna():
    older = {"training_file": "a.fa", "training_hash": "0", "training_size": 1, "leaked": [], "shuffled_rate": 0}
    stored = result("one-hot-3", results=fixture(2)) | {"leakage": older}
    assert load(write("older.json", json.dumps(stored)), Result).leakage.identical == []


def test_the_references_are_parsed_once_and_again_when_they_change():
    (path,) = fixture(4).glob("toy/structures/reference-*")
    copy = write("references.json.gz", path.read_bytes())
    assert load(copy, References) is load(copy, References)
    write(copy, "damaged")
    with pytest.raises(Damaged):
        load(copy, References)


def test_a_result_holds_the_columns_of_every_further_run_or_of_none():
    stored = load(fixture(4) / "many/two-runs.json", Result)
    stored.seeds.values.append(0.9)
    with pytest.raises(ValueError, match="its runs are not those of its seeds"):
        Result.model_validate(stored.model_dump())


def test_a_count_that_was_left_out_is_0_only_if_it_was_measured():
    first, third = migrated().rnas, migrated(3, "stem").rnas
    assert first.counts["noncanonical"] == [0] * len(first.id) and "multiloops" not in first.counts
    assert third.counts["multiloops"] == [0] * len(third.id)
    assert "reference" not in load(fixture(3) / "probed/rnafold-mea.json", Result).rnas.counts


@pytest.fixture
def many():
    rnas = toy_rnas(60)
    write_table("many.csv", rnas)
    return rnas


def shared_files():
    return sorted(Path("results/many/rnas").iterdir())


def test_models_share_one_list_of_rnas_and_another_test_set_gets_its_own(many):
    run_config(MANY + "[models.rnafold]\n")
    bench("evaluate", "many.csv", "--task", "many", "--name", "truth")
    (shared,) = shared_files()
    assert json.loads(gzip.decompress(shared.read_bytes()))["rnas"]["id"] == sorted(rna.id for rna in many)
    assert result("truth", "many")["metrics"]["bp_f1"]["value"] == 1
    assert many[0].id not in Path("results/many/truth.json").read_text()

    run_config(MANY + "test_size = 220\n[models.rnafold]\n")
    assert len(shared_files()) == 2
    assert {one.model.name: len(one.frame()) for one in load_results()} == {"rnafold": 220, "truth": 240}


def test_a_partial_result_leaves_no_shared_file_behind(many):
    run_config(MANY.replace("none", "family") + "[models.rnafold]\n", "--no-audit")
    (whole,) = load_results()
    Store(Path("partial")).save(Path("partial/many/rnafold.json"), whole.model_copy(update={"partial": True}))
    assert files_in("partial/many").keys() == {"rnafold.json"}


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (Path.unlink, "missing"),
        (lambda path: write(path, path.read_bytes()[:100]), "damaged"),
        (lambda path: write(path, gzip.compress(gzip.decompress(path.read_bytes()).replace(b"-00", b"-0"))), "damaged"),
    ],
)
def test_a_lost_list_of_rnas_is_named_and_written_again(many, damage, fault):
    run_config(MANY + "[models.rnafold]\n")
    before, (shared,) = files_in("results"), shared_files()
    damage(shared)
    assert f"{shared}, is {fault}" in bench("table", code=2).err
    assert f"{shared}, is {fault}" in bench("verify", code=1).out
    assert bench("run-all").out.startswith("0 of 1 jobs")
    assert files_in("results") == before


@pytest.mark.parametrize("own", ["", "QlpoOTFB", None, 3])
def test_damaged_columns_get_one_message(own):
    shutil.copytree(fixture(4), "results")
    write("results/many/rnafold.json", json.dumps(result("rnafold", "many") | {packing.OWN: own}))
    assert "rnafold.json: cannot read it (its own_columns are damaged" in bench("table", code=2).err


def test_a_result_on_one_of_our_tasks_can_be_copied_alone(monkeypatch):
    monkeypatch.setattr(store, "REFERENCE_FOLDER", fixture(4))
    write("results/many/two-runs.json", (fixture(4) / "many/two-runs.json").read_bytes())
    assert load_results() == [load(fixture(4) / "many/two-runs.json", Result)]


def test_a_removed_result_can_be_put_back():
    shutil.copytree(fixture(4), "results")
    bench("remove", "rnafold", "two-runs")
    shutil.copytree("results/.removed/1", "results", dirs_exist_ok=True)
    assert load_results() == load_results(fixture(4))
