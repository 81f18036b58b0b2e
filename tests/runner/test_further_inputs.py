"""A model that declares further inputs gets them, and nothing else of the task's files."""

import json
from pathlib import Path

import pytest
from helpers import TOY_TASK, bench, result, run_config, write

import bench as api
from bench.structure import to_brackets, writers

TASK = TOY_TASK + 'inputs = { reactivity = "shape", alignment = "msa" }\n'
SCRIPT = "cat $0 >> reactivities; cat $1 >> alignments; sed '/>/!{p;s/././g}'"
COMMAND = f"""[models.m]\nkind = "command"\nrevision = "1"\ninputs = ["reactivity", "alignment"]
command = {json.dumps(["sh", "-c", SCRIPT, "{reactivity}", "{alignment}"])}\n"""


def write_shape(rna, value):
    write(f"shape/{rna.id}.shape", "".join(f"{at + 1} {value + at % 3}\n" for at in range(len(rna.sequence))))


@pytest.fixture
def tested(toy):
    for rna in toy[::4]:
        write_shape(rna, 0.25)
        truth = f"#=GC SS_cons {to_brackets(rna.pairs, len(rna.sequence))}"
        write(f"msa/{rna.id}.sto", f"# STOCKHOLM 1.0\n{rna.id} {rna.sequence}\nb {rna.sequence[:-1]}-\n{truth}\n//\n")
    return toy[::4]


def test_a_command_gets_files_without_the_truth_and_runs_again_only_for_a_changed_input(tested):
    run_config(TASK + COMMAND, "--no-audit")
    assert result("m")["model"]["inputs"] == ["reactivity", "alignment"] and result("m")["coverage"]["predicted"] == 12
    given = Path("alignments").read_text()
    assert "(" not in given and all(f"{rna.sequence}\n>relative_1\n{rna.sequence[:-1]}-\n" in given for rna in tested)
    assert Path("reactivities").read_text().startswith("1 0.25\n2 1.25\n")
    Path("reactivities").unlink()
    write_shape(tested[0], 0.5)
    Path(f"shape/{tested[1].id}.shape").unlink()
    run_config(TASK + COMMAND, "--no-audit")
    assert len(Path("reactivities").read_text().splitlines()) == len(tested[0].sequence)
    assert result("m")["coverage"]["reasons"] == {"no reactivity is given": 1}


def test_a_task_without_its_input_skips_it(toy):
    out = run_config(TOY_TASK + "[models.rnafold-shape]\n").out
    assert "Skipped toy / rnafold-shape: it needs each RNA's reactivity" in out


def test_evaluate_ranks_predictions_among_those_with_the_inputs_that_they_declare(tested):
    write("mine.dbn", "".join(map(writers.dbn, tested)))
    write("bench.toml", TASK + '[models.tabled]\ninputs = ["alignment"]\n')

    def league(name, *options):
        printed = bench("evaluate", "mine.dbn", "--task", "toy", "--name", name, "--json", *options).out
        return next(row["league"] for row in json.loads(printed)["board"] if row["model"] == name)

    assert league("plain") == "predictor" and league("tabled") == "predictor+alignment"
    assert league("shape", "--inputs", "reactivity") == "predictor+reactivity"
    assert league("both", "--inputs", "reactivity,alignment") == "predictor+reactivity+alignment"
    assert (
        "'reactivity' or 'alignment'"
        in bench("evaluate", "mine.dbn", "--task", "toy", "--name", "m", "--inputs", "shape", code=2).err
    )


def test_a_live_function_gets_the_inputs_that_evaluate_declares(tested):
    write("bench.toml", TASK)
    given = []
    api.evaluate(lambda sequence, reactivity: given.append(reactivity[0]) or [], "toy", name="m", inputs=["reactivity"])
    assert given == [0.25] * 12 and result("m")["model"]["inputs"] == ["reactivity"]
