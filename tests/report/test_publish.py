"""Publishing never loses a file or leaks a structure. All of it runs against real git."""

import gzip
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT, TOY_TASK, bench, files_in, run_config, start, write
from published_text import text_of

from bench import UserError, build_site, load_results
from bench.results import reference
from bench.results.store import Store

# What the first release's `bench publish` committed for the format-1 results, with plotly.min.js emptied.
RELEASED_BRANCH = ROOT / "tests/fixtures/released-gh-pages.fast-export.gz"
PUBLIC_TASK = TOY_TASK + "publish_structures = true\n"


def git(*arguments, given=None):
    return subprocess.run(["git", *arguments], input=given, check=True, capture_output=True).stdout.decode().strip()


def files_on(branch, *where):
    return set(git(*where, "ls-tree", "-r", "--name-only", "--full-tree", branch).splitlines())


def commit_by_hand(branch, files):
    git("worktree", "add", "../by-hand", branch)
    for name, content in files.items():
        write(f"../by-hand/{name}", content)
    git("-C", "../by-hand", "add", ".")
    git("-C", "../by-hand", "commit", "-m", "Add files")
    git("worktree", "remove", "../by-hand")


@pytest.fixture
def results():
    shutil.copytree(ROOT / "tests/fixtures/format-1", "results")


@pytest.fixture
def repository(monkeypatch):
    """A clone of ../remote.git, with a thesis on main, another branch checked out, and two results."""
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    git("init", "--bare", "--initial-branch=main", "remote.git")
    git("init", "--initial-branch=main", "work")
    monkeypatch.chdir("work")
    git("remote", "add", "origin", "../remote.git")
    write("thesis.tex", "mine")
    git("add", ".")
    git("commit", "-m", "Start the thesis")
    git("push", "origin", "main")
    git("switch", "-c", "draft")
    shutil.copytree(ROOT / "tests/fixtures/format-1", "results")
    write("bench.toml", PUBLIC_TASK)


@pytest.fixture
def released_branch(repository):
    git("fast-import", given=gzip.decompress(RELEASED_BRANCH.read_bytes()))
    return git("rev-parse", "gh-pages")


def test_a_branch_that_bench_did_not_make_is_refused_here_and_at_the_remote(repository):
    main = git("rev-parse", "main")
    assert "bench did not make the branch 'main'" in bench("publish", "--branch", "main", code=2).err
    git("branch", "--delete", "main")
    for options in ([], ["--push"], ["--push", "--remote", "../remote.git"]):
        assert "bench did not make the branch 'main' of" in bench("publish", "--branch", "main", *options, code=2).err
    assert not git("branch", "--list", "main")
    assert git("ls-remote", "origin", "main").split()[0] == main


def test_a_site_committed_by_hand_does_not_make_a_branch_ours(repository):
    commit_by_hand("main", files_in(build_site().parent))
    assert "bench did not make" in bench("publish", "--branch", "main", code=2).err


@pytest.mark.parametrize("name", ["", "a..b", "@{-1}"])
def test_a_branch_is_named_outright(repository, name):
    assert "cannot be the name of a branch" in bench("publish", "--branch", name, code=2).err


def test_the_released_branch_is_continued_and_keeps_the_users_files(released_branch, monkeypatch):
    theirs = {"CNAME": "example.org\n", "paper/résumé 1.pdf": "mine"}
    commit_by_hand("gh-pages", theirs)
    bench("remove", "one-hot-3")
    monkeypatch.chdir("results")
    bench("publish", "--push", "--results", ".", "--allow-removal")
    assert "already holds" in bench("publish", "--results", ".").out
    remote = "--git-dir", "../../remote.git"
    assert git(*remote, "rev-parse", "gh-pages~2") == released_branch
    assert {name: git(*remote, "show", f"gh-pages:{name}") for name in theirs} == {
        name: content.strip() for name, content in theirs.items()
    }
    assert "models/one-hot-3.html" in files_on(released_branch)
    assert not {"models/one-hot-3.html", ".bench-lock"} & files_on("gh-pages", *remote)


def test_a_users_file_among_ours_stops_publishing(released_branch):
    commit_by_hand("gh-pages", {"assets/logo.svg": "mine"})
    assert "holds your 'assets/logo.svg'" in bench("publish", code=2).err
    assert "assets/logo.svg" in files_on("gh-pages")


def test_a_remote_can_be_a_path_every_time(repository):
    remote = Path("../remote.git").resolve()
    bench("publish", "--push", "--remote", remote)
    bench("remove", "one-hot-3")
    git("branch", "-D", "gh-pages")  # as in a fresh clone
    refusal = bench("publish", "--push", "--remote", "../remote.git", code=2).err
    assert "would lose one-hot-3 on toy" in refusal and not git("branch", "--list", "gh-pages")
    said = bench("publish", "--push", "--remote", "../remote.git", "--allow-removal").out
    assert "toy, with its sequences and structures: rnafold-mea\n" in said and "no longer holds one-hot-3" in said
    assert git("--git-dir", str(remote), "rev-list", "--count", "gh-pages") == "2"


@pytest.mark.parametrize(
    "private", [TOY_TASK + "publish_structures = false", PUBLIC_TASK + "[models.rnafold]\npublish_structures = false"]
)
def test_an_unpushed_site_cannot_carry_private_structures_out(repository, request, private):
    request.getfixturevalue("toy")
    shutil.rmtree("results")
    run_config(PUBLIC_TASK + "[models.rnafold]")
    bench("publish")
    write("bench.toml", private)
    assert "git branch -m gh-pages gh-pages-old" in bench("publish", "--push", code=2).err
    assert not git("ls-remote", "origin", "gh-pages")
    git("branch", "-m", "gh-pages", "gh-pages-old")
    bench("publish", "--push")
    assert git("rev-list", "--count", "origin/gh-pages") == "1"


def test_publish_says_that_history_holds_what_is_now_private_and_its_advice_removes_it(repository):
    sequence = Store(Path("results")).references(load_results()[0].task).sequence[0]

    def history_holds_it():
        remote = "--git-dir", "../remote.git"
        return sequence in git(*remote, "log", "-p", "gh-pages", "--", "tasks", "models")

    assert "history" not in bench("publish", "--push").out
    write("bench.toml", TOY_TASK + "publish_structures = false")
    said = bench("publish", "--push").out.partition("The history of gh-pages still holds structures of 'toy'")[2]
    assert history_holds_it()
    subprocess.run(" && ".join(said.splitlines()[1:3]), shell=True, check=True)
    assert "history" not in bench("publish", "--push").out and not history_holds_it()


def test_ids_that_an_earlier_site_showed_count_as_private_once_they_are_numbered(repository, monkeypatch):
    write("bench.toml", TOY_TASK + "publish_structures = false")
    with monkeypatch.context() as earlier:
        earlier.setattr(Store, "without_private_ids", lambda _, result: result)
        bench("publish", "--push")
    assert "still holds the ids in tasks/toy" in bench("publish").out


def test_own_data_is_not_published_until_the_config_says(repository):
    for config in (TOY_TASK, ""):
        write("bench.toml", config)
        for option in ("--push", "--dry-run"):
            assert "under [tasks.toy], set publish_structures" in bench("publish", option, code=2).err
    write("bench.toml", TOY_TASK + "publish_structures = false")
    assert "toy, scores only: " in bench("publish", "--dry-run").out
    assert not git("branch", "--list", "gh-pages")
    bench("publish", "--push")
    assert "tasks/toy/index.html" in files_on("origin/gh-pages")
    assert not [name for name in files_on("origin/gh-pages") if re.search("/(sequences|truths|predicted)", name)]


def test_an_unpushed_site_cannot_carry_out_a_task_that_has_left(released_branch):
    shutil.rmtree("results")
    run_config("[tasks.starter]\ntest_size = 2\n[models.rnafold]")
    assert "would lose the task toy" in bench("publish", code=2).err
    assert "holds structures of 'toy'" in bench("publish", "--push", "--allow-removal", code=2).err


def test_an_unpushed_site_cannot_carry_out_config_values(repository, request):
    request.getfixturevalue("toy")
    shutil.rmtree("results")
    model = '[models.m]\nkind = "predictions"\npath = "toy.csv"\nselect = { clan = "stems" }\n'
    run_config(PUBLIC_TASK + "[models.rnafold]\n" + model + "publish_config = true")
    bench("publish")
    write("bench.toml", PUBLIC_TASK + model)
    assert "holds config values in models/m.html" in bench("publish", "--push", code=2).err
    bench("remove", "m")
    assert "holds config values in models/m.html" in bench("publish", "--push", "--allow-removal", code=2).err


def test_an_edited_or_copied_result_is_neither_built_nor_published(repository):
    original = Path("results/toy/rnafold-mea.json")
    text = original.read_text()
    for path, content in (
        (Path("results/toy/copy.json"), text),
        (original, text.replace('"bp_f1":{"value":0.', '"bp_f1":{"value":0.99')),
    ):
        write(path, content)
        for command in ("build-site", "publish"):
            assert str(path) in bench(command, code=2).err
        bench("remove", path.stem)
    assert not Path("site/index.html").exists() and not git("branch", "--list", "gh-pages")


def test_a_mistyped_results_folder_leaves_the_site(results):
    build_site()
    before = files_in("site")
    for mistake in ("reslts", "results/toy"):
        for options in ([], ["--with-reference"]):
            assert f"{mistake}: no results there" in bench("build-site", "--results", mistake, *options, code=2).err
        with pytest.raises(UserError, match="no results there"):
            build_site(mistake)
    assert files_in("site") == before


def test_a_site_without_results_can_be_built_again():
    for _ in range(2):
        assert "from 0 results" in bench("build-site").out


def test_builds_at_once_all_succeed(results):
    builds = [start("build-site") for _ in range(2)]
    printed = [build.communicate()[0] for build in builds]
    assert [build.returncode for build in builds] == [0, 0], printed
    assert files_in("site") == files_in(build_site(out="alone").parent)


def test_removing_a_model_deletes_nothing_and_can_be_undone(results):
    def kept():
        return {name: data for name, data in files_in("results").items() if not name.startswith(".")}

    before = kept()
    assert "did you mean 'one-hot-3'" in bench("remove", "rnafold-mea", "one-hot3", code=2).err
    assert "unknown task" in bench("remove", "one-hot-3", "--task", "other", code=2).err
    assert "toy/one-hot-3.json" in bench("remove", "one-hot-3", "--dry-run").out
    assert kept() == before

    undo = bench("remove", "one-hot-3").out.partition("To undo it: ")[2].splitlines()[0]
    assert before.keys() - kept().keys() == {"toy/one-hot-3.json", "toy/structures/predicted/one-hot-3.json.gz"}
    assert "one-hot-3" not in text_of(build_site().parent / "tasks")
    subprocess.run(undo, shell=True, check=True)
    assert kept() == before

    bench("remove", "one-hot-3", "--task", "toy", "--jobs-too")
    assert kept() == {name: data for name, data in before.items() if "one-hot-3" not in name}
    assert files_in("results/.removed/2") == {name: data for name, data in before.items() if "one-hot-3" in name}


def test_results_from_before_a_task_was_made_private_do_not_show_it(toy):
    run_config(TOY_TASK + "[models.rnafold]\n")
    run_config(TOY_TASK + "test_size = 5\npublish_structures = false\n[models.rnafold-mea]\n")
    bench("remove", "rnafold-mea")
    Path("bench.toml").unlink()
    published = text_of(build_site().parent)
    assert not any(rna.sequence in published for rna in toy)


def test_the_only_result_that_says_that_its_task_is_private_is_not_removed(results):
    path = Path("results/toy/rnafold-mea.json")
    write(path, path.read_text().replace('"publish_structures":true', '"publish_structures":false', 1))
    assert "the site would show them" in bench("remove", "rnafold-mea", code=2).err


def test_the_reference_results_join_the_site_only_when_asked(repository, monkeypatch):
    monkeypatch.setattr(reference, "reference_store", lambda: Store(ROOT / "tests/fixtures/format-1"))
    bench("remove", "one-hot-3")
    bench("build-site")
    assert not Path("site/models/one-hot-3.html").exists()
    bench("build-site", "--with-reference")
    assert Path("site/models/one-hot-3.html").exists()
    bench("publish", "--with-reference")
    assert "models/one-hot-3.html" in files_on("gh-pages")
