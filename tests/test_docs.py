"""The examples in the docs, run as they stand."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, save_checkpoint, write

from bench import load_results

PAGES = {
    "tutorial.md": ["copy-nearest", "copy-or-fold", "mine", "rnafold"],
    "models/huggingface.md": ["mine-layer-1", "mine-layer1"],
    "models/embeddings.md": ["mine"],
    "models/predictions.md": ["rnafold", "theirs"],
    "models/command.md": ["nearest"],
    "models/dataset.md": ["copy-or-fold", "one-hot-3", "rnafold"],
    "evaluate.md": ["copy-nearest", "copy-or-fold", "mine", "rnafold"],
    "models/python.md": ["purines", "short-stem", "stem"],
    "language-models.md": [
        *("mine-map-step1000", "mine-step1000-with-bases", "mine-step1000", "mine-untrained", "one-hot-3"),
    ],
    "leakage.md": [],
    "fold.md": [],
    "python.md": ["one-pair"],
    "training-loop.md": ["pair-net"],
}


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=pytest.mark.xdist_group("transformers")) if "hugging" in page else page
        for page in PAGES
    ],
)
def test_the_example(page, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    if "huggingface" in page:
        save_checkpoint("my-checkpoint")
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        if language == "csv":
            write("my_rnas.csv", code)
        elif language in ("python", "toml"):
            write(re.match(r"# ([\w.]+)", code)[1], code + ("[probe]\nmax_epochs = 1\n" if language == "toml" else ""))
        elif language == "sh":
            done = subprocess.run(["bash", "-e", "-c", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            printed += " ".join(done.stdout.split())
        elif language == "text" and page == "tutorial.md":
            assert all(score in printed for score in re.findall(r"\S+ \[.*?\]|The .*", code))
    results = load_results()
    assert [result.model.name for result in results] == PAGES[page]
    assert all(result.coverage.predicted == result.task.size for result in results)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = Path(page.parent, target) if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                    page.name,
                    anchor,
                )


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(ROOT / "scripts/make_reference.py"))["pages"]().items():
        assert (ROOT / "docs/reference" / name).read_text() == text, "run scripts/make_reference.py"
