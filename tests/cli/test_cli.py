import subprocess
import urllib.request
from pathlib import Path

import pytest
from helpers import TOY_TASK, bench, files_in, result, run_config, start, write


def imported_by(code):
    done = subprocess.run(
        ["python", "-c", f"import sys; {code}; print(*sys.modules)"], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_the_command_line_imports_nothing_heavy_until_it_runs():
    assert not imported_by("import bench.cli; bench.cli.application()") & {"numpy", "torch", "pandas", "scipy"}


def test_building_the_site_never_imports_torch(toy):
    run_config(TOY_TASK + "[models.rnafold]\n")
    assert "torch" not in imported_by("import bench; bench.build_site()")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[tasks.atlsa]\n[models.rnafold]", "unknown task 'atlsa'; did you mean 'atlas'?"),
        (TOY_TASK + "[models.rnafodl]", "did you mean 'rnafold'?"),
        (TOY_TASK + "[model.rnafold]", "unknown key 'model'; did you mean 'models'?"),
        (TOY_TASK + 'splt = "family"\n[models.rnafold]', "[tasks.toy]: unknown key 'splt'; did you mean 'split'?"),
        (TOY_TASK + 'split = "famly"\n[models.rnafold]', "split = 'famly': input should be 'given'"),
        (TOY_TASK + '[models.a]\nkind = "hugingface"', "did you mean 'huggingface'?"),
        (TOY_TASK + '[models.a]\nkind = "predictions"', "[models.a]: the key 'path' is required"),
        (TOY_TASK + '[models.a]\nkind = "python"\nobject = "nowhere:x"', "cannot load nowhere:x"),
        (TOY_TASK + '[models."../a"]\nkind = "rnafold"', "becomes a file name"),
        (TOY_TASK + "[models.rnafold]\n[probe]\nmax_epochs = 0", "[probe]: max_epochs = 0: input should be greater"),
        ('[tasks.atlas]\ndata = "toy.csv"\n[models.rnafold]', "is a built-in task"),
        ('[tasks.starter]\nselect = { family = "tRNA" }\n[models.rnafold]', "select says how to read your own data"),
        (TOY_TASK, "no model is listed"),
        ("[tasks.toy", "not valid TOML"),
    ],
)
def test_a_bad_config_gets_one_message(config, message):
    (line,) = run_config(config, code=2).err.splitlines()
    assert line.startswith("Error: bench.toml: ") and message in line


def test_mistakes_lose_no_earlier_result(toy):
    run_config(TOY_TASK + "[models.rnafold]\n")
    before = files_in("results")
    for arguments, message in [
        (["--suite", "atlass"], "did you mean 'atlas'?"),
        (["--model", "one-hot3"], "did you mean 'one-hot-3'?"),
        (["--fold", "tets"], "did you mean 'test'?"),
        (["-c", "absent.toml"], "absent.toml: cannot read the config"),
    ]:
        assert message in bench("run-all", *arguments, code=2).err
    Path("toy.csv").unlink()
    assert "toy.csv: no such file" in bench("run-all", "--force", code=2).err
    assert files_in("results") == before


def test_paths_are_relative_to_the_config_even_as_notepad_saves_it(toy):
    write("configs/a.toml", '[tasks.toy]\r\ndata = "../toy.csv"\r\n[models.rnafold]\r\n'.encode("utf-16"))
    bench("run-all", "-c", "configs/a.toml")
    assert result("rnafold")["coverage"]["total"] == 12


def test_init_writes_a_config_that_runs_and_never_overwrites():
    bench("init")
    assert "3 of 3 jobs" in bench("run-all", "--dry-run").out
    bench("run-all", "--model", "rnafold")
    assert result("rnafold", "starter")["task"]["demonstration"]
    write("bench.toml", "mine")
    bench("init", code=2)
    bench("init", "--pages", "--install-from", "git+https://example.org/bench")
    assert Path("bench.toml").read_text() == "mine"
    assert 'BENCH_SOURCE: "git+https://example.org/bench"' in Path(".github/workflows/pages.yml").read_text()


def test_list_names_the_built_ins():
    assert {"language-models", "archiveii-family", "published-ufold", "rinalmo-giga"} <= set(bench("list").out.split())


def test_export(toy):
    write("bench.toml", TOY_TASK)
    assert [bench("export", "toy", "--part", part).out.count(">") for part in ("all", "test", "train")] == [48, 12, 36]
    assert f">{toy[0].id}\n{toy[0].sequence}\n" in bench("export", "toy").out


def test_serve():
    assert "no site there" in bench("serve", code=2).err
    bench("build-site")
    process = start("serve", "--port", "0")
    try:
        url = process.stdout.readline().split()[3]
        assert url.startswith("http://127.0.0.1:") and b"no results yet" in urllib.request.urlopen(url).read()
    finally:
        process.kill()
        process.wait()


def test_a_piped_table_has_no_padding_at_the_ends_of_its_lines():
    assert " \n" not in bench("list").out
