"""Fixtures for tests that open the site in a real browser: Chromium, or the one that BENCH_BROWSER names."""

import gzip
import json
import os
import shutil
from base64 import b64decode
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import pytest
from helpers import ROOT, require
from playwright.sync_api import expect, sync_playwright
from sample import make_crowded_sample, make_varied_sample

from bench import build_site

expect.set_options(timeout=30_000)
PHONE = {"width": 360, "height": 700}
IN_FIREFOX = "firefox" in os.environ.get("BENCH_BROWSER", "")


@pytest.fixture(scope="module")
def browser():
    names = [os.environ["BENCH_BROWSER"]] if os.environ.get("BENCH_BROWSER") else ["chromium", "google-chrome"]
    found = require(next(filter(None, map(shutil.which, names)), None), f"no {names[0]} on PATH")
    with sync_playwright() as playwright:
        if IN_FIREFOX:  # this channel drives an ordinary Firefox, over WebDriver BiDi
            yield playwright.firefox.launch(executable_path=found, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser, request):
    """Opens pages of the sample site, or of the one at the URL `base`.

    The test fails on any console error, dialog or request outside the site, unless it clears `page.problems`.
    """
    contexts, problems = [], []

    def open_page(path, state=None, base=None, **options):
        if IN_FIREFOX and options.get("java_script_enabled") is False:
            pytest.skip("Playwright cannot turn Firefox's JavaScript off")
        base = base or request.getfixturevalue("site").as_uri()

        def note_request(sent):
            page.requested.append(sent.url)
            if not sent.url.startswith((base, "blob:", "data:")):
                problems.append(sent.url)

        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_navigation_timeout(120_000)  # a busy machine is slow to load Plotly
        page.requested, page.problems = [], problems
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog))
        page.on("request", note_request)
        page.goto(f"{base}/{path}.html" + (f"#{urlencode(state, doseq=True)}" if state else ""))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="session")
def crowded_results(tmp_path_factory):
    return make_crowded_sample(tmp_path_factory.mktemp("crowded"))


@pytest.fixture(scope="session")
def crowded_site(crowded_results):
    return build_site(crowded_results, crowded_results.parent / "site").parent


@pytest.fixture
def crowded(visit, crowded_site):
    return partial(visit, base=crowded_site.as_uri())


@pytest.fixture(scope="session")
def varied_results(tmp_path_factory):
    return make_varied_sample(tmp_path_factory.mktemp("varied"))


@pytest.fixture(scope="session")
def varied_site(varied_results):
    return build_site(varied_results, varied_results.parent / "site").parent


@pytest.fixture
def varied(visit, varied_site):
    return partial(visit, base=varied_site.as_uri())


def delivered(script):
    """The value that one of a site's data scripts holds."""
    function, _, argument = Path(script).read_text().partition("(")
    _, value = json.loads(argument.removesuffix(");\n"))
    return json.loads(gzip.decompress(b64decode(value))) if function == "bench.unpack" else value


def models(page):
    """The leaderboard on screen, in its order."""
    names = page.locator("table.board:visible a.model")
    expect(names.first).to_be_visible()
    return names.all_inner_texts()


def row_of(page, model, table="table.board:visible"):
    return page.locator(f"{table} tr").filter(has=page.locator(f'a.model:text-is("{model}")'))


def save(page, table, format):
    return download(page, page.locator(".table:visible", has=page.locator(table)).get_by_role("link", name=format))


def assert_accessible_and_fitting(page):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    require(axe.is_file(), "axe-core is not installed; `make test` does that with npm")
    settle(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"], page.url
    page.evaluate(axe.read_text())
    found = page.evaluate("axe.run({preload: false})")["violations"]
    serious = [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
    assert not serious, page.url


def settle(page):
    """Open every section and draw every figure."""
    page.evaluate("document.querySelectorAll('details').forEach((section) => { section.open = true; })")
    for plot in page.locator(".plot:visible").all():
        plot.scroll_into_view_if_needed()
        expect(plot.locator(".main-svg").first).to_be_visible()
    if "compare.html" in page.url:
        expect(page.locator("#finding .finding")).to_be_visible()
    if "rnas.html" in page.url:
        expect(page.locator("#panels svg").first).to_be_visible()


def download(page, control):
    """Click a link or button, and return the saved file, under the name that the page gave it."""
    if IN_FIREFOX:  # it tells Playwright of no download, so the file is taken as the page hands it over
        page.evaluate("void (window.saved = new Promise((resolve) => { bench.save = (...file) => resolve(file); }))")
        control.click()
        name, data = page.evaluate("saved.then(async ([name, blob]) => [name, (await blob.bytes()).toBase64()])")
        Path(name).write_bytes(b64decode(data))
        return Path(name).absolute()
    with page.expect_download() as saving:
        control.click()
    path = Path(saving.value.suggested_filename).absolute()
    saving.value.save_as(path)
    return path
