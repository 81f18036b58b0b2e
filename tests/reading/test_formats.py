"""Each format as people, programs, Windows and spreadsheets save it."""

import bz2
import gzip
import io
import tarfile
import zipfile
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from helpers import rna, write

from bench.errors import UserError
from bench.models.gate.files import matched_answers
from bench.reading import walking
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reader import read
from bench.structure import Prediction, Query, writers

SEQUENCE, STRUCTURE = "GGGAUCAACCCAGA", "(((.[[..))).]]"
PAIRS = [[0, 10], [1, 9], [2, 8], [4, 13], [5, 12]]
LISTED = "[[1, 11], [2, 10], [3, 9], [5, 14], [6, 13]]"
X = rna(STRUCTURE, SEQUENCE)

SAMPLES = {
    "a.dbn": f">x a description\n{SEQUENCE}\n{STRUCTURE}\n",
    "x.dbn": f"{SEQUENCE}\n{STRUCTURE}\n",
    "energy.fa": f">x\n{SEQUENCE}\n{STRUCTURE} ( -0.30)\n",
    "tight.fa": f">x\n{SEQUENCE}\n{STRUCTURE}(-11.20)\n",
    "letters.db": f">x\n{SEQUENCE}\n(((.AA..))).aa\n",
    "wrapped.dot": ">x\nGGGAUC\nAACCCA\nGA\n(((.AA\n..))).\naa\n",
    "interleaved.dot": ">x\nGGGAUCAA\n(((.[[..\nCCCAGA\n))).]]\n",
    "dna.txt": f">x\n{SEQUENCE.lower().replace('u', 't')}\n{STRUCTURE}\n",
    "bprna.dbn": f"#Name: x\n#Length: 14\n#PageNumber: 2\n{SEQUENCE}\n{STRUCTURE}\n",
    "ensemble.out": f">x\n{SEQUENCE}\n{STRUCTURE} ( -1.20)\n({{(.,,..)}})... [ -1.50]\n"
    "(((.....)))... { -1.20 d=1.10}\n"
    "(((.....)))... { -1.20 MEA=9.1}\n frequency of mfe structure in ensemble 0.6; ensemble diversity 1.7\n",
    "subopt.out": f">x [100]\n{SEQUENCE}  -1.20   1.00\n{STRUCTURE}  -1.20\n(((.....)))...  -0.90\n",
    "a.st": f"#Name: x\n#Length: 14\n#Warning: odd\n{SEQUENCE}\n{STRUCTURE}\n"
    'SSSHHHHHSSSEEE\nNNNNKKNNNNNNKK\nS1 1..3 "GGG"\n',
    "a.ct": writers.ct(X),
    "tabs.ct": writers.ct(X).replace("14 x", "14 dG = -1.2 [initially -1.3] x").replace(" ", "\t"),
    "subopt.ct": writers.ct(X).replace(" x", " ENERGY = -2 x") + writers.ct(rna("." * 14, SEQUENCE)),
    "x.bpseq": writers.bpseq(X),
    "header.bpseq": "Filename: x.bpseq\nOrganism: E. coli\nAccession Number: 1\n" + writers.bpseq(X),
    "a.sto": "# STOCKHOLM 1.0\nx GG-GAUCA\n#=GC SS_cons <<<<_AA_\n\nx AC-CCAGA\n#=GC SS_cons _>>>>,aa\n//\n",
    "own.sto": f"# STOCKHOLM 1.0\nx {SEQUENCE}\n#=GR x SS {STRUCTURE}\n#=GC SS_cons {'.' * 14}\n//\n",
    "a.csv": f"id,sequence,structure\nx,{SEQUENCE},{STRUCTURE}\n",
    "pairs.csv": f'Name,SEQ,base_pairs\nx,{SEQUENCE},"{LISTED}"\n',
    "tuples.csv": f'item_id,seq,pairs\nx,{SEQUENCE},"[(14, 5), (13, 6), (1, 11), (2, 10), (3, 9), (9, 3)]"\n',
    "numpy.csv": f'id,seq,pairs\nx,{SEQUENCE},"{LISTED.replace("11", "np.int64(11)")}"\n',
    "floats.jsonl": f'{{"id": "x", "seq": "{SEQUENCE}", "pairs": {LISTED.replace("11", "11.0")}}}\n',
    "sheet.csv": f"My RNAs;;\n;;\nID;Sequence;Secondary Structure\n;;\nx;{SEQUENCE};{STRUCTURE}\n;;\n",
    "both.tsv": f"id\tsequence\tdot-bracket\tbase_pairs\nx\t{SEQUENCE}\t{STRUCTURE}\t{LISTED}\n",
    "a.jsonl": f'{{"id": "x", "sequence": "{SEQUENCE}", "pairs": {LISTED}}}\n',
    "a.json": f'[\n {{"id": "x", "sequence": "{SEQUENCE}", "folding": "{STRUCTURE}"}}\n]\n',
}
SAVED_AS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "loose": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def contents(path, options=None):
    return [(record.id, record.sequence, record.pairs.tolist()) for record in read(path, options)]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_form_gives_the_same_record_however_it_is_saved_or_named(name):
    for how, save in SAVED_AS.items():
        for path in (name, Path(name).stem, Path(name).with_suffix(".txt")):
            assert contents(write(path, save(SAMPLES[name]))) == [("x", SEQUENCE, PAIRS)], (how, path)


def test_parquet():
    rows = {"ID": ["007"], "seq": [SEQUENCE], "pairs": [[[i + 1, j + 1] for i, j in PAIRS]]}
    pyarrow.parquet.write_table(pyarrow.table(rows), "table.bin")
    assert contents("table.bin") == [("007", SEQUENCE, PAIRS)]


def test_stockholm_drops_a_pair_with_a_gap_and_names_each_family():
    first = "# STOCKHOLM 1.0\n#=GF ID one\n#=GF AC RF1\na GGAAACC\nb -GAAACC\n#=GC SS_cons <<___>>\n//\n"
    records = read(write("a.stk", first + "# STOCKHOLM 1.0\n#=GF ID two\nc GAAAC\n#=GC SS_cons (...)\n//\n"))
    assert [(one.family, one.pairs.tolist()) for one in records] == [
        ("RF1", [[0, 6], [1, 5]]),
        ("RF1", [[0, 4]]),
        ("two", [[0, 4]]),
    ]


def test_ids_are_opaque_text():
    ids = ["007", "NA", "1.10", "a/b|c", "<b>", "../up", "#1", "é"]
    table = "id,sequence,structure\n" + "".join(f"{name},GAAAC,(...)\n" for name in ids)
    assert [one.id for one in read(write("a.csv", table))] == ids
    assert [one.id for one in read(write("b.csv", table.encode("cp1252")))] == ids
    assert [one.id for one in read(write("a.fa", "".join(f">{name}\nGAAAC\n(...)\n" for name in ids)))] == ids


def test_one_column_holds_brackets_and_lists_and_a_list_is_no_pseudoknot():
    write("a.csv", 'id,folding,method\na,[...],one\nb,[],one\nc,"[[1, 5]]",one\na,.....,two\n')
    assert contents("a.csv", ReadOptions(select={"method": "one"})) == [
        ("a", None, [[0, 4]]),
        ("b", None, []),
        ("c", None, [[0, 4]]),
    ]
    with pytest.raises(UserError, match=r"several methods \(one, two\)"):
        read("a.csv")


def test_named_columns_and_zero_based_lists():
    options = ReadOptions(columns={"id": "key", "structure": "guess"}, index_base=0)
    assert contents(write("a.csv", 'key,structure,guess\na,.....,"[[0, 4]]"\n'), options) == [("a", None, [[0, 4]])]


def test_folders_globs_and_archives_name_records_by_file_and_pass_over_strays():
    members = {
        "set/train/a.1.ct": writers.ct(X),
        "set/test/deep/b.dbn": writers.dbn(X),
        "set/README": "(((...)))",
        "set/notes.txt": "Folded on Monday.",
        "set/input.fa": f">x\n{SEQUENCE}\n",
        "set/.DS_Store": "\0\1",
        "set/__MACOSX/._a.ct": "\0\5",
    }
    with zipfile.ZipFile("set.zip", "w") as zipped, tarfile.open("set.tar.gz", "w:gz") as tarred:
        for name, text in members.items():
            zipped.write(write(name, text))
            tarred.add(name)
    for source in ("set", "set/**/*", "set.zip", "set.tar.gz"):
        assert [(one.id, one.split) for one in read(source)] == [("b", "test"), ("a.1", "train")], source


def test_an_archive_is_never_unpacked_to_disk(tmp_path):
    with zipfile.ZipFile(write("inner/a.zip", b""), "w") as archive:
        archive.writestr("../escape.dbn", writers.dbn(X))
    assert [one.id for one in read("inner/a.zip")] == ["escape"]
    assert [path.name for path in tmp_path.rglob("*.*")] == ["a.zip"]


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(walking, "MAX_UNPACKED", 10**6)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.dbn", "." * 2 * 10**6)
    for path in (write("a.zip", buffer.getvalue()), write("a.gz", gzip.compress(b"." * 2 * 10**6))):
        with pytest.raises(UserError, match=r"limit of 0\.001 GB"):
            read(path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dbn", ">x\nGAAAC\n((..)\n", "line 1, id 'x': unbalanced brackets: '\\(' at position 1"),
        ("a.dbn", ">x\nGAAAC\n(.)).\n", "unbalanced brackets: '\\)' at position 4"),
        ("a.dbn", ">x\nGAAAC\n(.?.)\n", "'\\?' at position 3 is no structure symbol"),
        ("a.dbn", ">x\nGAAAC\n(..)\n>y\nGAAAC\n(...)\n", "length is 4 but the sequence's is 5"),
        ("a.dbn", ">x\nGAAAC\n(...)\n..\n", "length is 2 but the sequence's is 5"),
        ("a.dbn", "GAAAC\n(...)\nGAZAC\n(...)\n", "line 3: 'Z' at position 3 of the sequence"),
        ("a.dbn", "GAAAC\n(...)\ngazac\n(...)\n", "line 3: 'z' at position 3 of the sequence"),
        ("a.dbn", ">x\nGAAAC\n(...)\n>x\nGAAAC\n.....\n", "line 1.*2 structures that differ.*line 4"),
        ("a.fa", ">x\nGAAAC\n", "id 'x': no structure follows"),
        ("a.dbn", f">x\n{'A' * 100_001}\n{'.' * 100_001}\n", "limit of 100,000 nt"),
        ("a.ct", "100001 x\n1 G 0 2 0 1\n", "limit of 100,000 nt"),
        ("a.ct", "3 x\n1 G 0 2 0 1\n", "says 3 bases but 1 follow"),
        ("a.ct", "1 x\n1 G 0 2 0 1\n2 G 1 0 0 2\n", "line 3: expected a CT title"),
        ("a.bpseq", "1 G 9\n2 A 0\n", "line 1: partner 9 is out of range"),
        ("a.bpseq", "1 G 0\n3 A 0\n", "line 2: expected base 2"),
        ("a.sto", "# STOCKHOLM 1.0\nx GAAAC\n//\n", "neither SS_cons nor"),
        ("a.csv", 'id,seq,pairs\nx,GAAAC,"[[0, 4]]"\n', "line 2, id 'x': a 1-based pair list holds a 0"),
        ("a.csv", 'id,seq,pairs\nx,GAAAC,"[[1, 6]]"\n', "partner 6 is out of range"),
        ("a.csv", 'id,seq,pairs\nx,GAAAC,"[[1, 4.05]]"\n', "neither brackets nor a list"),
        ("a.csv", "id,seq,pairs\nx,GAAAC,[[1, 5]]\n", "unquoted"),
        ("a.csv", "id,seq,pairs\nx,GAAAC,\n", "the structure is empty"),
        ("a.csv", 'id,structure,pairs\nx,(...),"[]"\n', "2 structures that differ"),
        ("a.csv", "id,seq,shape\nx,GAAAC,(...)\n", "no structure column"),
        ("a.jsonl", '{"id": "x", "pairs": []}\n{"id": \n', "not valid JSON"),
        ("a.zip", "PK\x03\x04 broken", "cannot read the archive"),
        ("a.dbn", "", "no structures found"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_input_names_the_file_and_the_cause(name, text, message):
    with pytest.raises(UserError, match=f"(?s)^{name}.*{message}"):
        read(write(name, text))


class TestMatching:
    QUERIES = (Query("a", "GAAAC"), Query("b b", "GAAAAC"), Query("c", "CAAAG"), Query("twin", "CAAAG"))

    def match(self, text, queries=QUERIES):
        answers = matched_answers(read(write("p.dbn", text)), queries, "p.dbn", PredictionOptions())
        return [answer.pairs.tolist() if isinstance(answer, Prediction) else None for answer in answers]

    def test_by_id_then_by_a_sequence_that_only_one_rna_has(self):
        assert self.match(">a\n(...)\n>other\nGAAAAC\n......\n>which\nCAAAG\n(...)\n") == [[[0, 4]], [], None, None]

    def test_an_exported_id(self):
        assert self.match(">b%20b\n(....)\n") == [None, [[0, 5]], None, None]

    def test_a_single_record_on_each_side(self):
        assert self.match("(...)\n", self.QUERIES[:1]) == [[[0, 4]]]

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            (">a\nGAUAC\n(...)\n", "sequence differs.*U against A at position 3"),
            (">a\n(....)\n", "length is 6 but the reference's is 5"),
            (">z\nUUUUU\n.....\n", "no id in common"),
        ],
    )
    def test_errors(self, text, message):
        with pytest.raises(UserError, match=f"p.dbn.*{message}"):
            self.match(text)


def test_a_folder_s_bzip2_files_are_read_at_every_level_of_compression():
    for level in range(1, 10):
        write(f"in/{level}.txt.bz2", bz2.compress(SAMPLES["x.dbn"].encode(), level))
    assert [one.pairs.tolist() for one in read("in")] == [PAIRS] * 9
