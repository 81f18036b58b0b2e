"""Finding an RNA in the explorer, in a real browser."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from browsing import PHONE
from helpers import TOY_TASK, result, run_config, write, write_table
from playwright.sync_api import expect
from sample import ODD_PAIR, mapped_rnas

from bench import build_site, load_results

pytestmark = pytest.mark.xdist_group("site")

EXPLORER = "tasks/seen/rnas"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_it_opens_on_the_model_pages_median_with_the_search_in_view(visit):
    median = visit("models/guess").locator("#seen figure.example").get_attribute("data-rna")
    page = visit(EXPLORER, {"model": "guess"}, viewport={"width": 360, "height": 700})
    expect(page.locator("#rna-name")).to_have_text(median)
    expect(page.get_by_label("Search")).to_be_in_viewport(ratio=1)
    expect(page.locator("#rnas tbody tr").first).to_contain_text("not predicted")
    assert page.locator("#rnas thead th:visible").count() == 6
    expect(visit(EXPLORER, {"model": "guess", "sort": "f1"}).locator("#rna-name")).to_have_text("hairpin-02")


def test_an_exact_id_comes_first_and_no_match_clears_the_diagram(visit, toy):
    names = ["a-tRNA-1", "tRNA-10", "tRNA-1", "tRNA-11"]
    write_table("toy.csv", [replace(rna, id=name, family="RF00005") for rna, name in zip(toy, names, strict=False)])
    run_config(TOY_TASK + 'split = "none"\n[models.rnafold]')
    base = build_site().parent.absolute().as_uri()
    page = visit("tasks/toy/rnas", {"rna": "tRNA-11", "sort": "id", "family": "RF00005"}, base)
    expect(page.locator("select[name=family]")).to_have_value("tRNA (RF00005)")
    page.get_by_label("Search").fill(" trna-1")
    expect(page.locator("#rnas tbody th").first).to_have_text("tRNA-1")
    expect(page.locator("#rna-name")).to_have_text("tRNA-1")
    page.locator("#rnas th[data-key=id] button").click()
    expect(page.locator("#rnas tbody th")).to_have_text(["tRNA-1", "tRNA-11", "tRNA-10", "a-tRNA-1"])
    page.get_by_label("Search").fill("nothing like it")
    expect(page.locator("#faults")).to_contain_text("No test RNA fits")
    expect(page.locator("#panels svg")).to_have_count(0)


def test_a_link_to_something_unknown_says_so_and_shows_nothing_else(visit):
    for key in ("rna", "model", "family"):
        page = visit(EXPLORER, {"rna": "long", key: "<b>gone</b>"})
        expect(page.locator("#faults")).to_contain_text("“<b>gone</b>”")
        expect(page.locator("#rna")).to_be_hidden()
    page.locator("select[name=family]").select_option("")
    expect(page.locator("#panels svg")).to_be_visible()
    page = visit(EXPLORER, {"rna": "long", "with": ["gone", "rnafold"], "model": "guess"})
    expect(page.locator("#faults")).to_have_text("This task has no result for the model “gone”. Clear")
    press(page, "Clear")
    expect(page.locator("#faults")).to_be_empty()
    expect(page.locator("#panels svg")).to_have_count(2)


def test_back_and_next_follow_what_the_reader_did(visit, sample):
    ids = sorted(result("guess", "seen", sample)["rnas"]["id"], reverse=True)
    page = visit(EXPLORER, {"model": "guess", "sort": "-id", "rna": ids[24]})
    name = page.locator("#rna-name")
    expect(name).to_have_text(ids[24])
    press(page, "Next RNA")
    expect(name).to_have_text(ids[25])
    expect(page.locator("#rnas tr.current th")).to_have_text(ids[25])  # the list turned its page
    page.locator("select[name=model]").select_option("rnafold")
    expect(page.locator("#panels figure")).to_have_attribute("data-key", "rnafold")
    expect(name).to_have_text(ids[25])
    page.get_by_label("Search").press_sequentially("long")
    expect(name).to_have_text("long")
    for model, rna in (("rnafold", ids[25]), ("guess", ids[25]), ("guess", ids[24])):
        page.go_back()
        expect(page.locator("#panels figure")).to_have_attribute("data-key", model)
        expect(name).to_have_text(rna)
        expect(page.get_by_label("Search")).to_have_value("")
    page.go_forward()
    expect(name).to_have_text(ids[25])


def test_a_failed_load_hides_the_old_view_and_can_be_tried_again(visit, site, tmp_path):
    shutil.copytree(site, "copy")
    page = visit(EXPLORER, base=(tmp_path / "copy").as_uri())
    expect(page.locator("#panels svg")).to_be_visible()
    scores = tmp_path / "copy/tasks/seen/data/scores-1-exact.js"
    scores.rename("aside.js")
    page.locator("select[name=model]").select_option(index=1)
    expect(page.get_by_role("alert")).to_contain_text("Could not load")
    expect(page.locator("#panels svg")).to_be_hidden()
    shutil.move("aside.js", scores)
    press(page, "Try again")
    expect(page.locator("#panels figure")).to_have_attribute("data-key", page.input_value("select[name=model]"))
    expect(page.locator("#panels svg")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert len(page.problems) == 1  # the browser's own report of the missing file
    page.problems.clear()


def test_zoom_moves_all_stacked_diagrams_together(visit):
    page = visit(EXPLORER, {"rna": "long", "model": "guess", "with": "rnafold", "zoom": 1})
    scrollers = page.locator("#panels .scroll")
    for leader, offset in ((0, 900), (1, 2000)):
        scrollers.nth(leader).evaluate(f"(node) => node.scrollTo({offset}, 0)")
        expect(scrollers.nth(1 - leader)).to_have_js_property("scrollLeft", offset)
    page.get_by_label("Stack another model").select_option("oracle")
    expect(scrollers.nth(2)).to_have_js_property("scrollLeft", 2000)


def test_arrow_keys_choose_a_model_and_only_enter_stacks_it(visit):
    page = visit(EXPLORER, {"rna": "long", "model": "guess"})
    menu, figures = page.get_by_label("Stack another model"), page.locator("#panels figure")
    for key in ("ArrowDown", "ArrowDown"):
        menu.press(key)
    chosen = menu.input_value()
    assert menu.evaluate("menu => menu.selectedIndex") == 2 and "with=" not in page.url
    menu.press("Enter")
    expect(figures).to_have_count(2)
    expect(figures.last).to_have_attribute("data-key", chosen)


def test_search_finds_spelt_out_names_types_and_rfams_ids(varied):
    page = varied("tasks/uneven/rnas")
    for query, found in (("5S rRNA", 15), ("riboswitch", 1), ("X1.1/5-60", 1)):
        page.get_by_label("Search").fill(query)
        expect(page.locator("#shown")).to_have_text(f"1–{found} of {found} RNAs")
    expect(page.locator("#rna-name")).to_have_text("X1.1_5-60")


def test_counts_arcs_and_key_follow_the_scoring(varied, visit):
    page = varied("tasks/uneven/rnas", {"rna": ODD_PAIR, "model": "whole", "scoring": "canonical"})
    caption, key = page.locator("#panels figcaption"), page.locator(".arc-legend [data-kind=unscored]")
    expect(caption).to_contain_text("canonical F1 0.889")  # 2 x 4 / (4 + 5)
    expect(caption).to_contain_text("4 correct, 0 slipped, 1 wrong, 0 missed, 1 unscored")
    expect(page.locator("#panels path.unscored title")).to_contain_text("A1–G14")
    expect(key).to_be_visible()
    expect(page.locator("#panels .number")).to_have_text(["1", "10"])
    page.get_by_role("radio", name="Exact").check()
    expect(caption).to_contain_text("5 correct, 0 slipped, 0 wrong, 0 missed")
    expect(key).to_be_hidden()
    page = visit(EXPLORER, {"rna": "knotted-03", "model": "guess"})
    slipped = page.locator("#panels .predicted.slipped")
    expect(slipped.first).to_be_attached()
    matched = slipped.count() + page.locator("#panels .predicted.correct").count()
    page.get_by_role("radio", name="Slip").check()
    expect(page.locator("#panels .predicted.correct")).to_have_count(matched)
    expect(page.locator("#panels .tally")).to_contain_text(f"{matched} correct")


def test_a_mean_of_runs_says_which_run_is_drawn(varied):
    page = varied("tasks/uneven/rnas", {"model": "runs"})
    expect(page.locator("#panels .tally")).to_contain_text("mean of 3 runs; the first is drawn")


def test_reactivities_stand_under_the_arcs_with_the_prediction_beside_them(varied):
    rna, measured = next(mapped_rnas())
    page = varied("tasks/mapped/rnas", {"rna": rna.id, "model": "rnafold", "with": "rnafold-mea"})
    expect(page.locator("#panels svg")).to_have_count(2)
    one_structure, ensemble = page.locator("#panels figure").all()

    def heights(figure, kind):
        return np.array(
            figure.locator(f"rect.{kind}").evaluate_all("bars => bars.map((bar) => bar.height.baseVal.value)")
        )

    scaled = np.minimum(1, measured[1:] / np.quantile(measured[1:], 0.95, method="higher"))
    assert heights(ensemble, "measured") == pytest.approx(np.maximum(1, 56 * scaled), abs=0.01)
    assert ensemble.locator("circle").count() == 1 and len(set(heights(ensemble, "expected"))) > 2
    paired = heights(one_structure, "expected") == 1
    assert paired.sum() == 2 * one_structure.locator("path.predicted").count() > 0
    expect(one_structure.locator(".tally")).to_contain_text(
        f"one structure; {(paired[1:] & (scaled > 0.5)).sum()} reactive yet"
    )


def test_an_rna_with_no_scored_base_is_drawn_without_a_correlation(varied):
    rna, _ = list(mapped_rnas())[7]
    page = varied("tasks/mapped/rnas", {"rna": rna.id, "model": "rnafold"})
    expect(page.locator("#panels figcaption")).to_contain_text("too few scored bases for a correlation")
    expect(page.locator("#panels svg.arcs")).to_be_visible()


def test_sorting_goes_to_the_top_of_the_list_after_a_model_was_chosen(visit):
    page = visit(EXPLORER, {"model": "rnafold"})
    expect(page.locator("#panels svg")).to_be_visible()
    page.locator("select[name=model]").select_option("guess")
    expect(page.locator("#panels figcaption strong")).to_have_text("guess†")
    expect(page.locator("#rna")).to_contain_text("† It trained on")
    for _ in range(2):
        page.get_by_role("button", name="Length").click()
    expect(page.locator("#position")).to_have_text("1 of 49")
    expect(page.locator("#rna-name")).to_have_text("long")


def test_a_model_with_folds_missing_is_drawn_on_its_own_rnas(visit, sample):
    """Its stored predictions are of fewer RNAs than the task has, so they stand at other positions."""
    stored = {one.model.name: one for one in load_results(sample) if one.task.name == "unseen"}
    partial_one, ids = stored["rnafold-mea"], stored["oracle"].rnas.id
    at = len(partial_one.rnas.id) - 1
    name = partial_one.rnas.id[at]
    assert ids.index(name) != at
    page = visit("tasks/unseen/rnas", {"model": "rnafold-mea", "rna": name})
    expect(page.locator("#panels path.predicted")).to_have_count(partial_one.rnas.counts["predicted"][at])
    expect(page.locator("#panels .tally")).to_contain_text(f"{partial_one.rnas.counts['correct'][at]} correct")
    page = visit("tasks/unseen/rnas", {"model": "rnafold-mea", "rna": max(set(ids) - set(partial_one.rnas.id))})
    expect(page.locator("#panels")).to_contain_text("its fold has not been run")


def test_it_loads_only_the_models_that_it_draws(visit):
    page = visit(EXPLORER, {"model": "guess"})
    expect(page.locator("#panels svg")).to_be_visible()
    expect(page.locator("script[src*='/predicted-']")).to_have_count(1)
    page.get_by_label("Stack another model").select_option("oracle")
    expect(page.locator("script[src*='/predicted-']")).to_have_count(2)


@pytest.fixture
def filtered(visit, toy):
    """Four RNAs in two rounds. The filter leaves two bases of the first, whose reactivities contradict RNAfold."""
    sequence, usual = "GGGGGGAAAACCCCCC" * 2, [0.1] * 6 + [0.9, 0.8, 0.2, 0.7] + [0.2] * 6
    rows = [("0001", "Round 01", [0.9, *[0] * 6, 0.1, *[0] * 24]), ("0002", "Round 01", usual * 2)]
    rows += [("0003", "Round 00", usual * 2), ("0004", "Round 00", [0.95, *usual[1:]] * 2)]
    lines = "".join(f'rna{name},{sequence},{family},"{values}"\n' for name, family, values in rows)
    write("toy.csv", f"id,sequence,family,reactivity\n{lines}")
    run_config(TOY_TASK + 'split = "none"\ndrop_nonpositive = true\nfamilies_are = "rounds"\n[models.rnafold]')
    return partial(visit, base=build_site().parent.absolute().as_uri())


def test_a_score_of_two_bases_sorts_last_and_dropped_bases_are_not_called_unmeasured(filtered):
    page = filtered("tasks/toy/rnas", {"sort": "f1"})
    expect(page.locator("#rna-name")).to_have_text("rna0004")
    expect(page.locator("#rnas tbody tr").last).to_contain_text("-1.000too few bases")
    page.get_by_role("link", name="rna0001").click()
    expect(page.locator("#panels circle")).to_have_count(30)
    expect(page.locator(".arc-legend")).to_contain_text("not scored: the task’s filters dropped its value")
    expect(page.locator(".arc-legend [data-kind]:visible")).to_have_count(5)


def test_rounds_are_called_rounds_and_one_is_found_by_its_name(filtered):
    for name in ("index", "breakdowns", "compare", "rnas"):
        page = filtered(f"tasks/toy/{name}")
        expect(page.locator("main")).not_to_contain_text("famil", ignore_case=True, use_inner_text=True)
    page.get_by_label("Search").fill("Round 00")  # every id holds "00" too
    expect(page.locator("#rnas tbody th")).to_have_text(["rna0004", "rna0003"])


def test_a_long_rna_keeps_its_width_on_a_phone(visit):
    sequence, structure = "GGGGAAAACCCCAAAAAAA" * 100, "((((....))))......." * 100
    write("toy.csv", f"id,sequence,structure\nlong,{sequence},{structure}\n")
    run_config(TOY_TASK + '[models.same]\nkind = "predictions"\npath = "toy.csv"\n')
    base = build_site().parent.absolute().as_uri()
    for path in ("tasks/toy/rnas", "models/same"):
        arcs = visit(path, base=base, viewport=PHONE).locator("figure.example path.reference")
        expect(arcs).to_have_count(400)
        assert max(arcs.evaluate_all("all => all.map((one) => one.getBoundingClientRect().width)")) > 5
