"""A task's breakdowns, in a real browser."""

import json

import numpy as np
import pytest
from browsing import PHONE, row_of, save
from helpers import result
from playwright.sync_api import expect
from sample import LONG_TITLE

pytestmark = pytest.mark.xdist_group("site")


def test_pseudoknot_recall_gives_its_n_and_nothing_to_a_nested_structure(crowded):
    page = crowded("tasks/own/breakdowns")
    expect(row_of(page, "nested", "#pseudoknot-recall").locator("td").first).to_have_text("0.000 [0.000, 0.000]n = 18")
    expect(row_of(page, "exact", "#pseudoknot-recall").locator("td").first).to_contain_text("1.000")


def test_all_families_are_in_one_table_that_can_be_searched_and_saved(crowded):
    page = crowded("tasks/own/breakdowns")
    families = page.locator("#by-family tbody tr:visible th a")
    expect(families).to_have_count(36)
    page.get_by_label("Search").fill("5s rrna")
    expect(families).to_have_text(["5S_rRNA (RF00001)"])
    page.get_by_label("Search").fill("rf0001")
    expect(families).to_have_count(10)
    page.locator("#by-family").get_by_role("button", name="Family").click()
    rows = json.loads(save(page, "#by-family", "JSON").read_text())
    assert [row["family"] for row in rows] == families.all_inner_texts() and rows[0]["exact f1"] == 1
    page.locator("#by-family tbody tr:visible").first.locator("td a").last.click()
    expect(page.locator("select[name=model]")).to_have_value([key for key in rows[0] if key.endswith(" f1")][-1][:-3])
    expect(page.locator("select[name=family]")).to_have_value(rows[0]["family"])


def test_a_link_opens_the_families_of_one_type(crowded):
    page = crowded("tasks/own/breakdowns", {"type": "Gene; tRNA"})
    expect(page.locator("#by-family tbody tr:visible th a")).to_have_text(["tRNA (RF00005)"])
    expect(page.locator("#family-filters output")).to_have_text("1 of 36 families")


def test_a_heat_table_keeps_its_headings_in_view_and_apart(crowded):
    page = crowded("tasks/own/breakdowns", viewport=PHONE)
    frame = page.locator(".scroll:has(#by-family)")
    frame.evaluate("frame => { frame.scrollIntoView(); frame.scrollTo(1e5, 1e5); }")
    expect(frame.locator("thead th").last).to_be_in_viewport(ratio=0.9)
    expect(frame.locator("tbody th").last).to_be_in_viewport(ratio=0.9)
    heading = frame.locator("thead th", has_text=LONG_TITLE)
    cell, words = heading.bounding_box(), heading.locator("button").bounding_box()
    assert cell["x"] <= words["x"] <= words["x"] + words["width"] <= cell["x"] + cell["width"] and cell["height"] < 220


def test_they_follow_the_tasks_mean_and_the_chosen_scoring(visit, sample):
    page = visit("tasks/unseen/breakdowns", {"scoring": "slip", "mean": "rna"})
    stored = result("guess", "unseen", sample)["families"]
    without_knots = [f1 for name, f1 in zip(stored["name"], stored["f1_slip"], strict=True) if name != "knotted"]
    page.locator("#pseudoknots").evaluate(
        "heading => heading.scrollIntoView()"
    )  # its table loads as it comes into view
    row = json.loads(save(page, "#by-pseudoknots-slip", "JSON").read_text())[1]
    assert row["guess f1"] == pytest.approx(np.mean(without_knots), abs=1e-5) and row["families"] == 3
    expect(page.locator("#by-pseudoknots-slip thead")).to_contain_text("guess†")
    page.locator("#by-pseudoknots-slip td a").first.click()
    expect(page.get_by_role("radio", name="Slip")).to_be_checked()


def test_either_way_the_families_that_are_too_small_sort_last(varied):
    page = varied("tasks/uneven/breakdowns")
    sizes = page.locator("#by-family tbody td.num")
    for order in ("descending", "ascending"):
        page.locator("#by-family").get_by_role("button", name="first").click()
        expect(page.locator("#by-family th[aria-sort]")).to_have_attribute("aria-sort", order)
        too_few = [size.endswith("(few)") for size in sizes.all_inner_texts()]
        assert too_few == sorted(too_few) and len(set(too_few)) == 2
        expect(page.get_by_text("Groups of fewer than 10 sort last").first).to_be_visible()


def test_a_link_to_a_section_opens_at_it(crowded):
    page = crowded("tasks/own/compare", viewport={"width": 1000, "height": 400})
    for fragment in ("#all-pairs", "#toggle=all-pairs"):
        address = page.url.partition("#")[0] + fragment
        page.goto("about:blank")
        page.goto(address)
        expect(page.locator("#scatter svg")).to_be_visible()  # it arrives late, and pushes the section down
        expect(page.locator("#pairs thead")).to_be_in_viewport()
