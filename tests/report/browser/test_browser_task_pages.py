"""What holds for all four pages of a task, in a real browser."""

import pytest
from browsing import PHONE, assert_accessible_and_fitting, settle
from playwright.sync_api import expect

pytestmark = pytest.mark.xdist_group("site")

PAGES = ("index", "breakdowns", "compare", "rnas")
# The height in pixels of the smallest text that a figure shows.
SMALLEST_LABEL = """() => Math.min(99, ...[...document.querySelectorAll("main svg text")]
  .filter((text) => text.getBoundingClientRect().width)
  .map((text) => [parseFloat(getComputedStyle(text).fontSize), text.getScreenCTM()])
  .map(([size, { a, b }]) => size * Math.hypot(a, b)))"""


@pytest.mark.parametrize("name", PAGES)
def test_it_is_accessible_and_legible_on_a_desktop_and_a_phone(visit, varied, name):
    for page in (
        visit(f"tasks/unseen/{name}", viewport={"width": 1280, "height": 800}),
        visit(f"tasks/unseen/{name}", color_scheme="dark", viewport=PHONE),
        varied(f"tasks/mapped/{name}", viewport=PHONE),
    ):
        assert_accessible_and_fitting(page)
        assert page.evaluate(SMALLEST_LABEL) >= 9.5, page.url
        assert not any("plotly" in url for url in page.requested)
        page.close()


@pytest.mark.parametrize("name", PAGES)
def test_on_a_reactivity_task_it_does_not_speak_of_pair_scores(varied, name):
    page = varied(f"tasks/mapped/{name}")
    settle(page)
    text = page.locator("main").inner_text()
    assert not [word for word in ("F1", "seudoknot", "Scoring", "undefined", "NaN") if word in text]


EVERY_PART_LOADED = """() => [...document.querySelectorAll(".part")].filter((part) => part.offsetParent)
  .map((part) => part.scrollIntoView()).length === 0"""
# The tables on screen in which the first row's name and its first score are not both within the frame.
WITHOUT_A_SCORE = """() => [...document.querySelectorAll("main table")].filter((table) => {
  if (!table.offsetParent) return false;
  const row = table.querySelector("tbody tr:not(.group)"), frame = table.parentNode.getBoundingClientRect();
  const score = [...row.querySelectorAll("td:not(.text)")].find((cell) => /\\d\\.\\d\\d/.test(cell.textContent));
  return [row.querySelector("th"), score].some((cell) => cell.getBoundingClientRect().right > frame.right + 1);
}).map((table) => table.id)"""


@pytest.mark.parametrize("name", PAGES)
def test_on_a_phone_each_table_shows_a_name_and_a_score_without_scrolling(crowded, varied, name):
    for visit, task in ((crowded, "own"), (varied, "mapped"), (varied, "uneven")):
        page = visit(f"tasks/{task}/{name}", viewport=PHONE)
        settle(page)
        page.wait_for_function(EVERY_PART_LOADED)
        expect(page.locator("main table:visible").first).to_be_visible()
        assert page.evaluate(WITHOUT_A_SCORE) == [], page.url
