"""A task's further inputs: reactivities and alignments."""

from pathlib import Path

import numpy as np
import pytest
import RNA
from helpers import bench, files_in, write

from bench import load_task
from bench.data.inputs import read_input
from bench.errors import UserError
from bench.models.base import Context
from bench.models.registry import make_models
from bench.structure import Query, to_brackets

A, B = Query("a", "GGGAAACCC"), Query("b/1-7", "GCAAAGC")
ROWS = ("GGG-AAACCC", "GCGUAAACGC")
FORMATS = {
    "a.sto": "# STOCKHOLM 1.0\n#=GF ID x\n\nother gcguA\na GGG.A\n#=GR a SS (((..\n#=GC SS_cons (((..\n\n"
    "other AACGC\na AACCC\n#=GR a SS ..)))\n#=GC SS_cons ..)))\n//\n",
    "a.fa": ">first one\r\nGGG-AA\r\nACCC\r\n>other\r\nGCGTAAACGC\r\n>SS_cons\r\n(((....)))\r\n",
    "a.a3m": "#10\t1\n>a\nGGG-AAACCC\n>other\nGCGUaaAAACGCu\n",
    "a.aln": "CLUSTAL W (1.83)\n\n\na      GGG-AAACCC\nother  GCGUAAACGC\n       * * **** *\n",
}
CONFIG = '[tasks.toy]\ndata = "toy.dbn"\ninputs = { reactivity = "shape/", alignment = "msa/" }\n'


def alignments(*queries, **files):
    for name, text in files.items():
        write(f"msa/{name}", text)
    return read_input("alignment", Path("msa"), queries)


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_the_same_rows_and_nothing_else(name):
    assert alignments(A, **{name: FORMATS[name], "run.log": "Done.\n"}) == {"a": ROWS}


def test_an_rna_takes_its_own_alignment_before_one_that_only_holds_it():
    both = ">b/1-7\nG-CAAAG-C\n>a\nGGGAAACCC\n"
    assert alignments(A, B, **{"x.fa": both})["a"] == ("GGGAAACCC", "G-CAAAG-C")
    assert alignments(A, B, **{"a.fa": FORMATS["a.fa"]}) == {"a": ROWS, B.id: ("G-CAAAG-C", "GGGAAACCC")}


def test_a_lone_alignment_needs_only_the_sequence():
    assert alignments(Query("typed", A.sequence), **{"a.sto": FORMATS["a.sto"]}) == {"typed": ROWS}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.fa": ">a\nGGGAAACCG\n>x\nGGGAAACCC\n"}, "a.fa: the alignment does not fit 'a': its row there has another"),
        ({"a.fa": ">x\nGGGAAACCG\n"}, "no row there has its sequence"),
        ({"a.fa": ">a\nGGGAAACCC\n>x\nGGGaAAACCC\n"}, "a.fa: the rows differ in length"),
        ({"a.fa": ">a\nGGGAAACCC\n(((...)))\n"}, r"a.fa: .*no nucleotide code"),
        ({"a.sto": "# STOCKHOLM 1.0\na GGGAAACCC\nx GG\n//\n"}, "a.sto: cannot read the alignment"),
        ({"a.fa": FORMATS["a.fa"], "a.aln": FORMATS["a.aln"]}, "both hold an alignment of 'a'"),
        ({"x.fa": ">x\nGGG\n"}, "no alignment with the id or sequence of any RNA"),
        ({"a.txt": "GGGAAACCC\n"}, "found no alignment"),
    ],
)
def test_alignments_that_are_refused(files, message):
    with pytest.raises(UserError, match=message):
        alignments(A, **files)


@pytest.fixture
def toy_with_inputs():
    write("toy.dbn", ">a\nGGGAAACCC\n(((...)))\n>b/1-7\nGCAAAGC\n((...))\n")
    write("shape/a.shape", "".join(f"{at} {value}\n" for at, value in enumerate([0.1, -999, *[0.5] * 7], 1)))
    write("msa/a.sto", FORMATS["a.sto"])
    write("msa/second.fa", ">b/1-7\nGCAAAGC\n")
    write("bench.toml", CONFIG)


def test_a_task_gives_its_inputs_by_id_and_says_which_rnas_lack_one(toy_with_inputs, caplog):
    inputs = load_task("toy").inputs
    assert inputs["alignment"] == {"a": ROWS, B.id: (B.sequence,)} and list(inputs["reactivity"]) == ["a"]
    np.testing.assert_equal(inputs["reactivity"]["a"][:3], [0.1, np.nan, 0.5])
    assert "no reactivity for 1 of 2 RNAs, such as 'b/1-7'" in caplog.text


def test_exported_inputs_hold_no_truth_and_read_back_the_same(toy_with_inputs):
    write("shape/b_1-7.shape", "".join(f"{at} 0.{at}\n" for at in range(1, 8)))
    bench("export", "toy", "--inputs", "out")
    written = files_in("out")
    assert len(written) == 4 and written["alignment/a.fa"] == b">a\nGGG-AAACCC\n>relative_1\nGCGUAAACGC\n"
    given = load_task("toy").inputs
    write("bench.toml", CONFIG.replace("shape/", "out/reactivity").replace("msa/", "out/alignment"))
    np.testing.assert_equal(load_task("toy").inputs, given)


def test_reactivities_take_the_options_of_their_reader(toy_with_inputs):
    write("bench.toml", CONFIG.replace('"shape/"', '{ path = "shape/", reagent = "DMS" }'))
    assert np.isnan(load_task("toy").inputs["reactivity"]["a"]).tolist() == [True] * 3 + [False] * 6


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.shape", "".join(f"{at} 0.5\n" for at in range(1, 11)), "10 bases but the sequence has 9"),
        ("a.map", "".join(f"{at} 0.{at} 0 A\n" for at in range(1, 10)), "a.map.*sequence"),
        ("a.bpseq", "1 G 9\n2 G 8\n3 G 7\n4 A 0\n5 A 0\n6 A 0\n7 C 3\n8 C 2\n9 C 1\n", "number for each base"),
    ],
)
def test_reactivities_of_another_rna_and_structures_are_refused(name, text, message):
    write(f"shape/{name}", text)
    with pytest.raises(UserError, match=message):
        read_input("reactivity", Path("shape"), [A, B])


def test_a_task_that_is_scored_on_reactivities_cannot_offer_them():
    write("a.map", "1 0.1 0 G\n2 0.9 0 A\n3 0.2 0 C\n")
    write("bench.toml", '[tasks.toy]\ndata = "a.map"\ninputs = { reactivity = "a.map" }\n')
    with pytest.raises(UserError, match="scored on reactivities, so it cannot give them to a model"):
        load_task("toy")


def brackets(name, query, **settings):
    (answer,) = make_models(name, settings)[name].predict([query], Context())
    return to_brackets(answer.pairs, len(query.sequence))


@pytest.mark.parametrize("method", ["mfe", "mea"])
def test_for_rnafold_shape_a_negative_reactivity_is_0_and_a_missing_one_is_nothing(method):
    sequence = "AAUAUAAAAUAUAA"

    def folded(value):
        return brackets("rnafold-shape", Query("x", sequence, np.full(len(sequence), value)), method=method)

    alone = brackets("rnafold", Query("x", sequence), method=method)
    assert folded(np.nan) == alone != folded(0.0) == folded(-0.3)


def test_rnaalifold_gives_viennarnas_consensus_without_the_rnas_gaps():
    rows = ("GGGG-CAAAAGACCCC", "GCGGUCAAAAGACCGC", "GGCGUCAAAAGACGCC", "CGGGUCAAAAGACCCG")
    assert RNA.alifold(list(rows))[0] == "((((((....))))))"
    assert brackets("rnaalifold", Query("x", rows[0].replace("-", ""), alignment=rows)) == "(((((....).))))"


@pytest.mark.parametrize(("name", "settings"), [("rnaalifold", {"method": "mea"}), ("rnafold", {"slope": 2})])
def test_settings_that_the_inputs_cannot_use_are_refused(name, settings):
    with pytest.raises(UserError, match="input"):
        make_models(name, settings)
