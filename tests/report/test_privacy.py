"""What the config keeps private reaches neither the site nor git, however old the results are."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import ROOT, TOY_TASK, bench, files_in, result, run_config, toy_rnas, write, write_table
from published_text import text_of

import bench as api
from bench.results import packing
from bench.results.privacy import hashed

SECRET = "hunter2"
FOLD = "import sys; s = sys.stdin.read().split()[1]; print(s, '.' * len(s), sep='\\n')"
OWN = f"""
    select = {{ clan = "stems" }}
    test_size = 2
    [models.program]
    kind = "command"
    command = [{json.dumps(sys.executable)}, "-S", "-c", {json.dumps(FOLD)}, "--token={SECRET}", "-I/home/me/lib"]
    PUBLISH
    [models.code]
    kind = "python"
    object = "guarded:Model"
    options = {{ login = {{ password = "{SECRET}" }} }}
    PUBLISH
    """
GUARDED = "class Model:\n    def __init__(self, login): pass\n    def predict(self, sequence): return []\n"


def site_shows(rnas, *options):
    bench("build-site", *options)
    shown = text_of("site")
    return any(rna.sequence in shown for rna in rnas)


def jobs_that_git_sees():
    return {path.parent.name for path in Path("results").glob("*/folds/*/*")}


def test_the_site_follows_the_config_without_another_run(toy):
    run_config(TOY_TASK + "[models.rnafold]\n")
    assert site_shows(toy) and jobs_that_git_sees() == {"rnafold"}
    write("bench.toml", TOY_TASK + "publish_structures = false\n[models.rnafold]\n")
    before = files_in("results")
    assert not site_shows(toy) and files_in("results") == before
    assert "0 of 1 jobs" in bench("run-all").out and not jobs_that_git_sees()
    write("bench.toml", TOY_TASK + "publish_structures = true\n")
    assert site_shows(toy)
    write("bench.toml", TOY_TASK + "publish_structures = true\ntest_size = 3\n")
    assert not site_shows(toy), "the private result is of other RNAs than the config speaks of"
    Path("bench.toml").unlink()
    assert not site_shows(toy)


def test_the_config_is_found_or_named_and_never_misread(toy, monkeypatch):
    run_config(TOY_TASK + "[models.rnafold]\n")
    write("other.toml", TOY_TASK + "publish_structures = false\n")
    assert not site_shows(toy, "--config", "other.toml")
    for table in ("[models.rnafold]\npublish_structure = false", TOY_TASK + 'publish_structures = "no"'):
        write("bench.toml", table)
        assert "publish_structure" in bench("build-site", code=2).err
    shutil.copy("other.toml", "bench.toml")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    api.build_site("../results")
    assert not any(rna.sequence in text_of("site") for rna in toy)


def test_a_private_model_is_not_drawn_and_a_run_hides_every_job_of_a_private_task(toy):
    run_config(TOY_TASK + "[models.rnafold]\n[models.rnafold-mea]\n")
    write("bench.toml", TOY_TASK + "[models.rnafold]\npublish_structures = false\n")
    assert site_shows(toy)
    assert "keeps these structures off" in Path("site/models/rnafold.html").read_text()
    bench("run-all")
    assert jobs_that_git_sees() == {"rnafold-mea"}
    run_config(TOY_TASK + "publish_structures = false\n[models.rnafold]\n")
    assert not jobs_that_git_sees()


def test_own_config_values_are_stored_only_as_hashes_unless_published(toy):
    write("guarded.py", GUARDED)
    run_config(TOY_TASK + OWN.replace("PUBLISH", ""))
    bench("build-site")
    for private in (SECRET, "/home/me", '"clan":"stems"', "clan = "):
        assert private not in text_of("results", "site")
    assert "Put the real one in its place" in Path("site/models/code.html").read_text()

    published = TOY_TASK + "publish_config = true\n" + OWN.replace("PUBLISH", "publish_config = true")
    assert "0 of 2 jobs" in run_config(published, "--resume").out
    assert result("code")["task"]["settings"]["select"] == {"clan": "stems"}
    bench("build-site")
    assert all(SECRET in Path(f"site/models/{name}.html").read_text() for name in ("code", "program"))
    write("bench.toml", TOY_TASK + OWN.replace("PUBLISH", ""))
    bench("build-site")
    assert SECRET not in text_of("site")


@pytest.mark.parametrize(
    ("model", "departures"),
    [
        ({"kind": "command", "built_in": False}, {}),
        ({"kind": "command", "built_in": True}, {"model.requires": [f"tool @ https://me:{SECRET}@example.org/t.whl"]}),
        ({"kind": "plug-in", "built_in": False, "settings": {"path": SECRET, "window": 3}}, {}),
    ],
)
def test_older_results_lose_their_values_on_the_site_and_in_tables(model, departures):
    shutil.copytree(ROOT / "tests/fixtures/format-2", "results")
    old = result("one-hot-3")
    old["model"] |= {"settings": {"requires": [f"tool @ https://me:{SECRET}@example.org/t.whl"]}} | model
    write("results/toy/one-hot-3.json", json.dumps(old | {"non_standard": departures}))
    bench("build-site")
    assert SECRET not in text_of("site") + bench("table").out


def test_a_hash_tells_values_apart_and_leaves_bench_s_own_words():
    table = {"kind": "command", "command": ["a"], "train": ["b"], "requires": [], "batch": True, "format": "ct"}
    once = hashed(table, "command", table)
    assert {key for key in table if once[key] != table[key]} == {"command", "train"}
    assert once["command"] != once["train"] and hashed(once, "command", once) == once
    assert hashed(table, "command", ["train"])["command"] == ["a"]


def test_evaluate_honours_the_table_of_its_name(toy):
    write("conf/train.fa", f">seen\n{toy[0].sequence}\n")
    table = 'kind = "predictions"\npath = "absent"\ntitle = "Mine"\ntraining_sequences = "train.fa"\nmax_length = 21\n'
    write("conf/a.toml", f'[tasks.toy]\ndata = "../toy.csv"\n[models.mine]\n{table}publish_structures = false\n')
    bench("evaluate", "toy.csv", "--task", "toy", "--name", "mine", "-c", "conf/a.toml")
    stored = result("mine")
    assert (stored["model"]["title"], stored["model"]["publish_structures"]) == ("Mine", False)
    assert toy[0].id in stored["leakage"]["leaked"] and "longer than 21 nt" in stored["coverage"]["reasons"]

    write("bench.toml", TOY_TASK + '[models.live]\nkind = "command"\ncommand = ["x"]\npublish_structures = false\n')
    assert not api.evaluate(lambda sequence: [], "toy", name="live").model.publish_structures
    assert not api.evaluate("toy.csv", "toy", name="mine").model.publish_structures
    assert api.evaluate("toy.csv", "toy", name="mine", publish_structures=True).model.publish_structures


PRIVATE_TASK = TOY_TASK + "publish_structures = false\n"
LEAKY = '[models.rnafold]\n[models.copy-nearest]\n[models.mine]\nkind = "predictions"\npath = "toy.csv"\n'
LEAKY += 'training_sequences = "train.fa"\n'


@pytest.fixture
def named_by_sequence():
    """The toy RNAs with their sequences for ids. A model has trained on the first."""
    rnas = [replace(rna, id=rna.sequence) for rna in toy_rnas()]
    write_table("toy.csv", rnas)
    write("train.fa", f">seen\n{rnas[0].sequence}\n")
    return rnas


def cloned_results():
    """What someone gets once the results folder is committed."""
    subprocess.run("git init -q . && git add results && git checkout-index -a --prefix=clone/", shell=True, check=True)
    return Path("clone/results")


def leaks_of(model, results):
    (found,) = (one for one in api.load_results(results) if one.model.name == model)
    return found.frame().loc[found.leakage.leaked].length.tolist()


@pytest.mark.parametrize(("was_public", "most_unpacked"), [(False, 200), (True, 0)])
def test_a_private_tasks_ids_reach_neither_git_nor_the_site(named_by_sequence, was_public, most_unpacked, monkeypatch):
    monkeypatch.setattr(packing, "MOST_RNAS_UNPACKED", most_unpacked)
    if was_public:
        run_config(TOY_TASK + LEAKY)
        bench("nudge-sweep", "toy", "--per-family", "1")
    run_config(PRIVATE_TASK + LEAKY, *(["--model", "rnafold"] if was_public else []))
    Path("bench.toml").unlink()
    clone = cloned_results()
    api.build_site("results", "site")
    api.build_site(clone, "site-of-clone")
    published = text_of(clone, "site", "site-of-clone")
    assert not [rna.id for rna in named_by_sequence if rna.id in published]
    assert "private-12" in text_of("site") and "private-12" in text_of("site-of-clone")

    tested = sorted(rna.id for rna in named_by_sequence[::4])
    assert all(list(one.frame().index) == tested for one in api.load_results()), "their owner keeps the ids"
    assert leaks_of("mine", clone) == leaks_of("mine", "results") != []
    assert bench("verify").out.count("from counts and structures") == 3
    assert "3 of 3" in bench("verify", "--results", clone).out


def test_numbering_changes_no_score_and_no_leak(named_by_sequence):
    run_config(TOY_TASK + LEAKY)
    bench("build-site", "--out", "public")
    write("bench.toml", PRIVATE_TASK)
    assert not site_shows(named_by_sequence)
    tables = {name: data for name, data in files_in("public/tasks/toy/tables").items() if name.endswith(".csv")}
    assert tables and tables.items() <= files_in("site/tasks/toy/tables").items()


def test_a_numbered_result_is_compared_with_one_that_has_its_ids(named_by_sequence):
    run_config(PRIVATE_TASK + "[models.rnafold]\n")
    run_config(TOY_TASK + "[models.rnafold-mea]\n")
    assert api.compare("toy", "rnafold", results=cloned_results()) == api.compare("toy", "rnafold")


def test_a_partial_result_is_numbered_by_the_whole_test_set(named_by_sequence):
    config = PRIVATE_TASK + 'split = "family"\n[models.rnafold]\n[models.rnafold-mea]\n'
    run_config(config, "--model", "rnafold", "--no-audit")
    run_config(config, "--model", "rnafold-mea", "--fold", "twins", "--no-audit")
    frames = {one.model.name: one.frame() for one in api.load_results(cloned_results())}
    assert list(frames["rnafold-mea"].index) == list(frames["rnafold"].query("family == 'twins'").index)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[models.mien]\npublish_structures = false", "[models.mien] applies to nothing: unknown model 'mien'; did"),
        ('[models.mien]\ntitle = "Mine"\npublish_config = false', "publish_config under [models.mien] applies to"),
        ("[tasks.tyo]\npublish_structures = false", "did you mean 'toy'"),
        ("[models.mine.v2]\npublish_structures = false", "applies to nothing under [models.mine.v2]"),
        ("[probe]\npublish_structures = false", "applies to nothing under [probe]"),
    ],
)
def test_a_privacy_key_that_matches_nothing_stops_the_site(config, message):
    shutil.copytree(ROOT / "tests/fixtures/format-2", "results")
    write("results/toy/mine.json", Path("results/toy/matrices.json").read_text().replace('"matrices"', '"mine"'))
    Path("results/toy/matrices.json").unlink()
    subprocess.run(["git", "init", "-q"], check=True)
    write("bench.toml", f"{config}\n{TOY_TASK}publish_structures = true\n")
    for command in ("build-site", "publish"):
        assert message in bench(command, code=2).err
    assert not Path("site/index.html").exists()


def test_a_table_of_privacy_keys_alone_speaks_for_an_evaluated_model(toy):
    write("bench.toml", TOY_TASK)
    bench("evaluate", "toy.csv", "--task", "toy", "--name", "mine")
    later = '[models.later]\nkind = "python"\nobject = "not:written"\npublish_structures = false\n'
    write("bench.toml", TOY_TASK + "[models.mine]\npublish_structures = false\n" + later)
    bench("build-site")
    assert "keeps these structures off" in Path("site/models/mine.html").read_text()

    run_config(TOY_TASK + "[models.rnafold]\n[models.mine]\npublish_structures = false\n")
    Path("bench.toml").unlink()
    bench("build-site")
    assert "keeps these structures off" in Path("site/models/mine.html").read_text()


def test_what_the_version_command_prints_is_as_private_as_the_command(toy):
    printing = json.dumps([sys.executable, "-S", "-c", f"print('licensed to', '{SECRET}'.upper())"])
    command = json.dumps([sys.executable, "-S", "-c", FOLD])
    config = TOY_TASK + f'[models.m]\nkind = "command"\ncommand = {command}\nversion_command = {printing}\n'
    run_config(config)
    bench("build-site")
    assert SECRET.upper() not in text_of("results", "site")
    run_config(config + "publish_config = true")
    assert site_shows(toy) and SECRET.upper() in text_of("site")
    write("bench.toml", config)
    assert site_shows(toy) and SECRET.upper() not in text_of("site")


def test_an_older_result_loses_its_printed_version_on_the_site():
    shutil.copytree(ROOT / "tests/fixtures/format-2", "results")
    old = result("one-hot-3")
    settings = {"version_command": ["fold", "-v"], "revision": "v7"}
    old["model"] |= {
        "kind": "command",
        "built_in": False,
        "settings": settings,
        "revision": f"v7 {SECRET} files 0a",
    }
    old["provenance"]["environments"][0]["packages"]["program"] = SECRET
    write("results/toy/one-hot-3.json", json.dumps(old))
    bench("build-site")
    assert SECRET not in text_of("site") and "v7 files 0a" in text_of("site")
