"""An external program: its placeholders, its output and its training."""

import json
from pathlib import Path

import pytest
from helpers import TOY_TASK, is_running, result, run_config, wait_for, write
from making import QUERIES, model

from bench.errors import UserError
from bench.models.base import Context
from bench.models.programs.placeholders import check_placeholders, fill
from bench.models.registry import is_built_in, model_departures
from bench.reading.reader import read
from bench.structure import Query

PROGRAM = """
import subprocess, sys
name, sequence = open(sys.argv[1]).read().split()
if sequence == "GAAAAC":
    open("child", "w").write(str(subprocess.Popen(["sleep", "600"]).pid))
    subprocess.run(["sleep", "600"])
if sequence == "AAAA":
    sys.exit("cannot fold this")
open("argument", "w").write(sys.argv[3])
print(sequence, "(((...)))", sep="\\n", file=open(sys.argv[2], "w"))
"""


def test_a_command_has_no_shell_a_time_limit_and_may_fail_on_one_rna():
    write("program.py", PROGRAM)
    arguments = ["python", "program.py", "{input}", "{output}", "$(touch x); {{y}}"]
    command = model(kind="command", command=arguments)
    good, failed = command.predict([QUERIES[0], Query("c", "AAAA")], Context())
    _, slow = model(kind="command", command=arguments, timeout=5).predict(QUERIES, Context())
    assert len(good.pairs) == 3 and Path("argument").read_text() == "$(touch x); {y}"
    assert (slow.reason, failed.reason) == ("over the time limit of 5 s", "the program failed")
    wait_for(lambda: not is_running(Path("child").read_text()))
    before = command.fingerprint()
    write("program.py", PROGRAM + "# edited")
    assert command.fingerprint() != before


def test_a_command_that_never_works_is_a_failure_and_not_a_score_of_zero(toy):
    done = run_config(
        TOY_TASK + '[models.m]\nkind = "command"\ncommand = ["sh", "-c", "echo no licence >&2; exit 3"]\n', code=1
    )
    assert "exited with status 3: no licence" in done.err and not Path("results/toy/m.json").exists()


def test_a_training_command_gets_its_own_folds_rnas_and_a_fresh_model_folder(toy, tmp_path):
    train = 'test -z "$(ls $2)" && touch $2/weights && mkdir -p seen && cp -r $0 $(mktemp -d seen/XXXX) && test -s $1'
    predict = 'test -e $0/weights && sed "/>/!{p;s/././g}"'
    table = f"""[models.m]\nkind = "command"\nbatch = true\nrevision = "v1"
        train = ["sh", "-c", {json.dumps(train)}, "{{train}}", "{{validation_list}}", "{{model}}", "{tmp_path}/x"]
        command = ["sh", "-c", {json.dumps(predict)}, "{{model}}"]\n"""
    run_config(TOY_TASK + 'split = "family"\n' + table)
    family = {rna.sequence: rna.family for rna in toy}
    absent = [
        set(family.values()) - {family[one.sequence] for one in read(folder)} for folder in Path("seen").iterdir()
    ]
    assert sorted(map(sorted, absent)) == [["bulged"], ["hairpin"], ["knotted"], ["twins"]]
    assert result("m")["coverage"]["predicted"] == 48 and tmp_path.name not in json.dumps(result("m"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"command": ["x", "{inptu}"]}, r"command: unknown placeholder '\{inptu\}'; did you mean '\{input\}'"),
        ({"command": ["sh", "-c", "fold {inptu} > x"]}, r"did you mean '\{input\}'"),
        ({"command": ["x", "--weights={weights}"]}, r"unknown placeholder '\{weights\}'"),
        ({"command": ["x", "{model}"]}, r"unknown placeholder '\{model\}'"),
        ({"command": ["x"], "train": ["x", "{input}"]}, r"train: unknown placeholder '\{input\}'"),
        ({"command": ["x"], "train": ["x", "{train_list}"], "train_format": "csv"}, r"'\{train_list\}'"),
        ({"command": ["x"], "setup": ["x", "{seed}"]}, r"setup: unknown placeholder '\{seed\}'"),
        ({"command": ["x", "{sequence}"], "batch": True}, "cannot go with batch = true"),
    ],
)
def test_a_placeholder_that_cannot_be_filled_is_a_config_error(table, message):
    with pytest.raises(UserError, match=message):
        model(kind="command", **table)


def shell(script, *arguments, **table):
    return model(kind="command", command=["sh", "-c", script, *arguments], **table)


def only_answer(command):
    (answer,) = command.predict(QUERIES[1:], Context())
    return answer


@pytest.mark.parametrize(
    ("script", "arguments", "table"),
    [
        ('test ${0} = GAAAAC && echo "$0\n(....)"', ["{sequence}"], {}),
        ('read id; read sequence; echo ${sequence}; echo "(....)"', [], {"batch": True}),
        ('case $0 in *.fasta) cat $0; echo "(....)";; esac', ["{input}"], {"input_extension": "fasta"}),
        ("sed '1s/$/,structure/; 2s/$/,(....)/' $0 > $1", ["{input}", "{output}.csv"], {"input_extension": "csv"}),
        ('(cat; echo "(....)") > $0/rna1.dbn; echo done > $0/run.log', ["{output_folder}"], {}),
    ],
)
def test_ways_in_and_out(script, arguments, table):
    assert only_answer(shell(script, *arguments, **table)).pairs.tolist() == [[0, 5]]


def test_output_that_cannot_be_read_is_shown():
    answer = only_answer(shell("echo Segmentation licence expired"))
    assert answer.reason == "its output could not be read"
    assert "Segmentation licence expired" in answer.detail


def test_a_program_may_write_probability_matrices():
    write(
        "matrices.py",
        "import sys, numpy\n"
        "words = sys.stdin.read().split()\n"
        "for header, sequence in zip(words[::2], words[1::2]):\n"
        "    matrix = numpy.zeros((len(sequence), len(sequence)))\n"
        "    matrix[0, -1] = len(sequence) / 10\n"
        "    numpy.save(f'{sys.argv[1]}/{header[1:]}.npy', matrix)\n",
    )
    command = model(kind="command", command=["python", "matrices.py", "{output_folder}"], batch=True, threshold=0.7)
    long, short = command.predict(QUERIES, Context())
    assert (long.pairs.tolist(), short.pairs.tolist()) == ([[0, 8]], [])
    assert (long.probabilities[8, 0], short.probabilities[0, 5]) == pytest.approx((0.9, 0.6))


def test_the_version_is_recorded_and_a_new_one_runs_again(toy):
    table = '[models.m]\nkind = "command"\ncommand = ["sed", "/>/!{p;s/././g}"]\nbatch = true\n'
    config = TOY_TASK + table + """version_command = ["sh", "-c", "cat version >&2"]\npublish_config = true\n"""
    write("version", "folder 1.0\n")
    run_config(config)
    assert result("m")["provenance"]["environments"][0]["packages"]["program"] == "folder 1.0"
    write("version", "folder 1.1\n")
    assert "changed: revision" in run_config(config, "--dry-run").out


def test_training_data_as_csv(toy):
    train = ["sh", "-c", "cp $0 train.csv", "{train}"]
    shell("true", train=train, train_format="csv").fit(toy[:30], toy[30:], Context())
    found = [(record.sequence, record.pairs.tolist()) for record in read("train.csv")]
    assert found == [(rna.sequence, rna.pairs.tolist()) for rna in toy[:30]]


def test_a_finished_training_outlives_a_failed_prediction(toy):
    config = (
        TOY_TASK
        + """[models.m]\nkind = "command"\nbatch = true
        train = ["sh", "-c", "echo trained >> trainings; touch $0/weights", "{model}"]
        command = ["sh", "-c", "test -e $0/weights && test -e licence && sed '/>/!{p;s/././g}'", "{model}"]\n"""
    )
    run_config(config, code=1)
    write("licence", "")
    run_config(config, "--resume")
    assert result("m")["coverage"]["predicted"] == 12
    assert Path("trainings").read_text() == "trained\n"
    run_config(config, "--force")
    assert Path("trainings").read_text() == "trained\n" * 2


def test_a_users_own_command_under_a_built_ins_name_owes_it_nothing():
    table = {"kind": "command", "command": ["cat", "{input}"]}
    own = model("mxfold2", **table)
    assert own.identity() == table
    assert not is_built_in(own)
    assert model_departures(own) == {}
    changed = model("mxfold2", timeout=5)
    assert is_built_in(changed)
    assert model_departures(changed) == {"timeout": 5}


@pytest.mark.parametrize("script", ["{print}", "NR > 1 {next}", "print(f'{y}')", "echo ${HOME}"])
def test_a_scripts_own_braces_reach_the_program(script):
    check_placeholders("command", [script, "{input}"], ["input"])
    assert fill([script, "{input}"], {"input": "x.fa"}) == [script, "x.fa"]
