"""A download holds what the screen shows, in a real browser."""

import csv
import json
import re

import pytest
from browsing import save
from latex import compile_latex
from playwright.sync_api import expect

from bench.report.site import write_assets
from bench.report.writer import Writer
from bench.tables import Column, Table

pytestmark = pytest.mark.xdist_group("site")

PAGE = """{% extends "base.html" %}{% from "parts/table.html" import show_table %}{% block content %}
<form data-filters="#all"><input type="search" name="q"><output data-noun="models"></output></form>
{{ show_table(root, table, "all") }}{% endblock %}"""
# Three groups, which LaTeX cuts into several floats.
ROWS = [{"group": f"Group {n // 60}", "name": f"{'RNA-FM' if n % 7 else 'other'} {n:03}", "n": n} for n in range(180)]


@pytest.fixture
def page(visit, tmp_path):
    site = Writer(tmp_path, site_pages={"index.html": "Home"})
    table = Table.of(ROWS, [Column("name", "Name"), Column("n", "Number", "count")], "All", group="group")
    site.page("index.html", site.templates.from_string(PAGE), table=site.downloads("all", table))
    write_assets(site)
    return visit("index", base=tmp_path.as_uri())


@pytest.mark.parametrize(("query", "count"), [("other", 26), ("RNA FM", 154), ("rnafm 17", 9), ("other 06", 1)])
def test_each_format_has_the_rows_on_screen_in_their_order_and_groups(page, query, count):
    page.get_by_role("button", name="Number").click()
    page.get_by_role("searchbox").fill(query)
    expect(page.locator("output")).to_have_text(f"{count} of 180 models")
    shown = page.locator("tbody th:visible").all_inner_texts()
    names = [text for text in shown if not text.startswith("Group")]
    assert [row["name"] for row in json.loads(save(page, "#all", "JSON").read_text())] == names
    assert [row["name"] for row in csv.DictReader(save(page, "#all", "CSV").read_text().splitlines())] == names
    markdown, latex = (save(page, "#all", format).read_text() for format in ("Markdown", "LaTeX"))
    for text in (markdown, latex):
        found = re.findall(r"Group \d|(?:RNA-FM|other) \d+", text)
        assert list(dict.fromkeys(found)) == shown  # each float repeats its group's heading
    assert 1 <= compile_latex(latex) <= latex.count(r"\end{table}") == latex.count(r"\begin{table}")


def test_with_no_row_left_the_headings_remain(page):
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.locator("output")).to_have_text("0 of 180 models")
    assert json.loads(save(page, "#all", "JSON").read_text()) == []
    assert save(page, "#all", "CSV").read_text() == '"group","name","n"\n'
