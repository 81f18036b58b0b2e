"""A reader's choices follow from page to page, in a real browser."""

import json

import pytest
from browsing import save
from playwright.sync_api import expect
from sample import LEAKED

from bench import build_site
from bench.report.pages import breakdowns

pytestmark = pytest.mark.xdist_group("site")


def go_to(page, tab):
    page.locator(".tabs").get_by_role("link", name=tab).click()
    expect(page.locator(".tabs [aria-current]")).to_have_text(tab)
    page.wait_for_load_state()


def test_leaked_rnas_stay_out_or_the_page_says_that_they_are_in(crowded):
    page = crowded("tasks/own/index")
    page.get_by_label("Test RNAs").select_option("leaky")
    expect(page.locator("#unapplied")).to_be_empty()
    go_to(page, "Breakdowns")
    expect(page.locator("#unapplied")).to_contain_text("leave out leaked RNAs does not apply here")
    go_to(page, "RNAs")
    expect(page.locator("#shown")).to_have_text(f"1–25 of {72 - LEAKED} RNAs")
    go_to(page, "Compare")
    expect(page.locator("#scatter .point")).to_have_count(72 - LEAKED)
    expect(page.locator("#unapplied")).to_be_empty()


def test_a_leak_that_a_task_does_not_have_is_named_and_goes_no_further(crowded):
    page = crowded("tasks/own/index", {"without": "gone"})
    expect(page.locator("#unapplied")).to_contain_text("leaked to “gone”, so none is left out")
    go_to(page, "Compare")
    expect(page.locator("#scatter .point")).to_have_count(72)


def test_slip_scoring_follows_links_in_tables_in_text_and_in_the_header(visit):
    page = visit("tasks/unseen/rnas", {"scoring": "slip"})
    page.get_by_role("link", name="All families").click()
    expect(page.locator("#by-family-slip")).to_be_in_viewport()
    go_to(page, "Leaderboard")
    page.locator("table.board:visible").get_by_role("link", name="oracle").click()
    expect(page.locator("#unapplied")).to_contain_text("Your choice of slip scoring")
    page.locator("header").get_by_role("link", name="Generalisation").click()
    expect(page.locator("h1")).not_to_contain_text("oracle")
    expect(page.get_by_role("radio", name="Slip")).to_be_checked()


def test_a_page_with_one_mean_or_one_scoring_says_so(visit, varied):
    page = visit("tasks/unseen/breakdowns", {"mean": "rna"})
    expect(page.locator("#unapplied")).to_have_text("Your choice of mean does not apply here.")
    page = varied("tasks/mapped/index", {"scoring": "slip"})
    expect(page.locator("#unapplied")).to_have_text("Your choice of slip scoring does not apply here.")


def test_the_compared_models_follow_through_every_tab(crowded):
    page = crowded("tasks/own/compare")
    page.get_by_label("Model A").select_option("nested")
    page.get_by_label("Model B").select_option("cut-3")
    go_to(page, "RNAs")
    expect(page.locator("#panels figcaption strong")).to_have_text(["nested", "cut-3"])
    for tab in ("Breakdowns", "Leaderboard", "Compare"):
        go_to(page, tab)
    expect(page.locator("#scatter")).to_contain_text("A: nestedB: cut-3")


@pytest.mark.parametrize("state", [{"a": "exact-but-one"}, {"b": "exact"}, {"model": "exact-but-one", "with": "gone"}])
def test_the_comparison_opens_on_a_pair_when_a_link_names_one_model(crowded, state):
    expect(crowded("tasks/own/compare", state).locator("#scatter")).to_contain_text("A: exact-but-oneB: exact")


def test_a_section_that_a_link_opened_stays_open_when_its_table_is_sorted(visit):
    page = visit("tasks/unseen/compare")
    page.goto(f"{page.url}#all-pairs")
    page.locator("#pairs").get_by_role("button", name="A − B").click()
    page.get_by_role("radio", name="Slip").check()
    page.reload()
    expect(page.locator("#pairs th[aria-sort]")).to_be_visible()
    page.locator("#all-pairs summary").click()
    expect(page.locator("#pairs")).to_be_hidden()


def test_a_models_table_by_family_stays_open_when_it_is_sorted_or_switched(visit):
    page = visit("models/one-hot-3")
    page.goto(f"{page.url}#families-1-one-hot-3")
    page.locator("#families-1-one-hot-3-exact").get_by_role("button", name="Family").click()
    page.get_by_role("radio", name="Slip").check()
    expect(page.locator("#families-1-one-hot-3-slip th[aria-sort]")).to_be_visible()


def test_a_very_large_breakdown_says_that_it_has_one_scoring(visit, crowded_results, monkeypatch):
    monkeypatch.setattr(breakdowns, "MOST_CELLS", 400)
    base = build_site(crowded_results, "site").parent.absolute().as_uri()
    page = visit("tasks/own/breakdowns", {"scoring": "slip", "q": "tRNA"}, base)
    expect(page.locator(".notice:visible")).to_contain_text("slip scoring does not apply to this large table")
    expect(page.locator(".table:has(#by-family)")).to_contain_text("Each cell is exact F1", use_inner_text=True)
    (row,) = json.loads(save(page, "#by-family", "JSON").read_text())
    assert (row["family"], row["exact f1"]) == ("tRNA (RF00005)", 1)
