"""Which of an RNA's structures counts, and that no stray line can change it unnoticed."""

import json
import random
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

import numpy as np
import pytest
from helpers import write
from test_format_tools import EXPECTED, PRINTED, QUERIES, TOYS, predicted

from bench.errors import UserError
from bench.models.gate.files import read_answers
from bench.reading.file import File
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reader import read, read_files
from bench.reading.walking import walk
from bench.structure import Query, from_brackets

# Each form, and the values of `structure` that settle it.
AMBIGUOUS = {
    "the truth above": (lambda t: f">{t.id}\n{t.seq}\n{t.other}\n{t.right}\n", ["last", 2, "2"]),
    "without sequences": (lambda t: f">{t.id}\n{t.other}\n{t.right}\n", ["last"]),
    "labels": (lambda t: f"{t.seq}\nExperimental: {t.other}\nPredicted: {t.right}\n", ["predicted", "Predicted"]),
    "labels above": (lambda t: f">{t.id}\n{t.seq}\nTruth\n{t.other}\nMy model:\n{t.right}\n", ["my model"]),
    "odd labels": (lambda t: f">{t.id}\n{t.seq}\n{t.other}\nmodel #2 (v1.1) -> {t.right}\n", ["model", "last"]),
    "inner titles": (lambda t: f">{t.id}\n{t.seq}\n>true\n{t.other}\n>mine\n{t.right}\n", ["mine"]),
    "a second record": (lambda t: f">{t.id}\n{t.seq}\n{t.other}\n>{t.id}_pred\n{t.seq}\n{t.right}\n", ["pred", 2]),
    "the sequence again": (lambda t: f"{t.seq}\n{t.other}\n{t.seq}\n{t.right}\n", ["last"]),
    "a constraint of brackets": (lambda t: f">{t.id}\n{t.seq}\n{t.other}\n{t.right} ( -6.10)\n", ["last"]),
    "a list and brackets": (lambda t: f">{t.id}\n{t.seq}\n{t.other}\nPredicted: {t.pairs}\n", ["predicted"]),
    "the truth's energy": (lambda t: f"{t.seq}\ntrue: {t.other} (-7.0)\nmine: {t.right} (-6.0)\n", ["mine"]),
    "a tie": (lambda t: f"{t.seq} -6.10 1.00\n{t.right} -6.10\n{t.other} -6.10\n", ["lowest", "first"]),
    "hardly stable": (lambda t: f"{t.seq} 0.00 1.00\n{t.other} 0.80\n{t.right} 0.00\n", ["lowest"]),
    "scores": (lambda t: f">{t.id}\n{t.seq}\n{t.right} (4.61)\n{t.other} (-1.18)\n", ["first"]),
    "CentroidFold's gammas": (lambda t: f"{t.seq}\n{t.right} (g=1,e=-6.1)\n{t.other} (g=2,e=-7)\n", ["g=1"]),
    "samples in CT": (
        lambda t: f"{len(t.seq)} {t.id} #1\n{t.rows('ct')}{len(t.seq)} {t.id} #2\n{t.rows('ct', t.other)}",
        ["first"],
    ),
    "two rows of one id": (
        lambda t: f"id,structure,dG\n{t.id},{t.other},-2\n{t.id},{t.right},-6\n",
        ["last", "lowest"],
    ),
    "one line": (lambda t: f">{t.id}\n{t.seq}\n{t.other} {t.right}\n", ["last"]),
    "one line with labels": (lambda t: f">{t.id}\n{t.seq}\ntrue {t.other} mine {t.right}\n", ["mine"]),
    "a target in the title": (lambda t: f">{t.id} {t.other}\n{t.seq}\n{t.right}\n", ["last"]),
    "two columns": (lambda t: f"id,true_structure,structure\n{t.id},{t.other},{t.right}\n", ["structure", 2]),
}


@pytest.mark.parametrize("form", AMBIGUOUS)
def test_a_refusal_lists_the_first_rnas_candidates_and_its_option_settles_it(form):
    text, settling = AMBIGUOUS[form]
    write("out.txt", "".join(map(text, TOYS)))
    with pytest.raises(UserError, match=r"(?s)^out\.txt, line \d.*--structure") as refusal:
        predicted("out.txt")
    assert TOYS[0].right in str(refusal.value)
    assert TOYS[0].other in str(refusal.value)
    for which in settling:
        assert predicted("out.txt", structure=which) == EXPECTED


@pytest.mark.parametrize(
    "mine",
    [{"result": {"structure": TOYS[0].right}}, {"samples": [TOYS[0].right] * 2}, {"result": {"pairs": TOYS[0].pairs}}],
)
def test_a_structure_deep_in_a_cell_is_still_a_rival(mine):
    write("out.json", json.dumps([{"id": "rna_1", "structure": TOYS[0].other, **mine}]))
    with pytest.raises(UserError, match="2 structures that differ"):
        predicted("out.json")


@pytest.mark.parametrize("mine", [TOYS[0].right, TOYS[0].pairs])
def test_structures_beside_a_wrapped_table_are_not_passed_over(mine):
    table = [{"id": "rna_1", "structure": TOYS[0].other}]
    with pytest.raises(UserError, match=r"^out\.json.*under both 'data' and 'predictions'"):
        predicted(write("out.json", json.dumps({"data": table, "predictions": {"rna_1": mine}})))


def test_a_stray_line_in_json_lines_is_reported_as_such():
    row = json.dumps({"id": "rna_1", "sequence": TOYS[0].seq, "structure": TOYS[0].right})
    with pytest.raises(UserError, match=r"^out\.jsonl, line 1: not valid JSON"):
        predicted(write("out.jsonl", f"// my model\n{row}\n"))


@pytest.mark.parametrize("which", ["predicted", 2])
def test_a_record_that_lacks_the_named_structure_is_refused(which):
    first, second = TOYS
    text = f">rna_1\n{first.seq}\nTrue: {first.other}\nPredicted: {first.right}\n"
    with pytest.raises(UserError, match=r"'rna_2': structure = .* does not pick out"):
        predicted(write("predicted.txt", f"{text}>rna_2\n{second.seq}\nTrue: {second.other}\n"), structure=which)


def test_all_that_a_program_prints_for_one_rna_competes():
    toy = TOYS[0]
    write("out", f">one\n{toy.seq}\n{toy.other}\n>two\n{toy.seq}\n{toy.right}\n")

    def answer(**settings):
        (one,) = read_answers(walk(Path("out")), QUERIES[1:], "out", PredictionOptions(**settings), alone=True)
        return one.pairs.tolist()

    with pytest.raises(UserError, match="2 structures that differ"):
        answer()
    assert answer(structure="two") == EXPECTED[1]


def test_energies_do_not_rank_across_files_and_a_folders_name_is_a_label():
    for toy in TOYS:
        write(f"out/true/{toy.id}.dbn", f"{toy.seq}\n{toy.other} (-7.0)\n")
        write(f"out/mine/{toy.id}.dbn", f"{toy.seq}\n{toy.right} (-6.0)\n")
    with pytest.raises(UserError, match="2 structures that differ"):
        predicted("out")
    assert predicted("out", structure="mine") == EXPECTED


def test_two_files_with_alternatives_for_one_rna_must_end_in_the_same_one():
    for toy in TOYS:
        write(f"out/a/{toy.id}.dbn", f"{toy.seq}\n{toy.other}\n{toy.right}\n")
        write(f"out/b/{toy.id}.dbn", f"{toy.seq}\n{'.' * len(toy.seq)}\n{toy.right}\n")
    assert predicted("out", structure="last") == EXPECTED
    with pytest.raises(UserError, match=r"^out/a/rna_1.* and out/b/rna_1.*keep only one"):
        predicted("out", structure="first")


def test_stockholm_takes_a_sequences_own_structure_unless_told():
    write("a.sto", "# STOCKHOLM 1.0\nx GAAAC\n#=GR x SS (...)\n#=GC SS_cons .....\n//\n")
    assert [len(read("a.sto", ReadOptions(structure=which))[0].pairs) for which in (None, "SS_cons")] == [1, 0]


def test_a_file_that_two_formats_claim_is_refused_until_one_is_named():
    toy = TOYS[0]
    write("out", f"{toy.seq}\n{toy.other}\n{toy.rows('bpseq')}")
    with pytest.raises(UserError, match=r"both as bpseq and as dbn.*--format"):
        predicted("out", QUERIES[1:])
    assert predicted("out", QUERIES[1:], format="bpseq") == EXPECTED[1:]


@pytest.mark.parametrize(
    ("name", "settings", "flag"),
    [
        ("a.dbn", {"columns": {"structure": "x"}}, "--column"),
        ("a.dbn", {"select": {"method": "x"}}, "--select"),
        ("a.dbn", {"index_base": 0}, "--index-base"),
        ("a.bpseq", {"index_base": 0}, "--index-base"),
        ("a.dbn", {"threshold": 0.3}, "--threshold"),
        ("a.csv", {"logits": True}, "--logits"),
        ("a.npy", {"structure": "first"}, "--structure"),
        ("a.npy", {"index_base": 0}, "--index-base"),
        ("a.npy", {"columns": {"structure": "x"}}, "--column"),
        ("a.txt", {"index_base": 0}, "--index-base"),
    ],
)
def test_an_option_that_the_format_cannot_use_is_an_error(name, settings, flag):
    toy = TOYS[0]
    write("a.dbn", f"{toy.seq}\n{toy.right}\n")
    write("a.bpseq", toy.rows("bpseq"))
    write("a.csv", f"id,structure\na,{toy.right}\n")
    np.save("a.npy", np.zeros((20, 20)))
    np.savetxt("a.txt", np.zeros((20, 20)))
    predicted(name, QUERIES[1:])
    with pytest.raises(UserError, match=rf"^{name}: .*cannot use .*{flag}"):
        predicted(name, QUERIES[1:], **settings)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("data_1ABC\n#\nloop_\n_atom_site.group_PDB\n_atom_site.id\nATOM 1 P . G A 1 1.0 2.0 3.0\n", "an mmCIF file"),
        ("HEADER    RNA\nATOM      1  P     G A   1       1.000   2.000   3.000\n", "a PDB file"),
        ("RDAT_VERSION 0.34\nNAME x\nSEQUENCE GAAAC\nSTRUCTURE (...)\nREACTIVITY:1 0 1 1 1 0\n", "an RDAT file"),
    ],
)
def test_a_refusal_says_what_a_file_is(text, what):
    for path in (write("file", text), write("folder/file", text).parent):
        with pytest.raises(UserError, match=what):
            read(path)


STRAY = ".(((.......)))......"
ENERGY = -0.05  # above that of every answer that has a negative one
BEFORE = [
    "Structure: ",
    "Predicted: ",
    "True structure: ",
    "Experimental: ",
    "reference = ",
    "constraint: ",
    "# ",
    "1 ",
]
AFTER = [
    *("reference", "restraints", "constraint", "predicted", "top-1_consensus", "#1 99.0", "MFE", "<ref 1>"),
    *(note.format(ENERGY) for note in ("({})", "( {})", "[{}]", "{{{} d=1.0}}", "{}", "dG = {}")),
    *("(4.50)", "0.99", "(-6.10)", "-6.10"),
]
RECORDS = {
    **PRINTED,
    "plain": lambda t: f">{t.id}\n{t.seq}\n{t.right}\n",
    "untitled": lambda t: f"{t.seq}\n{t.right}\n",
    "no sequence": lambda t: f">{t.id}\n{t.right}\n",
    "wrapped": lambda t: f">{t.id}\n{t.seq[:12]}\n{t.seq[12:]}\n{t.right[:12]}\n{t.right[12:]}\n",
    "MXfold2": lambda t: f">{t.id}\n{t.seq}\n{t.right} (6.1)\n",
    "CONTRAfold": lambda t: f">{t.id}\n{t.seq}\n>structure\n{t.right}\n",
    "ct2dot": lambda t: f">ENERGY = -6.1 {t.id}\n{t.seq}\n{t.right}\n>ENERGY = -2.0 {t.id}\n{t.other}\n",
    "RNAsubopt": lambda t: f">{t.id} [100]\n{t.seq} -6.10 5.00\n{t.other} -2.00\n{t.right} -6.10\n",
    "st": lambda t: f"#Name: {t.id}\n{t.seq}\n{t.right}\n{'E' * len(t.seq)}\n{'N' * len(t.seq)}\n",
}


@pytest.mark.parametrize("form", RECORDS)
def test_a_stray_structure_line_gives_the_same_answer_or_a_refusal(form):
    toy, generator = TOYS[0], random.Random(form)
    lines = RECORDS[form](toy).splitlines()
    right = from_brackets(toy.right).tolist()

    def answers(lines):
        file = File("out", PurePosixPath("out"), "\n".join(lines).encode(), False)
        yield next(read_answers([file], [Query(toy.id, toy.seq)], "out", PredictionOptions())).pairs.tolist()
        if form != "SQUARNA with a reference":
            yield from (one.pairs.tolist() for one in read_files([file], "out") if one.id == toy.id)

    assert all(pairs == right for pairs in answers(lines))
    strays = [STRAY, *(before + STRAY for before in BEFORE), *(f"{STRAY} {after}" for after in AFTER)]
    trials = [(at, stray) for at in range(len(lines) + 1) for stray in strays]
    for at, stray in generator.sample(trials, min(len(trials), 150)):
        if re.search(r"[(\[{ ]-?\d\.", stray[20:]) and form in ("MXfold2", "MaxExpect"):  # lower than theirs
            continue
        with suppress(UserError):
            assert all(pairs == right for pairs in answers([*lines[:at], stray, *lines[at:]])), (at, stray)


def test_a_stray_line_of_lower_energy_counts():
    toy = TOYS[0]
    (record,) = read(write("out", f"{toy.seq}\n{toy.right} ( -6.10)\n{STRAY} ( -7.00)\n"))
    assert record.pairs.tolist() == from_brackets(STRAY).tolist()
