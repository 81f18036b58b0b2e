"""The table model's formats, and `bench table`."""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TOY_TASK, bench, result, run_config, write
from latex import compile_latex
from sample import NASTY_MODEL

from bench.analysis.sources import read_boards
from bench.results.store import Store
from bench.tables import Column, Table, render
from bench.tables.leaderboard import leaderboard
from bench.tables.plain import as_grid

COLUMNS = [
    Column("model", "Model", "model", title="title", note="notes"),
    Column("gap", "Gap", "signed", interval=("low", "high"), p="p"),
    Column("n", "RNAs", "count", link="link"),
]
ROWS = [
    {"model": "a_1", "title": "A | *one*", "gap": -0.25, "low": -0.5, "high": 0.0, "p": 1e-5, "n": 2000, "link": "x"},
    {"model": "007", "notes": "=1+1", "gap": float("nan")},
]


def test_programs_get_numbers_as_numbers_and_nothing_for_what_is_absent():
    table = Table.of(ROWS, COLUMNS, "Gaps")
    first, second = json.loads(render(table, "json"))
    assert first == {key: value for key, value in ROWS[0].items() if key != "link"} | {"notes": None}
    assert second == dict.fromkeys(first) | {"model": "007", "notes": "=1+1"}
    assert render(table, "csv").splitlines() == [
        '"model","title","notes","gap","low","high","p","n"',
        '"a_1","A | *one*","",-0.25,-0.5,0.0,1e-05,2000',
        '"\'007","","\'=1+1","","","","",""',
    ]


def test_readers_get_the_same_cells_in_markdown_and_on_the_terminal():
    table = Table.of(ROWS, COLUMNS, "Gaps", notes=["Paired."])
    assert as_grid(table) == (
        ["Model", "Gap", "RNAs"],
        [["a_1", "-0.250 [-0.500, 0.000] (p < 0.001)", "2,000"], ["007 (=1+1)", "–", "–"]],
    )
    *lines, _, caption = render(table, "markdown").splitlines()
    cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", lines[2])[1:-1]]
    assert cells == [r"A \| \*one\*", r"-0.250 [-0.500, 0.000] (p \< 0.001)", "2,000"]
    assert caption == "Gaps. Paired."


def test_a_table_of_any_size_and_text_fits_latexs_page():
    awkward = "[a] *b* 5′ β_β ≥ 50 % & $#{}~^\\ <é> " * 3
    columns = [Column("name", awkward), *(Column(f"m{n}", f"{awkward} {n}", "heat", digits=2) for n in range(30))]
    rows = [{"name": f"row{row}x"} | {f"m{n}": row / 1000 + n / 100 for n in range(30)} for row in range(130)]
    large = render(Table.of(rows, columns, awkward, notes=[awkward]), "latex")
    assert compile_latex(large) == 4  # two blocks of columns on each of two runs of rows
    assert all(large.count(f"row{row}x &") == 2 for row in range(130))
    small = [Table.of(ROWS, COLUMNS, awkward), Table.of([], COLUMNS, "Empty"), Table.plain([])]
    assert compile_latex("".join(render(table, "latex") for table in small)) == 1


def test_help_loads_no_pandas():
    code = "import sys, bench.cli, bench.tables; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def table(sample, *arguments, **options):
    return bench("table", "--results", sample, *arguments, **options)


@pytest.mark.xdist_group("site")
def test_bench_table_gives_the_stored_scores_of_the_chosen_models_tasks_and_view(sample):
    chosen = "--task", "unseen", "--task", "seen", "--model", "guess", "--model", "rnafold", "--model", "rnafold-mea"
    printed = table(sample, *chosen, "--scoring", "slip", "--mean", "rna", "--format", "csv").out
    guess, rnafold, partial = rows = list(csv.DictReader(printed.splitlines()))
    assert [row["model"] for row in rows] == ["guess", "rnafold", "rnafold-mea"]
    assert [key for key in guess if key.endswith(" f1")] == ["unseen f1", "seen f1"]
    for row in (guess, rnafold):
        stored = result(row["model"], "seen", sample)["metrics"]["bp_f1_slip"]
        found = [float(row[f"seen {part}"]) for part in ("f1", "ci_low", "ci_high")]
        assert found == [stored["value"], stored["ci_low"], stored["ci_high"]]
    assert partial["unseen f1"] == partial["seen f1"] == ""
    assert "†" in guess["seen marks"]


@pytest.mark.xdist_group("site")
def test_bench_table_marks_the_best_and_those_not_significantly_worse(sample):
    chosen = "--task", "unseen", "--model", "guess", "--model", "rnafold", "--model", "oracle"
    rows = json.loads(table(sample, *chosen, "--format", "json").out)
    assert {row["model"]: row["unseen standing"] for row in rows} == {
        "oracle": "best",
        "rnafold": "tied",
        "guess": None,
    }
    markdown = table(sample, *chosen).out
    assert "**1.000**" in markdown and "harmonic mean" in markdown and "family mean" in markdown
    latex = table(sample, "--format", "latex").out
    assert r"\textbf{1.000}" in latex and NASTY_MODEL not in latex
    assert compile_latex(latex) == 1


@pytest.mark.xdist_group("site")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--task", "unsen"], "did you mean 'unseen'"),
        (["--model", "oracel"], "did you mean 'oracle'"),
        (["--task", "seen", "--model", "rnafold-mea"], "seen: unknown model"),
        (["--format", "tex"], "unknown format"),
        (["--scoring", "loose"], "unknown scoring"),
        (["--mean", "clan"], "unknown mean"),
    ],
)
def test_bench_table_names_what_it_does_not_know(sample, arguments, message):
    assert message in table(sample, *arguments, code=2).err


@pytest.mark.xdist_group("site")
def test_bench_table_refuses_an_edited_result(sample):
    shutil.copytree(sample, "results")
    stored = result("guess", "seen")
    stored["metrics"]["bp_f1"]["value"] = 0.99
    write("results/seen/guess.json", json.dumps(stored))
    assert "results/seen/guess.json" in bench("table", code=2).err


def test_in_an_empty_folder_the_whole_board_is_cut_into_floats_of_legible_type():
    assert "--with-reference" in bench("table", code=2).err
    latex = bench("table", "--with-reference", "--format", "latex").out
    assert "ArchiveII" in latex and 1 < compile_latex(latex) <= latex.count(r"\begin{table}")
    assert all(len(columns) <= 9 for columns in re.findall(r"sbox0\{\\begin\{tabular\}\{(\w+)", latex))


def committed(*arguments, **options):
    return bench("table", "--results", ROOT / "results", *arguments, **options)


def test_any_metric_has_a_table_and_less_can_be_better():
    chosen = "--task", "pdb", "--model", "rnafold", "--model", "one-hot-3", "--model", "efold", "--format", "json"
    rows = json.loads(committed(*chosen, "--metric", "bp_mcc").out)
    stored = result("rnafold", "pdb", ROOT / "results")["metrics"]["bp_mcc"]
    assert (rows[0]["pdb bp_mcc"], rows[0]["pdb ci_low"]) == (stored["value"], stored["ci_low"])
    assert {row["pdb mean"] for row in rows} == {"mean over RNAs"}
    predictors = json.loads(committed(*chosen, "--metric", "wrong_slipped").out)[:2]
    assert min(predictors, key=lambda row: row["pdb wrong_slipped"])["pdb standing"] == "best"


def test_bench_table_marks_the_models_that_the_leaderboard_does():
    (board,) = read_boards(Store(ROOT / "results"), ["pdb"])
    on_the_site = [(row["model"], row["rank"], row["tied"]) for row in leaderboard(board, board.headline).records]
    rows = json.loads(committed("--task", "pdb", "--format", "json").out)
    assert [(row["model"], row["pdb rank"], row["pdb standing"] == "tied") for row in rows] == on_the_site


@pytest.mark.parametrize(("by", "group"), [("length", "1–49"), ("family", "tRNA"), ("distance", None)])
def test_a_breakdown_needs_no_site(by, group):
    chosen = "--task", "archiveii-family", "--model", "rnafold", "--by", by
    rows = json.loads(committed(*chosen, "--format", "json").out)
    assert all(0 < row["rnafold f1"] < 1 for row in rows)
    if group:
        assert sum(row["n"] for row in rows) == 3865 and any(group in row[by] for row in rows)
    else:
        assert "exact F1 alone" in committed(*chosen, "--scoring", "slip", code=2).err


def test_a_turned_heading_keeps_its_mean():
    columns = [Column(f"m{n}", "Task", "heat", subheading="family mean") for n in range(12)]
    assert render(Table.of([{"m0": 0.5}], columns, "Many"), "latex").count("family mean") == 12


def test_several_runs_are_one_row_with_their_sd_and_calibration_is_by_tenth(toy):
    for run in range(3):  # the true pairs of each RNA but its first `run`, and one false pair
        Path(f"run{run}").mkdir()
        for one in toy:
            matrix = np.zeros((len(one.sequence),) * 2)
            matrix[tuple(one.pairs[run:].T)] = 0.85
            matrix[0, 4] = 0.15
            np.save(f"run{run}/{one.id}.npy", matrix)
    run_config(TOY_TASK + '[models.mine]\nkind = "predictions"\npath = ["run0", "run1", "run2"]\n[models.rnafold]\n')
    seeds = result("mine")["seeds"]
    mine = next(row for row in json.loads(bench("table", "--format", "json").out) if row["model"] == "mine")
    assert [mine[f"toy {key}"] for key in ("f1", "sd", "runs")] == pytest.approx([seeds["mean"], seeds["sd"], 3])
    for format in ("markdown", "latex"):
        assert f"SD {seeds['sd']:.3f} over 3 runs" in bench("table", "--format", format).out
    assert "with the spread between training runs" in bench("compare", "toy", "mine", "rnafold").out
    rows = json.loads(bench("table", "--metric", "calibration", "--format", "json").out)
    shares = {row["probability"]: row["mine share"] for row in rows}
    assert (len(shares), shares["0.1–0.2"], shares["0.5–0.6"], shares["0.8–0.9"]) == (10, 0, None, 1)


def test_a_task_of_reactivities_has_its_own_score_and_marks_a_single_structure():
    chosen = "--task", "eternabench", "--model", "rnafold-mea", "--model", "rnafold"
    ensemble, structure = json.loads(committed(*chosen, "--format", "json").out)
    assert ensemble["eternabench reactivity_r"] == pytest.approx(0.533, abs=0.002)
    assert (ensemble["eternabench marks"], structure["eternabench marks"]) == ("", "‖")
    assert "F1" not in committed(*chosen).out
    by_round = json.loads(committed(*chosen, "--by", "family", "--format", "json").out)
    assert np.mean([row["rnafold-mea reactivity_r"] for row in by_round]) == pytest.approx(0.533, abs=0.002)
    assert "has no bp_f1_slip" in committed(*chosen, "--scoring", "slip", code=2).err
    verdict = bench("compare", "eternabench", "rnafold-mea", "rnafold", "--results", ROOT / "results").out
    assert "17 rounds" in verdict and "rnafold gives one structure" in verdict and "F1" not in verdict
