"""The front page, the generalisation page and the model pages, in a real browser."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import pytest
from browsing import PHONE, assert_accessible_and_fitting, download, row_of, save
from helpers import result
from playwright.sync_api import expect
from sample import LEAKED

pytestmark = pytest.mark.xdist_group("site")

PAGES = ["index", "models", "language-models", "methods", "generalisation", "models/guess", "models/one-hot-3"]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_page_is_accessible_and_fits_the_screen(visit, varied, scheme, width):
    for open_page, path in [*((visit, path) for path in PAGES), (varied, "index")]:
        page = open_page(path, color_scheme=scheme, viewport={"width": width, "height": 800})
        assert_accessible_and_fitting(page)
        page.close()


def test_under_a_sub_path_the_front_page_is_light_and_one_click_from_a_failure(visit, site):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = visit("index", base=f"http://127.0.0.1:{server.server_port}/sub%20path")
        assert not any("/data/" in url or "plotly" in url for url in page.requested)
        page.get_by_role("link", name="Where it fails").first.click()
        expect(page.locator("#panels svg")).to_be_visible()
        server.shutdown()


def test_the_front_page_shows_its_plot_and_diagram_without_javascript(visit, sample):
    page = visit("index", java_script_enabled=False)
    seen, unseen = (
        result("one-hot-3", task, sample)["metrics"]["bp_f1_family_mean_probe"]["value"] for task in ("seen", "unseen")
    )
    assert f"One-hot window: {seen:.3f} to {unseen:.3f}" in page.locator("svg.rows title").all_text_contents()
    expect(page.locator("figure.example svg.arcs")).to_be_visible()


@pytest.mark.parametrize("path", ["index", "generalisation"])
def test_a_plot_saved_on_a_phone_in_the_dark_is_for_white_paper(visit, path):
    page = visit(path, color_scheme="dark", viewport=PHONE)
    saved = download(page, page.locator("[data-saves-plot]:visible").get_by_role("button", name="SVG"))
    picture = ElementTree.parse(saved)
    assert saved.name.startswith("unseen-") and picture.find("{*}rect").get("fill") == "#fff"
    assert {text.text: text.get("fill") for text in picture.findall(".//{*}text")}[
        "One-hot window"
    ] == "rgb(27, 31, 36)"


def test_the_matrix_marks_ties_and_each_score_leads_to_its_row(crowded):
    page = crowded("models")
    assert (page.locator("#matrix .best").count(), page.locator("#matrix .tied").count()) == (2, 2)
    cell = row_of(page, "cut-1", "#matrix").locator("td a").last
    score = cell.inner_text()
    cell.click()
    expect(page.locator("h1")).to_have_text("Our own RNAs own")
    expect(page.locator("tr.chosen:visible")).to_contain_text(score)
    expect(page.locator("tr.chosen:visible")).to_be_in_viewport()


def test_a_models_page_plots_precision_against_recall(crowded):
    page = crowded("models/leaky", {"toggle": ["own", "curves-own"]})
    expect(page.locator("#own")).to_contain_text("threshold of 0.3 (as stated)")
    figure = page.locator("#own figure", has_text="Precision against recall")
    figure.scroll_into_view_if_needed()
    expect(figure.locator(".main-svg").first).to_be_visible()
    curve, used = figure.locator(".plot").evaluate("plot => plot.data")
    found = (10 * LEAKED + 72 - LEAKED) / (10 * 72)  # each RNA has ten pairs; above 0.2, one of each that is not leaked
    assert (used["x"], used["y"], max(curve["x"])) == ([pytest.approx(found)], [1], 1)


def test_on_a_phone_every_column_scrolls_past_the_fixed_names(crowded):
    page, table = crowded("index", viewport=PHONE), "#summary"
    assert page.locator(f"{table} thead th:visible").count() == page.locator(f"{table} thead th").count()
    row = row_of(page, "exact", table)
    row.locator("td").last.scroll_into_view_if_needed()
    expect(row.locator("td").last).to_be_in_viewport(ratio=0.9)
    expect(row.locator("th")).to_be_in_viewport(ratio=0.9)


def test_a_reader_narrows_the_matrix_and_its_download_follows(visit):
    page, table = visit("models"), "#matrix-unseen"
    page.get_by_label("Tasks").select_option("Unseen families")
    page.get_by_label("Models").select_option("Imported predictions")
    page.reload()
    page.locator("#models").scroll_into_view_if_needed()
    expect(page.locator("a.model:visible")).to_have_text(["oracle", "guess"])
    expect(page.locator("thead th.heat:visible code")).to_have_text(["unseen"])
    expect(page.locator("tr.group:visible")).to_have_count(1)
    page.get_by_label("Search").fill("ORAC")
    expect(page.locator("#narrow output")).to_contain_text("1 of ")
    (row,) = json.loads(save(page, table, "JSON").read_text())
    assert row["model"] == "oracle" and "unseen f1" in row and "seen f1" not in row


@pytest.mark.parametrize("path", ["index", "generalisation", "models/one-hot-3"])
def test_on_a_phone_no_label_is_small_and_no_page_waits_for_plotly(visit, path):
    page = visit(path, viewport=PHONE)
    sizes = page.locator("svg.rows:visible text").evaluate_all(
        "all => all.map((one) => parseFloat(getComputedStyle(one).fontSize) * one.getScreenCTM().a)"
    )
    assert min(sizes) >= 11 and not any("plotly" in url for url in page.requested)


def test_on_a_phone_the_drop_and_the_leak_count_need_no_scrolling(visit):
    page = visit("generalisation", {"toggle": ["folds-drops"]}, viewport=PHONE)
    for table, key in (("drop-1", "drop"), ("audit-table", "leaked"), ("overlap-table", "leaked")):
        page.evaluate("id => { location.hash = id; }", table)
        expect(page.locator(f"#{table} th[data-key={key}]")).to_be_in_viewport(ratio=1)


def test_a_models_table_by_family_is_one_click_from_the_top_and_stays_when_sorted_or_switched(visit):
    page = visit("models/one-hot-3")
    page.get_by_role("navigation", name="Contents").get_by_role("link", name="Family by family").click()
    page.locator("#families-1-one-hot-3-exact").get_by_role("button", name="RNAs").click()
    expect(page.locator("#families-1-one-hot-3-exact")).to_be_in_viewport()
    page.get_by_role("radio", name="Slip").check()
    expect(page.locator("#families-1-one-hot-3-slip")).to_be_in_viewport()


@pytest.mark.parametrize(("path", "section"), [("generalisation", "audit-seen"), ("models/guess", "provenance-seen")])
def test_a_released_link_opens_a_section_within_another(visit, path, section):
    expect(visit(path, {"toggle": section}).locator(f"#{section} > summary + *")).to_be_in_viewport()


def test_an_answer_gives_its_command_and_leads_to_its_model(visit):
    page = visit("index")
    expect(page.locator("#answer-unseen pre")).to_have_text("bench fold rna.fa --model rnafold")
    page.locator("#answer-unseen .answer a").first.click()
    expect(page.locator("h1")).to_contain_text("RNAfold")
