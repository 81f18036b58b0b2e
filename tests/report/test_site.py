import csv
import json
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from browsing import delivered
from helpers import ROOT, TOY_TASK, bench, files_in, result, run_config, write, write_table
from sample import NASTY_FAMILY, NASTY_MODEL
from scipy import stats

from bench import build_site, load_results
from bench.analysis.board import Board, boards
from bench.report import site as site_module
from bench.tables import Table, render
from bench.tables.task import other_metrics

pytestmark = pytest.mark.xdist_group("site")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def assert_links_hold(folder):
    for path in Path(folder).rglob("*.html"):
        for tag, attributes in Page(path).tags:
            if tag == "a" and attributes["href"].startswith("https://"):  # to a model's code or paper
                continue
            target = unquote(attributes.get("href", attributes.get("src", "")).partition("#")[0])
            assert target in ("", "data:,") or ((path.parent / target).is_file() and not target.startswith("/")), (
                path,
                target,
            )


def table(site, task, name):
    return json.loads((site / "tasks" / task / "tables" / f"{name}.json").read_text())


def test_every_link_is_relative_and_leads_to_a_file(site):
    assert_links_hold(site)
    assert [path.name for path in site.rglob("plotly*")] == ["plotly.min.js"]


def test_every_term_leads_to_its_definition(site):
    defined = {attributes.get("id") for _, attributes in Page(site / "methods.html").tags}
    links = {attributes.get("href", "") for path in site.rglob("*.html") for _, attributes in Page(path).tags}
    terms = {link.partition("methods.html#")[2] for link in links} - {""}
    assert {"rank", "exact", "floor"} <= terms <= defined


def test_methods_speaks_only_of_the_sites_own_tasks(site):
    text = Page(site / "methods.html").text
    assert not [name for name in ("TS0", "RNAcentral", "tmRNA", "demonstration") if name in text]


def test_the_released_downloads_are_still_there(site):
    names = ["drop-from-seen", "slip-drop-from-seen", "family-drop-from-seen", "family-drop-from-seen-guess-slip"]
    names += ["by-identity", "f1-by-identity", "by-seen", "f1-by-seen"]
    paths = [f"tasks/unseen/tables/{name}" for name in names] + ["models/tables/guess-by-task"]
    paths += [f"tables/{name}" for name in ("all-tasks", "all-tasks-with-intervals", "audit", "overlap")]
    assert {f"{path}.{ending}" for path in paths for ending in ("csv", "json", "tex")} <= set(files_in(site))


def test_a_metric_that_a_result_never_stored_is_absent(sample):
    results = {one.model.name: one for one in load_results(sample) if one.task.name == "seen"}
    oracle = results["oracle"]
    del oracle.metrics["bp_recall_crossing"], oracle.metrics["bp_precision_crossing"]
    del oracle.rnas.counts["crossing_correct"], oracle.rnas.counts["knotted_predicted"]
    rows = other_metrics(Board("seen", [results["oracle"], results["rnafold"]])).records
    assert {row["model"]: row["bp_recall_crossing"] for row in rows} == {"oracle": None, "rnafold": 0}
    assert "shadow_auc" not in rows[0]


def test_the_same_results_give_the_same_bytes(site, sample):
    import subprocess

    subprocess.run(["bench", "build-site", "--results", sample, "--out", "again"], check=True)
    assert files_in("again") == files_in(site)


def test_bench_compare_prints_the_paired_test(sample):
    printed = bench("compare", "seen", "guess", "oracle", "--results", sample).out
    assert "oracle is significantly better than guess" in printed and "49 RNAs" in printed
    assert re.search(r"Without the RNAs that either left out: -0\.\d+ .*48 RNAs", printed)
    assert "folds missing" in bench("compare", "unseen", "rnafold-mea", "oracle", "--results", sample, code=2).err
    assert "did you mean 'oracle'" in bench("compare", "seen", "guess", "oracel", "--results", sample, code=2).err


def test_the_drop_is_paired_by_family(site, sample):
    seen, unseen = (np.array(result("one-hot-3", task, sample)["families"]["f1"]) for task in ("seen", "unseen"))
    rows = {row["model"]: row for row in table(site, "unseen", "drop-from-seen")}
    low, high = stats.ttest_rel(seen, unseen).confidence_interval()
    found = [rows["one-hot-3"][key] for key in ("drop", "ci_low", "ci_high")]
    assert found == pytest.approx([(seen - unseen).mean(), low, high], abs=1e-5)
    assert rows["rnafold"]["drop"] == 0 and "rnafold-mea" not in rows


def test_every_folds_curves_are_drawn_apart_under_one_legend_entry(site, sample):
    part = delivered(site / "models/one-hot-3.parts/curves-unseen.js")
    scripts = re.findall(r'<script type="application/json">(.*?)</script>', part)
    training = result("one-hot-3", "unseen", sample)["training"]
    (traces,) = (
        data for data in (json.loads(one)["data"] for one in scripts) if "fold bulged" in data[0].get("text", [])
    )
    assert len(training) == 4 and [trace["name"] for trace in traces] == ["train", "validation"]
    for trace in traces:
        curves = [one["curves"][f"{trace['name']}_loss"] for one in training]
        assert trace["y"] == [value for curve in curves for value in (*curve, None)]
        assert trace["x"] == [epoch for curve in curves for epoch in (*range(1, len(curve) + 1), None)]


def test_names_stay_text(site):
    for path in site.rglob("*.html"):
        assert not {tag for tag, _ in Page(path).tags} & {"img", "b", "i", "u"}, path
    assert (
        NASTY_FAMILY in Page(site / "tasks/seen/breakdowns.html").text
        and NASTY_MODEL in Page(site / "models.html").text
    )
    assert not any("<" in path.read_text() for path in site.glob("tasks/*/data/*.js"))
    tables = site / "tasks/seen/tables"
    assert f"'{NASTY_FAMILY}" in {
        row["family"] for row in csv.DictReader((tables / "by-family.csv").read_text().splitlines())
    }
    assert r'=1+1 \textless{}b\textgreater{}"50\%"' in (latex := (tables / "by-family.tex").read_text())
    assert r"\_\$\textbackslash{} &" in latex
    assert (
        render(Table.plain([{"id": "007", "gap": -0.5, "name": "5S"}]), "csv")
        == '"id","gap","name"\n"\'007",-0.5,"5S"\n'
    )


def test_a_failed_build_leaves_the_old_site(sample, monkeypatch):
    build_site(sample, "site")
    before = files_in("site")
    shutil.copytree(sample, "results")
    write("results/seen/guess.json", "{")
    assert "results/seen/guess.json: cannot read it" in bench("build-site", code=2).err
    monkeypatch.setattr(site_module, "write_assets", lambda site: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        build_site(sample, "site")
    assert files_in("site") == before


def test_only_what_we_made_is_replaced(sample):
    write("thesis/index.html", "mine")
    assert "bench did not make this folder" in bench("build-site", "--out", "thesis", code=2).err
    assert files_in("thesis") == {"index.html": b"mine"}
    write("site/.gitignore", "*")
    build_site(sample, "site")
    write("site/notes.txt", "mine")
    shutil.copytree(sample / "unseen", "results/unseen")
    bench("build-site")
    assert {".gitignore", "notes.txt"} <= set(files_in("site")) and not Path("site/tasks/seen").exists()
    assert_links_hold("site")


def test_a_site_of_no_results_says_so():
    Path("results").mkdir()
    bench("build-site")
    assert "no results yet" in Page("site/index.html").text
    assert_links_hold("site")


def test_one_model_with_no_families_and_no_structures():
    write("toy.csv", "id,seq,structure\na,GGGGAAAACCCC,((((....))))\n")
    run_config(TOY_TASK + "[models.rnafold]\n")
    shutil.rmtree("results/toy/structures")
    build_site()
    assert_links_hold("site")
    assert "No other model of its kind is ranked there." in Page("site/index.html").text
    assert "needs two complete results" in Page("site/tasks/toy/compare.html").text
    assert all(
        "bench restore puts them" in Page(f"site/{path}.html").text for path in ("models/rnafold", "tasks/toy/rnas")
    )


def test_results_on_different_test_sets_never_share_a_board(toy):
    run_config(TOY_TASK + "[models.rnafold]\n")
    write_table("toy.csv", toy[1:])
    run_config(TOY_TASK + "[models.rnafold-mea]\n")
    assert [(board.name, len(board.results)) for board in boards(load_results())] == [
        ("toy", 1),
        ("toy (test set 2)", 1),
    ]
    assert "tested on different RNAs" in bench("compare", "toy", "rnafold", "rnafold-mea", code=2).err
    build_site()
    assert_links_hold("site")


def test_private_structures_stay_off_the_site_and_out_of_git(toy):
    def published():
        build_site()
        texts = [data.decode() for name, data in files_in("site").items() if not name.startswith("assets/")]
        return "".join(texts) + str([delivered(path) for path in Path("site").glob("[mt]*/**/*.js")])

    run_config(TOY_TASK + "[models.rnafold]\npublish_structures = false\n")
    text = published()
    assert toy[0].sequence in text and 'class="predicted' not in text and not list(Path("site").rglob("predicted-*"))
    assert not Path("results/toy/folds").exists()
    run_config(TOY_TASK + "publish_structures = false\n[models.rnafold-mea]\n")
    text = published()
    assert toy[0].sequence not in text and "((((" not in text and "keeps these structures off the site" in text


def test_the_committed_results_build_and_stay_small():
    build_site(ROOT / "results", "site")
    assert "What does a prediction look like?" in Page("site/index.html").text  # also in a fresh clone
    scripts = [attributes["src"] for tag, attributes in Page("site/index.html").tags if tag == "script"]
    assert sum(Path("site", name).stat().st_size for name in ("index.html", "assets/site.css", *scripts)) < 300_000
    shared = sum(path.stat().st_size for path in Path("site/assets").iterdir() if "plotly" not in path.name)
    pages = [*Path("site").glob("*.html"), *Path("site/models").glob("*.html")]
    assert not [path for path in pages if path.stat().st_size + shared > 500_000]
    kept = [
        path
        for path in (ROOT / "results").rglob("*")
        if path.is_file() and not {"structures", "starter"} & set(path.parts)
    ]
    assert sum(path.stat().st_size for path in kept) < 18_000_000


def test_the_site_is_the_same_from_one_process_and_an_error_in_either_half_is_raised(site, sample, monkeypatch):
    with monkeypatch.context() as threaded:
        threaded.setattr(site_module.threading, "active_count", lambda: 2)
        assert files_in(build_site(sample, "alone").parent) == files_in(site)
    monkeypatch.setattr(site_module.threading, "active_count", lambda: 1)
    monkeypatch.setattr(site_module.comparison, "write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        build_site(sample, "failed")
    assert not Path("failed/index.html").exists()
