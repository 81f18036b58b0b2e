"""A task's leaderboard, in a real browser."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from browsing import PHONE, download, models, row_of, save
from helpers import TOY_TASK, result, run_config, write
from latex import compile_latex
from playwright.sync_api import expect
from sample import CAVEAT, LEAKED

from bench import build_site
from bench.results.records import Cost, Costs
from bench.results.store import Store

pytestmark = pytest.mark.xdist_group("site")


def test_a_leaderboard_says_what_a_reader_must_know(crowded):
    page = crowded("tasks/own/index")
    expect(page.locator(".caveats")).to_have_text(CAVEAT)
    assert [row_of(page, one).locator("td").first.inner_text() for one in ("exact", "exact-but-one")] == [
        "1",
        "2 (tied)",
    ]
    expect(row_of(page, "leaky")).to_contain_text("20 sequences of its own")
    assert set(page.locator("main sup").all_inner_texts()) == {"†"}
    page = crowded("tasks/computed/index")
    assert models(page)[-1] == "rnafold"
    expect(row_of(page, "rnafold")).to_contain_text("unranked: built on ViennaRNA")


def test_sorting_by_keyboard_stays_within_leagues_and_has_a_link(visit):
    page = visit("tasks/unseen/index")
    assert models(page) == ["oracle", "rnafold", "guess", "rnafold-mea", "one-hot-3"]
    header = page.locator("table.board:visible").get_by_role("button", name="Model")
    header.press("Enter")
    assert models(page) == ["guess", "oracle", "rnafold", "rnafold-mea", "one-hot-3"]
    header.press("Enter")
    page.reload()
    assert models(page) == ["rnafold-mea", "rnafold", "oracle", "guess", "one-hot-3"]
    expect(page.locator("table.board:visible th[aria-sort]")).to_have_attribute("aria-sort", "descending")
    assert models(visit("tasks/unseen/index", {"sort": "-2"})) == models(page)  # by the column's number


def test_sorting_keeps_its_column_when_a_switch_adds_another(visit):
    page = visit("tasks/unseen/index")
    page.locator("table.board:visible").get_by_role("button", name="Coverage").click()
    page.get_by_role("radio", name="RNAs").check()
    expect(page.locator("table.board:visible")).to_contain_text("Interval by family")
    expect(page.locator("table.board:visible th[aria-sort]")).to_contain_text("Coverage")


def test_the_switches_change_the_scores_and_move_the_ranks(visit, sample):
    page, metrics = visit("tasks/unseen/index"), result("guess", "unseen", sample)["metrics"]
    expect(row_of(page, "guess")).to_contain_text(f"{metrics['bp_f1_family_mean']['value']:.3f}")
    page.get_by_role("radio", name="Slip").check()
    page.get_by_role("radio", name="RNAs").check()
    page.reload()
    expect(row_of(page, "guess")).to_contain_text(f"{metrics['bp_f1_slip']['value']:.3f}")
    expect(row_of(page, "guess").locator("td").first).to_contain_text("up 1")
    assert not any("plotly" in url for url in page.requested)


def test_the_view_follows_the_reader_but_a_mean_stays_with_its_task(visit):
    page = visit("tasks/unseen/index", {"scoring": "slip", "mean": "rna"})
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_be_focused()
    for tab in ("Breakdowns", "Compare", "RNAs", "Leaderboard"):
        page.locator(".tabs").get_by_role("link", name=tab).click()
        expect(page.locator(".tabs [aria-current]")).to_have_text(tab)
    expect(page.locator(".ranking:visible h2")).to_have_text("Slip F1, mean over RNAs")
    page.get_by_role("radio", name="Families").check()
    page.locator(".menu summary").click()
    page.locator(".menu").get_by_role("link", name="seen", exact=True).click()
    expect(page.locator("h1")).to_have_text("seen")
    expect(page.locator(".ranking:visible h2")).to_have_text("Slip F1, mean over RNAs")


def test_a_download_holds_the_view_and_the_order_on_screen(crowded, crowded_results):
    page = crowded("tasks/own/index", {"scoring": "slip", "mean": "family"})
    page.locator("table.board:visible").get_by_role("button", name="Model").click()
    saved = save(page, "table.board", "CSV")
    assert saved.name == "own-leaderboard-slip-family.csv"
    rows = list(csv.DictReader(saved.read_text().splitlines(), quoting=csv.QUOTE_NONNUMERIC))
    assert [row["model"] for row in rows] == models(page) and rows[0]["model"] == "leaky"
    stored = result("leaky", "own", crowded_results)["metrics"]["bp_f1_slip_family_mean"]
    assert (rows[0]["f1"], rows[0]["ci_low"], rows[0]["trained_on"]) == (stored["value"], stored["ci_low"], LEAKED)
    shown = page.locator("table.board:visible th[data-key]").evaluate_all("all => all.map((one) => one.dataset.key)")
    assert [key for key in rows[0] if key in shown] == shown
    assert [row["model"] for row in json.loads(save(page, "table.board", "JSON").read_text())] == models(page)
    latex = save(page, "table.board", "LaTeX").read_text()
    assert latex.index("cut-1 &") < latex.index("cut-9 &") < latex.index("exact &") and compile_latex(latex) == 1


def test_an_unsorted_download_is_the_file_that_the_link_names(visit, site):
    page = visit("tasks/unseen/index")
    for format in ("CSV", "JSON", "Markdown", "LaTeX"):
        saved = save(page, "table.board", format)
        assert saved.read_bytes() == (site / "tasks/unseen/tables" / saved.name.removeprefix("unseen-")).read_bytes()


def test_leaked_rnas_are_left_out_for_every_model(crowded, crowded_results):
    page = crowded("tasks/own/index", {"without": "*"})  # another name of the one set
    expect(page.get_by_label("Test RNAs")).to_have_value("leaky")
    expect(page.locator(".notice:visible")).to_contain_text(f"the same {72 - LEAKED} test RNAs")
    for row in json.loads(save(page, "table.board", "JSON").read_text()):
        counts = {
            key: np.array(column)
            for key, column in result(row["model"], "own", crowded_results)["rnas"]["counts"].items()
        }
        f1 = 2 * counts["correct"] / (counts["reference"] + counts["predicted"])
        assert row["f1"] == pytest.approx(f1[LEAKED:].mean())
        expect(row_of(page, row["model"])).to_contain_text(f"{row['f1']:.3f}")


def test_a_plot_that_loaded_late_saves_for_white_paper_with_the_leak_mark(visit):
    page = visit("tasks/unseen/index", {"scoring": "slip"}, color_scheme="dark")
    saved = download(page, page.locator("[data-saves-plot]:visible").get_by_role("button", name="SVG"))
    picture = ElementTree.parse(saved)
    assert saved.name == "unseen-leaderboard-slip-family.svg" and picture.find("{*}rect").get("fill") == "#fff"
    assert {text.text: text.get("fill") for text in picture.findall(".//{*}text")}["guess†"] == "rgb(27, 31, 36)"


def test_on_a_phone_columns_scroll_past_the_fixed_names_and_a_hint_says_so(crowded):
    page = crowded("tasks/own/index", viewport=PHONE)
    hint, row = page.locator(".ranking:visible .more"), row_of(page, "exact")
    expect(hint).to_have_text("Scroll for more →")
    row.locator("td").last.scroll_into_view_if_needed()
    expect(row.locator("td").last).to_be_in_viewport(ratio=0.9)
    expect(row.locator("th")).to_be_in_viewport(ratio=0.9)
    page.set_viewport_size({"width": 1400, "height": 800})
    expect(hint).to_be_hidden()


def test_several_runs_are_one_row_with_their_spread(varied, varied_results):
    seeds = result("runs", "uneven", varied_results)["seeds"]
    row = row_of(varied("tasks/uneven/index"), "runs")
    expect(row).to_contain_text(f"{np.mean(seeds['values']):.3f}")
    expect(row).to_contain_text(f"SD {np.std(seeds['values'], ddof=1):.3f} over 3 runs")


def test_a_reactivity_task_has_its_own_score_and_marks_one_structure(varied, varied_results):
    page = varied("tasks/mapped/index", {"scoring": "slip"})  # as the menu brings it from another task
    expect(page.locator(".ranking:visible h2")).to_have_text("Reactivity correlation, family mean")
    stored = result("rnafold-mea", "mapped", varied_results)["metrics"]["reactivity_r"]
    expect(row_of(page, "rnafold-mea")).to_contain_text(f"{stored['value']:.3f}")
    expect(row_of(page, "rnafold")).to_contain_text("one structure")
    expect(row_of(page, "rnafold-mea")).not_to_contain_text("one structure")


def test_inputs_cost_and_crossing_pairs_are_on_the_board(visit, toy):
    for rna in toy:
        paired = set(rna.pairs.ravel())
        write(
            f"shape/{rna.id}.shape", "".join(f"{at + 1} {2 * (at not in paired)}\n" for at in range(len(rna.sequence)))
        )
    task = 'split = "none"\nspeaks_for = "pseudoknots"\ninputs = { reactivity = "shape/" }\n'
    run_config(TOY_TASK + task + "[models.rnafold]\n[models.rnafold-shape]\n")
    measured = {"lengths": [100, 300], "seconds": [0.01, 0.1], "times_rnafold": [1, 1], "peak_megabytes": [40, 50]}
    cost = Cost(processor="any", start_up_seconds=0, time_limit=9, stopped="over 9 s at 1,000 nt", **measured)
    store = Store(Path("results"))
    store.save(store.costs_path, Costs(models={"rnafold": cost}))
    page = visit("tasks/toy/index", base=build_site().parent.absolute().as_uri())
    board = page.locator("table.board:visible")
    expect(board.locator("tr.group").last).to_contain_text("given measured reactivities")
    assert [row_of(page, one).locator("td").first.inner_text() for one in models(page)] == ["1", "1"]
    expect(board.locator("th[data-key]").nth(4)).to_have_attribute("data-key", "bp_f1_crossing")
    expect(row_of(page, "rnafold")).to_contain_text("0.1 s, 50 MB")
    expect(page.locator(".table:visible").first).to_contain_text("stopped for RNAfold (over 9 s at 1,000 nt)")
    plain, helped = (result(one, "toy")["metrics"]["bp_f1"]["value"] for one in ("rnafold", "rnafold-shape"))
    expect(page.locator("#inputs-exact-rna")).to_contain_text(f"{helped - plain:+.3f}")
    assert helped > plain
