"""`bench fold` and `bench cost`: a predictor on RNAs that belong to no task."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import RNA
from Bio.Seq import Seq
from helpers import bench, write

import bench as api
from bench.results.store import Store
from bench.runner import costing

HAIRPIN, TRNA = "GGGGAAAACCCC", "GGGCGCAAGCCUAGCUCAGUUGGUAGAGCAACGGAUUCGAAUCCGUAGGUCGCGGGUUCGAUUCCCGCUGCGCCCA"


def own(script, **keys):
    lines = [f"{key} = {json.dumps(value)}" for key, value in (keys | {"command": ["sh", "-c", script]}).items()]
    write("bench.toml", "\n".join(["[models.own]", 'kind = "command"', *lines]))


ENDS = "sed '/>/!{p;s/././g;s/./(/;s/.$/)/}'"


def test_a_sequence_or_a_file_gives_dot_brackets_and_nothing_is_stored():
    assert bench("fold", TRNA.lower().replace("u", "t")).out == f">rna\n{TRNA}\n{RNA.fold(TRNA)[0]}\n"
    write("in.fa", f">a\n{HAIRPIN}\n>a\n{TRNA}\n")
    bench("fold", "in.fa", "--out", "out.ct")
    assert [one.pairs.tolist() for one in api.read("out.ct")] == [
        one.pairs["rnafold"].tolist() for one in api.fold([HAIRPIN, TRNA])
    ]
    assert not Path("results").exists()


def test_several_models_say_where_they_agree_in_words_and_in_arcs():
    own(ENDS)
    write("in.fa", f"><b>&\n{HAIRPIN}\n")
    out = bench("fold", "in.fa", "--model", "rnafold", "--model", "own", "--svg", "arcs.svg").out
    assert out.splitlines()[2:] == ["((((....)))) rnafold", "(..........) own", "(..........) agreed: 1 of 4 pairs"]
    drawing = ElementTree.parse("arcs.svg")
    colours = [path.get("stroke") for path in drawing.iterfind(".//{*}path")]
    assert sorted(map(colours.count, set(colours))) == [2, 3]
    assert drawing.find(".//{*}text").text == "<b>&, 12 nt"


def test_what_is_given_chooses_the_model():
    write("any name.shape", "".join(f"{at} {9 + at % 2}\n" for at in range(1, 13)))
    assert api.fold(HAIRPIN, reactivity="any name.shape")[0].brackets == {"rnafold-shape": "." * 12}
    write("msa.fa", f">mine\n{HAIRPIN}\n>b\nGGCGAAAACGCC\n")
    assert api.fold(HAIRPIN, alignment="msa.fa")[0].brackets == {"rnaalifold": "((((....))))"}
    write("known.dbn", f">relative\n{HAIRPIN}\n.((......)).\n")
    done = bench("fold", HAIRPIN, "--known", "known.dbn")
    assert done.out.endswith("\n.((......)).\n") and "copied from relative" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ACGU" * 100 + "1"], "is no file, and no RNA"),
        ([HAIRPIN, "--model", "by-task"], "made elsewhere"),
        (["hello"], "'hello' is no file, and no RNA"),
        ([HAIRPIN, "--model", "one-hot-3"], "has to be trained"),
        ([HAIRPIN, "--model", "published-ufold"], "made elsewhere"),
        ([HAIRPIN, "--model", "copy-or-fold"], "needs --known"),
        ([HAIRPIN, "--model", "rnafold", "--reactivity", "x.shape"], "add --model rnafold-shape"),
        ([HAIRPIN, "--out", "x.txt"], ".ct, .bpseq or .dbn"),
        ([HAIRPIN, "--out", "mine.dbn"], "would overwrite"),
    ],
)
def test_what_cannot_be_done_is_said(arguments, message):
    write("mine.dbn", "my own")
    write("bench.toml", '[models.by-task]\nkind = "predictions"\npath = { starter = "mine.dbn" }\n')
    assert message in bench("fold", *arguments, code=2).err and Path("mine.dbn").read_text() == "my own"


@pytest.mark.parametrize(
    "text",
    [
        ">a\n        1 ggggaa aac\n       10 ccc\n",
        ">a\nGGGGAA AAC 9\nCCC 12\n",
        f"@a first\n{HAIRPIN}\n+\nCCCCCCGGGGGG\n",
        f">a\n{HAIRPIN}\nprimer: {TRNA}\n",
        f">a\n; from GAAAGAAAGAAA\n{HAIRPIN}\n((((....)))) ( -5.40)\n",
    ],
)
def test_a_file_gives_just_its_bases(text):
    assert [(one.id, one.sequence) for one in api.fold(write("in.txt", text))] == [("a", HAIRPIN)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("GGGG1AAAACCCC", "'1' at position 5"),
        (f"{HAIRPIN}*", "'*' at position 13"),
        (f"{HAIRPIN} ?? {HAIRPIN}", "'?' at position 13"),
        (f"{HAIRPIN}\n?? {HAIRPIN}", "'?' at position 13"),
        ("GGGGAA&AACCCC", "'&' parts several strands"),
        ("", "it has no bases"),
    ],
)
def test_a_faulty_sequence_in_a_file_is_never_folded_as_another(lines, message):
    write("in.fa", f">a\n{HAIRPIN}\n>b\n{lines}\n>c\n{HAIRPIN}\n")
    assert f"in.fa: id 'b': {message}" in bench("fold", "in.fa", code=2).err


@pytest.mark.parametrize(
    ("line", "bases"), [("GCGC", "GCGC"), ("NNNNNNNNGGAC", "NNNNNNNNGGAC"), (f"{TRNA} from yeast", TRNA)]
)
def test_a_list_without_titles_loses_no_line(line, bases):
    write("in.txt", f"my RNAs\n{HAIRPIN}\n{line}\n")
    assert [one.sequence for one in api.fold("in.txt")] == [HAIRPIN, bases]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("GGGG1AAAACCCC", "id 'in_2': '1' at position 5"),
        (f"5'-{HAIRPIN}-3'", "id 'in_2': '5' at position 1"),
        (f"{HAIRPIN} ?? {HAIRPIN}", "id 'in_2': '?' at position 13"),
        (f"b {HAIRPIN}", "line 2: 'b GGGGAAAACCCC' holds more than a sequence"),
        (f"a {HAIRPIN}", "line 2: 'a GGGGAAAACCCC' holds more than a sequence"),
        (f"2. {HAIRPIN}", "line 2: '2. GGGGAAAACCCC' holds more than a sequence"),
    ],
)
@pytest.mark.parametrize("below", ["", HAIRPIN])
def test_a_faulty_line_of_a_list_is_never_passed_over(line, message, below):
    write("in.txt", f"{HAIRPIN}\n{line}\n{below}")
    assert message in bench("fold", "in.txt", code=2).err


def test_sequences_in_memory_keep_their_ids_and_nothing_else_passes_for_one():
    assert [one.sequence for given in (Seq(HAIRPIN), [Seq(HAIRPIN)]) for one in api.fold(given)] == [HAIRPIN] * 2
    assert [one.id for one in api.fold(pd.Series({"a": HAIRPIN, "b": TRNA}))] == ["a", "b"]
    for given in (pd.DataFrame({"rna": [HAIRPIN]}), [HAIRPIN, np.nan], [("a", HAIRPIN)]):
        with pytest.raises(api.UserError, match="expected an RNA's bases as text"):
            api.fold(given)


def test_a_list_in_a_folder_loses_no_line_and_a_log_there_is_passed_over():
    write("in/list.txt", f"{HAIRPIN}\n")
    write("in/run.txt", f"Started.\nRead 1 RNA from the list, and now\nfolding {TRNA}\nDone.\n")
    assert [one.sequence for one in api.fold("in")] == [HAIRPIN]
    write("in/list.txt", f"{HAIRPIN}\n2. {HAIRPIN}\n")
    assert "list.txt, line 2" in bench("fold", "in", code=2).err


def test_a_dash_is_standard_input():
    command = [sys.executable, "-m", "bench", "fold", "-"]
    done = subprocess.run(command, input=f">a\n{HAIRPIN}\n", capture_output=True, text=True, check=True)
    assert done.stdout == f">a\n{HAIRPIN}\n((((....))))\n"


def test_one_checkpoint_is_chosen_by_the_name_that_the_site_gives():
    write("step-1", "(..........)")
    write("step-2", ".(........).")
    own("cat {checkpoint}", checkpoints="step-*")
    assert api.fold(HAIRPIN, "own-step2")[0].brackets == {"own-step2": ".(........)."}
    assert list(api.fold(HAIRPIN, ["own-step2", "own"])[0].brackets) == ["own-step1", "own-step2"]
    assert "unknown model 'own-step3'" in bench("fold", HAIRPIN, "--model", "own-step3", code=2).err


def test_an_rna_that_a_model_cannot_take_costs_no_other():
    own(ENDS, max_length=20)
    write("in.fa", f">long\n{TRNA}\n>short\n{HAIRPIN}\n")
    done = bench("fold", "in.fa", "--model", "own", code=1)
    assert done.out.endswith("(..........)\n") and "long, own: not predicted: longer than 20 nt" in done.err


def test_a_cost_is_stored_as_far_as_the_model_gets(monkeypatch):
    monkeypatch.setattr(costing, "RNAS_BY_LENGTH", {100: 1, 300: 1})
    own(ENDS, max_length=200)
    ballast = np.ones(2**26)  # half a gigabyte that this process holds, and no model does
    assert "it takes no RNA longer than 200 nt" in bench("cost", "own").out
    costs = Store(Path("results")).costs()
    assert (costs["rnafold"].lengths, costs["rnafold"].times_rnafold) == ([100, 300], [1, 1])
    assert (
        costs["own"].lengths == [100]
        and costs["own"].processor
        and 1 < costs["own"].peak_megabytes[0] < ballast.nbytes / 2**20
    )
    assert costs["own"].times_rnafold == pytest.approx(
        [costs["own"].seconds[0] / costs["rnafold"].seconds[0]], rel=0.02
    )


@pytest.mark.parametrize("for_ever", ["while :; do :; done", "sleep 600"])
def test_a_model_that_never_ends_is_stopped_at_the_time_limit(monkeypatch, for_ever):
    monkeypatch.setattr(costing, "RNAS_BY_LENGTH", {100: 1})
    own(f"tee given | {ENDS}; while test $(wc -c < given) -gt 50; do {for_ever}; done")
    bench("cost", "own", "--time-limit", 0.1)
    assert Store(Path("results")).costs()["own"].stopped == "over 0.1 s at 100 nt"
