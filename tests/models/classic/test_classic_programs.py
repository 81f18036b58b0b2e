"""EternaFold, CONTRAfold and LinearFold: replayed, and real where they are installed."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import TOY_TASK, result, run_config, write
from making import model
from replaying import CONTRAFOLD, LINEARFOLD, OTHER_RNA, RECORDED, RNA, TWO_HAIRPINS, install, only_on_path

from bench.errors import Unavailable, UserError
from bench.hashing import digest_path
from bench.models.base import Context
from bench.models.programs.classic import Eternafold
from bench.models.registry import make_models, model_departures
from bench.structure import to_brackets

NAMES = ["eternafold", "contrafold", "linearfold-c"]
PARAMETERS = "EternaFold/parameters/EternaFoldParams.v1"


@pytest.fixture
def installed(monkeypatch):
    """As its makers' repository is laid out."""
    only_on_path(monkeypatch, "EternaFold/src")
    install("EternaFold/src/contrafold", CONTRAFOLD)
    install("EternaFold/src/linearfold_c", LINEARFOLD)
    monkeypatch.setattr(Eternafold, "published_hash", digest_path(write(PARAMETERS, "the published ones")))


def key(name, **table):
    made = model(name, **table)
    return made.identity(), made.fingerprint()


def packages(name, **table):
    context = Context()
    model(name, **table).set_up(context)
    return context.packages


def answer(name, **table):
    made = model(name, **table)
    made.check_available()
    return next(made.predict([RNA], Context()))


@pytest.mark.parametrize("name, outermost", [("contrafold", 0.914937), ("eternafold", 0.956931)])
def test_one_call_gives_a_structure_and_probabilities(installed, name, outermost):
    found = answer(name)
    assert to_brackets(found.pairs, 44) == TWO_HAIRPINS and not found.decoded
    assert found.probabilities[0, 29] == pytest.approx(outermost)
    assert np.array_equal(found.probabilities, found.probabilities.T)
    assert np.count_nonzero(found.probabilities) == 2 * (RECORDED / f"{name}.posteriors").read_text().count(":")
    assert not found.probabilities[12:14].any()  # R and Y


def test_linearfold_answers_a_batch_in_order(installed):
    first, second = model("linearfold-c").predict([OTHER_RNA, RNA], Context())
    assert to_brackets(first.pairs, 25) == "((((....))))............." and first.probabilities is None
    assert to_brackets(second.pairs, 44) == TWO_HAIRPINS


@pytest.mark.parametrize(
    "name, program, script",
    [
        ("contrafold", "contrafold", 'cp "$R/contrafold.parens" "$4"'),
        ("contrafold", "contrafold", CONTRAFOLD + 'head -n 40 "$R/$name.posteriors" > "$7"'),
        ("contrafold", "contrafold", CONTRAFOLD + 'printf ">structure\\n(...)" > "$4"'),
        ("linearfold-c", "linearfold_c", 'tail -n 2 "$R/linearfold.out"'),
        ("linearfold-c", "linearfold_c", 'cat; echo "(...) (1.0)"'),
    ],
)
def test_missing_short_or_foreign_output_is_no_prediction(installed, name, program, script):
    install(f"EternaFold/src/{program}", script)
    assert answer(name).reason == "its output could not be read"


def test_no_output_is_no_prediction(installed):
    install("EternaFold/src/contrafold", "true")
    assert answer("contrafold").reason == "the program wrote nothing"


def test_the_version_and_the_parameter_file_are_recorded(installed):
    assert "based on CONTRAfold version 2.02; contrafold, sha256 " in packages("eternafold")["program"]
    assert packages("eternafold")["parameters"] == f"EternaFoldParams.v1, sha256 {Eternafold.published_hash}"
    assert packages("contrafold")["parameters"] == packages("linearfold-c")["parameters"] == "built in"


def test_the_committed_jobs_keys_need_no_program(monkeypatch):
    only_on_path(monkeypatch, "nowhere")
    assert [key(name) for name in NAMES] == [
        ({"kind": "eternafold"}, "parameters 1421e89cc8df24b5"),
        ({"kind": "contrafold"}, "parameters built in"),
        ({"kind": "linearfold"}, ""),
    ]


def test_installing_changes_no_key(installed):
    before = list(map(key, NAMES))
    shutil.rmtree("EternaFold")
    assert list(map(key, NAMES)) == before


@pytest.mark.parametrize("name", NAMES)
def test_a_program_that_the_config_names_is_in_the_key(installed, name):
    program = str(install("other/program", CONTRAFOLD))
    first = key(name, program=program)
    install(program, CONTRAFOLD + "# rebuilt")
    assert key(name) != first != key(name, program=program)
    Path(program).unlink()
    assert key(name, program=program) != key(name)
    with pytest.raises(Unavailable, match="no such executable file"):
        answer(name, program=program)


def test_a_program_is_found_from_the_configs_folder(installed):
    (made,) = make_models("contrafold", {"program": "src/contrafold"}, Path("EternaFold")).values()
    assert made.executable() == Path("EternaFold/src/contrafold").absolute()


def test_other_parameters_are_another_model(installed, monkeypatch):
    standard = key("eternafold")
    assert key("eternafold", parameters=shutil.copy(PARAMETERS, "moved")) == standard
    write("moved", "retrained")
    assert key("eternafold", parameters="moved") != standard
    assert model_departures(model("eternafold", parameters="moved")) == {"parameters": "moved"}
    assert key("eternafold", parameters="absent") != standard
    with pytest.raises(UserError, match="there is no such file"):
        answer("eternafold", parameters="absent")

    write(PARAMETERS, "edited where it lay")
    assert key("eternafold") != standard
    with pytest.raises(Unavailable, match="is not the published"):
        answer("eternafold")
    Path(PARAMETERS).unlink()
    with pytest.raises(Unavailable, match=r"EternaFoldParams\.v1 was not found"):
        answer("eternafold")


def test_other_layouts_are_found(installed, monkeypatch):
    only_on_path(monkeypatch, "env/bin")
    real = install("env/bin/eternafold-bin/contrafold", CONTRAFOLD)
    Path("env/bin/eternafold").symlink_to(real)
    in_conda = write("env/lib/eternafold-lib/parameters/EternaFoldParams.v1", Path(PARAMETERS).read_bytes())
    assert model("eternafold").parameter_file() == in_conda.resolve()
    monkeypatch.setenv("ETERNAFOLD_PARAMETERS", PARAMETERS)
    assert model("eternafold").parameter_file() == Path(PARAMETERS).absolute()

    install("LinearFold/bin/linearfold_c", LINEARFOLD)
    Path("env/bin/linearfold").symlink_to(install("LinearFold/linearfold", "exit 1"))
    assert len(answer("linearfold-c").pairs) == 16


def test_another_build_runs_again_and_finished_jobs_outlive_the_program(toy, installed):
    config = TOY_TASK + "[models.linearfold-c]\n"
    unpaired = 'while read -r rna; do echo $rna; echo "$(echo $rna | tr A-Z .) (0.00)"; done'
    program = install("EternaFold/src/linearfold_c", unpaired)
    run_config(config)
    first = result("linearfold-c")
    assert "0 of 1 jobs to run" in run_config(config, "--dry-run").out
    install(program, unpaired.replace("tr A-Z .", r"tr A-Z . | sed 's/^....../(....)/'"))
    assert "changed: the program on PATH" in run_config(config, "--dry-run").out
    run_config(config)
    assert result("linearfold-c")["rnas"] != first["rnas"]
    program.unlink()
    assert "0 of 1 jobs to run" in run_config(config).out
    skipped = run_config(config, "--results", "third").out
    assert "Skipped toy / linearfold-c: no 'linearfold_c' or 'linearfold' is on PATH" in skipped


@pytest.mark.parametrize("name", NAMES)
def test_the_real_program_still_answers_as_recorded(name, request):
    try:
        real = answer(name)
    except Unavailable as reason:
        pytest.skip(str(reason))
    request.getfixturevalue("installed")
    recorded = answer(name)
    assert real.pairs.tolist() == recorded.pairs.tolist()
    if recorded.probabilities is not None:
        np.testing.assert_allclose(real.probabilities, recorded.probabilities, atol=0.01)
