"""The site in a real browser."""

from xml.etree import ElementTree

import pytest
from browsing import download
from helpers import result
from playwright.sync_api import expect
from sample import NASTY_FAMILY, NASTY_ID, NASTY_MODEL

pytestmark = pytest.mark.xdist_group("site")


def assert_arcs_match_the_counts(diagram, stored, name):
    index = stored["rnas"]["id"].index(name)
    n = {key: column[index] for key, column in stored["rnas"]["counts"].items()}
    slipped_true, slipped_guess = n.get("slipped_reference", 0), n.get("slipped_predicted", 0)
    expected = {
        "reference.correct": n["correct"],
        "predicted.correct": n["correct"],
        "reference.slipped": slipped_true,
        "predicted.slipped": slipped_guess,
        "missed": n["reference"] - n["correct"] - slipped_true,
        "wrong": n["predicted"] - n["correct"] - slipped_guess,
    }
    assert {kind: diagram.locator(f"path.{kind}").count() for kind in expected} == expected


@pytest.mark.parametrize("name", ["long", NASTY_ID, "knotted-03", "hairpin-02"])
def test_a_deep_link_stacks_models_whose_arcs_match_the_stored_counts(visit, sample, name):
    stacked = ["guess", "rnafold", "oracle"]
    page = visit("tasks/seen/rnas", {"rna": name, "model": stacked[0], "with": stacked[1:]})
    expect(page.locator("#rna-name")).to_have_text(name)
    for model, diagram in zip(stacked, page.locator("#panels svg").all(), strict=True):
        assert_arcs_match_the_counts(diagram, result(model, "seen", sample), name)
    if name == "hairpin-02":
        expect(page.locator("#panels figcaption").first).to_contain_text("no prediction")
    else:
        assert page.locator("#panels svg").first.locator(".shared").count() >= 1


def test_without_javascript_tables_and_examples_read_and_match_the_explorer(visit, sample):
    assert visit("tasks/unseen/index", java_script_enabled=False).locator("table.board:visible a.model").count() == 5
    for model in ("guess", "rnafold"):
        example = visit(f"models/{model}", java_script_enabled=False).locator("#seen figure.example")
        name = example.get_attribute("data-rna")
        assert_arcs_match_the_counts(example, result(model, "seen", sample), name)
        explorer = visit("tasks/seen/rnas", {"rna": name, "model": model})
        expect(explorer.locator("#panels svg")).to_be_visible()
        arcs = "all => all.map((one) => one.getAttribute('d') + one.textContent).sort()"
        here, there = (one.locator("svg.arcs :is(path, text)") for one in (example, explorer.locator("#panels")))
        assert here.evaluate_all(arcs) == there.evaluate_all(arcs)


def test_the_explorer_searches_filters_sorts_and_downloads(visit):
    page = visit("tasks/seen/rnas", {"model": "guess"})
    shown, names = page.locator("#shown"), page.locator("#rnas tbody th")
    expect(shown).to_have_text("1–25 of 49 RNAs")
    expect(names.first).to_have_text("hairpin-02")  # worst first
    page.get_by_role("button", name="Next page").click()
    expect(shown).to_have_text("26–49 of 49 RNAs")
    page.locator("select[name=family]").select_option(NASTY_FAMILY)
    expect(shown).to_have_text("1–12 of 12 RNAs")
    page.locator("select[name=family]").select_option("")
    page.get_by_label("Search").fill("KNOT")
    for _ in range(2):
        page.get_by_role("button", name="Length").click()
    page.reload()
    expect(shown).to_have_text("1–13 of 13 RNAs")
    names.first.get_by_role("link", name="long").click()
    page.get_by_label("Zoom to the bases").check()
    expect(page.locator("#panels svg .letter")).to_have_count(512)
    saved = download(page, page.get_by_role("button", name="Download SVG"))
    arcs = ElementTree.parse(saved).findall("{*}path[@class='reference correct']")
    assert arcs and arcs[0].get("stroke").startswith("rgb")
    page.get_by_label("Search").fill("nothing like it")
    expect(shown).to_have_text("No RNA matches.")


def test_a_point_of_the_comparison_opens_its_rna(visit):
    page = visit("tasks/seen/compare", {"a": NASTY_MODEL, "b": "oracle"})
    expect(page.locator("#finding")).to_contain_text(f"{NASTY_MODEL}†")
    expect(page.locator("#scatter")).to_contain_text(f"A: {NASTY_MODEL}")
    points = page.locator("#scatter .point")
    expect(points).to_have_count(49)
    points.filter(has_text="long: A").dispatch_event("click")
    expect(page.locator("#rna-name")).to_have_text("long")
    expect(page.locator("#panels figure")).to_have_count(2)


def test_an_opened_section_has_a_link(visit):
    page = visit("tasks/seen/compare")
    page.locator("#all-pairs summary").click()
    page.wait_for_url("**#toggle=all-pairs")
    page.reload()
    expect(page.locator("#pairs")).to_be_visible()
