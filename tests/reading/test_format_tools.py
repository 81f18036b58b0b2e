"""Two made-up RNAs in the forms that programs and data frames write, each of which must give the same pairs."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
import RNA
from helpers import rna, write

from bench import score
from bench.errors import UserError
from bench.models.gate.files import read_answers
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reader import read
from bench.reading.walking import walk
from bench.structure import Query, from_brackets, writers


class Toy(NamedTuple):
    id: str
    seq: str
    right: str  # the structure that counts
    other: str

    @property
    def pairs(self):
        return (from_brackets(self.right) + 1).tolist()

    def rows(self, format, structure=None):
        """The numbered rows of a CT or BPSEQ file."""
        text = writers.WRITERS[format](rna(structure or self.right, self.seq))
        return text.partition("\n")[2] if format == "ct" else text


TOYS = (
    Toy("rna_1", "AGCUAGCAAAAGCUAGCAAC", ".((((((....))))))...", "...((((....))))....."),
    Toy("rna_2", "AAGACUGCAUUUUGCAGUCAAC", "...((((((...))))))....", "....(((((...)))))....."),
)
QUERIES = [Query(toy.id, toy.seq) for toy in reversed(TOYS)]
EXPECTED = [from_brackets(toy.right).tolist() for toy in reversed(TOYS)]


def predicted(path, queries=QUERIES, **settings):
    answers = read_answers(walk(Path(path)), queries, str(path), PredictionOptions(**settings))
    return [answer.pairs.tolist() for answer in answers]


def blocks(text):
    return " ".join(text[start : start + 10] for start in range(0, len(text), 10))


PRINTED = {
    "RNAfold -p --MEA": lambda t: (
        f">{t.id}\n{t.seq}\n{t.right} ( -6.10)\n{t.other.replace('.', ',')} [ -6.50]\n{t.other} {{ -7.00 d=1.10}}\n"
        f"{t.other} {{ -7.00 MEA=9.10}}\n frequency of mfe structure in ensemble 0.6; ensemble diversity 1.70\n"
    ),
    "RNAfold at a prompt": lambda t: (
        "Input string (upper or lower case); @ to quit\n....,....1....,....2....,....3\n"
        f"{t.seq}\nlength = {len(t.seq)}\n{t.right}\n minimum free energy =  -6.10 kcal/mol\n"
    ),
    "RNAsubopt -z": lambda t: f">{t.id}\n{t.seq}\n{t.right} [ -6.10]\n{t.other} [ -2.00]\n",
    "RNAalifold": lambda t: f"3 sequences; length of alignment 9.\n__{t.seq}\n..{t.right} ( -6.10 =  -5.00 +  -1.10)\n",
    "RNAcofold -a": lambda t: (
        f">{t.id}\n{t.seq[:9]}&{t.seq[9:]}\n{t.right[:9]}&{t.right[9:]} ( -6.10)\n"
        "Free Energies:\nAB\t\tAA\t\tBB\t\tA\t\tB\n-6.1\t-2.0\t-1.0\t-0.1\t-0.2\n"
    ),
    "RNAshapes": lambda t: f">{t.id}\n        {t.seq}\n-6.10   {t.right}  []\n-2.00   {t.other}  []\n",
    "NUPACK's strand break": lambda t: f">{t.id}\n{t.seq[:9]}+{t.seq[9:]}\n{t.right[:9]}+{t.right[9:]}\n",
    "a break in the sequence alone": lambda t: f">{t.id}\n{t.seq[:9]}&{t.seq[9:]}\n{t.right}\n",
    "LinearFold --zuker": lambda t: (
        f">{t.id}\n{t.seq}\n{t.right} (-6.10)\nZuker suboptimal structures...\n{t.right} (-6.10)\n{t.other} (-7.20)\n"
    ),
    "LinearFold --verbose": lambda t: (
        f"{t.seq}\n>verbose\nHairpin loop ( 7, 12) CG : 4.10\nParse Time: 0.01 len: 20\n{t.right} (-6.10)\n"
    ),
    "LinearPartition -M": lambda t: f">{t.id}\nFree Energy of Ensemble: -6.50 kcal/mol\n{t.seq}\n{t.right}\nDone!\n",
    "ThreshKnot": lambda t: f"Free Energy of Ensemble: -6.50 kcal/mol\n{t.seq}\n{t.rows('bpseq')}\n",
    "IPknot": lambda t: f">{t.id} (e=-6.1)\n{t.seq}\n{t.right}\n",
    "CentroidFold": lambda t: f">{t.id}\n{t.seq}\n{t.right} (g=1,th=0.5,e=-6.1)\n",
    "RNAfold -p, with an ensemble that is no structure": lambda t: (
        f">{t.id}\n{t.seq}\n{t.right} ( -6.10)\n{t.right.replace('((', '{|', 1)} [ -6.50]\n"
    ),
    "RNAstructure with a tie, and the open chain": lambda t: "".join(
        f"{len(t.seq)} {energy} {t.id}\n{t.rows('ct', structure)}"
        for energy, structure in (("ENERGY = -6.1", t.right), ("ENERGY = -6.1", t.other), ("", "." * len(t.seq)))
    ),
    "SQUARNA with a reference": lambda t: (
        f">{t.id}\n{t.seq}\n{'_+' * (len(t.seq) // 2)}\treactivities\n{t.other}\treference\n{'_' * len(t.seq)}\n"
        f"{t.right}\ttop-1_consensus\tTP=4,FP=2\n{'=' * len(t.seq)}\n{t.other}\t#1\t90.1\t88.0\t1.0\tgreedy\n"
    ),
    "eFold -bp": lambda t: f"{t.seq}\n{[tuple(pair) for pair in t.pairs]}\n\n",
    "an echoed input": lambda t: f">{t.id}\n{t.seq.replace('U', 't')}\n>{t.id}\n{t.seq}\n{t.right} (-6.1)\n",
    "an echoed sequence": lambda t: f"{t.seq}\n{t.seq}\n{t.right}\n",
    "a constraint": lambda t: f">{t.id}\n{t.seq}\n{'x' + '.' * (len(t.seq) - 1)}\n{t.right} (-6.10)\n",
    "labels": lambda t: f"Sequence: {t.seq}\nPredicted structure: {t.right}\nF1: 0.8\n",
    "a log": lambda t: f"[INFO] Loading...\nRunning\n>{t.id}\n{t.seq}\nFolding...\n{t.right}\n(1) done\n",
    "bare names": lambda t: f"{t.id}\n{t.seq}\n{t.right}\n",
    "blocks of ten": lambda t: f">{t.id}\n{blocks(t.seq)}\n{blocks(t.right)}\n",
    "WUSS": lambda t: f">{t.id}\n{t.seq}\n{t.right.translate(str.maketrans('().', '<>:'))}\n",
    "dotted gaps": lambda t: f">{t.id}\n{t.seq[:9]}...{t.seq[9:]}\n{t.right[:9]}...{t.right[9:]}\n",
    "one line each": lambda t: f"{t.id} {t.seq} {t.right} -6.1\n",
    "an id and a structure": lambda t: f"{t.id}\t{t.right}\n",
    "mfold": lambda t: (
        f"{len(t.seq)}\tdG = -6.1\t{t.id}\n{t.rows('ct')}{len(t.seq)}\tdG = -2.0\t{t.id}\n{t.rows('ct', t.other)}"
    ),
    "unsorted CT": lambda t: (
        f"{len(t.seq)} ENERGY = -2.0 {t.id}\n{t.rows('ct', t.other)}{len(t.seq)} ENERGY = -6.1 {t.id}\n{t.rows('ct')}"
    ),
    "MaxExpect": lambda t: (
        f"{len(t.seq)} ENERGY = 18.5 {t.id}\n{t.rows('ct')}{len(t.seq)} ENERGY = 12 {t.id}\n{t.rows('ct', t.other)}"
    ),
    "SPOT-RNA's CT": lambda t: f"{len(t.seq)}\t\t{t.id}\t\tSPOT-RNA output\n\n{t.rows('ct')}",
    "CT without titles": lambda t: t.rows("ct"),
    "CT with remarks": lambda t: f"{len(t.seq)} {t.id}\n" + t.rows("ct").replace("\n", " 0.5 # name=A.G1\n"),
    "BPSEQ with probabilities": lambda t: f"#{t.id}\n" + t.rows("bpseq").replace("\n", " 0.93\n"),
}


@pytest.mark.parametrize("form", PRINTED)
def test_what_programs_print(form):
    assert predicted(write("out.txt", "".join(map(PRINTED[form], TOYS)))) == EXPECTED


FRAME = pd.DataFrame({"id": [t.id for t in TOYS], "sequence": [t.seq for t in TOYS], "pairs": [t.pairs for t in TOYS]})
BRACKETS = FRAME.drop(columns="pairs").assign(structure=[t.right for t in TOYS])
BY_ID = BRACKETS.set_index("id").rename_axis(None)
TABLES = {
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("columns", "index", "split", "table", "values")},
    **{
        f"by id, {orient}.json": BY_ID[["structure"]].to_json(orient=orient) for orient in ("columns", "index", "split")
    },
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "series.json": BY_ID["structure"].to_json(),
    "by sequence.json": json.dumps({t.seq: t.pairs for t in TOYS}, indent=4),
    "wrapped.json": json.dumps({"model": "mine", "name": "run 1", "results": FRAME.to_dict("records")}),
    "nested.json": json.dumps({"epoch": 3, "predictions": {t.id: t.right for t in TOYS}}),
    "keyed.json": json.dumps({t.id: {"prediction": t.right, "energy": -6.1} for t in TOYS}),
    "index.csv": BY_ID[["structure"]].to_csv(),
    "series.csv": BY_ID["structure"].rename(None).to_csv(),
    "no header.csv": FRAME.to_csv(header=False),
    "titled.csv": "My run,,,\n" + FRAME.to_csv(header=False),
    "numbered.csv": pd.DataFrame(FRAME.to_numpy()).to_csv(),
    "arrays.csv": FRAME.assign(pairs=[np.array(t.pairs) for t in TOYS]).to_csv(),
    "arrays in a list.csv": FRAME.assign(pairs=[list(np.array(t.pairs)) for t in TOYS]).to_csv(),
    "dashes.csv": FRAME.assign(pairs=[" ".join(f"{i}-{j}" for i, j in t.pairs) for t in TOYS]).to_csv(),
    "letters.csv": BRACKETS.assign(structure=[list(t.right) for t in TOYS]).to_csv(),
    "energies.csv": BRACKETS.assign(structure=[f"{t.right} ( -6.10)" for t in TOYS]).to_csv(),
    "own names.csv": BRACKETS.set_axis(["rna_id", "rna_seq", "pred_ss"], axis=1).to_csv(),
    "no sequence.csv": BRACKETS[["id", "structure"]].set_axis(["rna_id", "prediction"], axis=1).to_csv(),
    "partners.csv": FRAME.assign(pairs=[list(RNA.ptable(t.right))[1:] for t in TOYS]).to_csv(),
    "pair tables.json": FRAME.assign(pairs=[list(RNA.ptable(t.right)) for t in TOYS]).to_json(),
    "from zero.csv": FRAME.assign(pairs=[np.array(list(RNA.ptable(t.right))[1:]) - 1 for t in TOYS]).to_csv(),
    "fenced.csv": f"```csv\n{BRACKETS.to_csv(index=False)}```\n",
    "printed.txt": BRACKETS.to_string(),
    "markdown.txt": "| id | structure |\n|:---|:---|\n" + "".join(f"| {t.id} | {t.right} |\n" for t in TOYS),
}


@pytest.mark.parametrize("name", TABLES)
def test_what_data_frames_write(name):
    assert predicted(write(name, TABLES[name])) == EXPECTED


def test_a_parquet_index_holds_the_ids():
    BY_ID[["structure"]].to_parquet("table.parquet")
    assert predicted("table.parquet") == EXPECTED


def test_unsorted_suboptimals_from_viennarna_give_its_minimum():
    for toy in TOYS:
        found = RNA.fold_compound(toy.seq).subopt(600, sorted=0)
        structure, energy = RNA.fold(toy.seq)
        assert len(found) > 3
        for order in (found, found[::-1]):
            lines = "".join(f"{one.structure} {one.energy:6.2f}\n" for one in order)
            (record,) = read(write("out", f"{toy.seq} {energy:6.2f}   6.00\n{lines}"))
            assert record.pairs.tolist() == from_brackets(structure).tolist()


def test_a_folder_with_one_ct_file_for_each_rna_has_one_record_for_each():
    for toy in TOYS:
        first, second = f"{len(toy.seq)} best\n{toy.rows('ct')}", f"{len(toy.seq)} next\n{toy.rows('ct', toy.other)}"
        write(f"out/{toy.id}.ct", first + second)
    with pytest.raises(UserError, match=r"'best'.*\n.*'next'"):
        read("out")
    records = read("out", ReadOptions(structure="best"))
    assert [(one.id, one.pairs.tolist()) for one in records] == [("rna_1", EXPECTED[1]), ("rna_2", EXPECTED[0])]


def test_a_folder_may_hold_logs_and_tables_of_scores():
    for toy in TOYS:
        write(f"out/{toy.id}.fasta.dbn", toy.right)
    write("out/metrics.csv", "id,f1,precision,recall\nrna_1,0.5,0.5,0.5\n")
    write("out/losses.txt", "1 100 0.53\n2 200 0.41\n")
    write("out/steps.txt", "0 100\n1 200\n")
    write("out/vocabulary.json", '["A", "C", "G", "U", "(", ")"]')
    write("out/notes.txt", "Plan:\n(a) fold\n(b) score ...\n")
    assert predicted("out") == EXPECTED


class TestTheTruthIsNotScored:
    TABLE = BRACKETS.assign(structure=[t.other for t in TOYS])

    @pytest.mark.parametrize("column", ["pred_structure", "mxfold2", "output"])
    @pytest.mark.parametrize("cells", [[t.right for t in TOYS], [t.pairs for t in TOYS], [TOYS[0].other, None]])
    def test_a_second_column_of_structures_must_be_chosen(self, column, cells):
        self.TABLE.assign(**{column: cells}).to_csv("table.csv")
        with pytest.raises(UserError, match=f"(?s)'structure'.*'{column}'.*--column"):
            predicted("table.csv")
        references = read("table.csv", ReadOptions(structure="structure"))
        assert [one.pairs.tolist() for one in references] == [from_brackets(t.other).tolist() for t in TOYS]

    def test_the_truth_alone_is_no_prediction(self):
        BRACKETS.rename(columns={"structure": "true_structure"}).to_csv("table.csv")
        with pytest.raises(UserError, match="no structure column"):
            predicted("table.csv")

    def test_a_prediction_is_no_reference(self):
        BRACKETS.assign(target=[t.other for t in TOYS]).to_csv("table.csv")
        with pytest.raises(UserError, match=r"(?s)'structure'.*'target'.*--reference-column"):
            read("table.csv")

    def test_two_titles_for_one_rna(self):
        write("out", "".join(f">{t.id} true\n{t.seq}\n{t.other}\n>{t.id} mine\n{t.seq}\n{t.right}\n" for t in TOYS))
        with pytest.raises(UserError, match=r"'rna_1 true'.*\n.*'rna_1 mine'"):
            predicted("out")
        assert predicted("out", structure="mine") == EXPECTED


class TestTheIndexBase:
    FROM_ZERO = FRAME.assign(pairs=[from_brackets(t.right).tolist() for t in TOYS])

    def test_is_checked_against_the_references_sequences(self):
        self.FROM_ZERO[["id", "pairs"]].to_csv("table.csv")
        with pytest.raises(UserError, match=r"count from 0 \(\d of 12 pairs.* 12 once.*--index-base 0"):
            score(BRACKETS, "table.csv")
        assert predicted("table.csv", index_base=0) == EXPECTED

    def test_is_checked_in_a_reference_and_either_way(self):
        with pytest.raises(UserError, match="--reference-index-base 0"):
            read(write("a.csv", self.FROM_ZERO.to_csv()))
        with pytest.raises(UserError, match="count from 1"):
            read(write("b.csv", FRAME.to_csv()), ReadOptions(index_base=0))

    def test_can_be_insisted_on(self):
        assert score(BRACKETS, write("a.csv", self.FROM_ZERO.to_csv()), index_base=1).metrics["bp_f1"].value == 0


def test_a_stated_format_is_obeyed_and_chooses_among_a_folders_files():
    for toy in TOYS:
        write(f"out/{toy.id}.ct", f"{len(toy.seq)}\n{toy.rows('ct')}")
        write(f"out/{toy.id}.dbn", f"{toy.seq}\n{toy.other}\n")
    assert predicted("out", format="ct") == EXPECTED
    with pytest.raises(UserError, match="expected a position, a base and a partner"):
        predicted("out/rna_1.ct", format="bpseq")
    with pytest.raises(UserError, match="--format"):
        predicted(write("plain", "no structure here"))


def test_an_n_agrees_with_any_base():
    queries = [Query("a", "GRAAC"), Query("b", "GAAAC")]
    assert predicted(write("out", ">a\nGNAAC\n(...)\n>b\nGIAAC\n.....\n"), queries) == [[[0, 4]], []]


def test_unnamed_predictions_that_differ_for_one_sequence_go_by_order_or_not_at_all():
    twins = [Query("a", "GAAAC"), Query("b", "GAAAC")]
    write("out", "GAAAC\n(...)\nGAAAC\n.....\n")
    assert predicted("out", twins) == [[[0, 4]], []]
    with pytest.raises(UserError, match="give the predictions their ids"):
        predicted("out", [*twins, Query("c", "CAAAG")])


def test_gaps_and_modified_bases_mean_the_same_in_every_format():
    for name, text in {
        "a.dbn": ">a\nG-gPAC\n((..))\n",
        "a.bpseq": "1 G 6\n2 - 5\n3 g 0\n4 P 0\n5 A 2\n6 C 1\n",
        "a.sto": "# STOCKHOLM 1.0\na G.gPAC\n#=GC SS_cons <<__>>\n//\n",
        "a.csv": 'id,seq,pairs\na,G-gΨAC,"[[1, 6], [2, 5]]"\n',
    }.items():
        (record,) = read(write(name, text))
        assert (record.sequence, record.pairs.tolist()) == ("GGUAC", [[0, 4]]), name


def test_consensus_lines_that_contradict_each_other_are_refused():
    write("a.sto", "# STOCKHOLM 1.0\na GGAAACC\n#=GC SS_cons <.....>\n#=GC SS_cons_alt <....>.\n//\n")
    with pytest.raises(UserError, match="further SS_cons lines"):
        read("a.sto")


def test_our_own_table_reads_back():
    several = rna("." * 20, TOYS[0].seq)
    several = type(several)("a, b", several.sequence, np.array([[1, 16], [1, 19]]), "family", "clan")
    (record,) = read(write("a.csv", writers.table([several])))
    assert (record.id, record.pairs.tolist(), record.family, record.clan) == (
        "a, b",
        [[1, 16], [1, 19]],
        "family",
        "clan",
    )
