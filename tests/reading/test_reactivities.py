"""One number for each base, as measured and as predicted, in each form that is read."""

import json
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from helpers import write

from bench import score
from bench.errors import UserError
from bench.models.gate.files import read_answers
from bench.models.gate.values import answer_from
from bench.reading.options import MatrixOptions, PredictionOptions, ReadOptions
from bench.reading.parsing import holds_reactivities
from bench.reading.reader import read, read_measured
from bench.reading.walking import walk
from bench.structure import Prediction, Query, Rna
from bench.structure.pairs import NO_PAIRS

NAN = np.nan
SEQUENCES = {"a": "GGACUAAC", "b": "CUAGGA"}
VALUES = {"a": [NAN, 0.1, 0.9, -0.05, 0.5, 1.25, 0.75, NAN], "b": [0.25, 0.5, NAN, 0.0, 0.125, 1.0]}
FRAME = pd.DataFrame({"id": list(SEQUENCES), "sequence": list(SEQUENCES.values()), "reactivity": list(VALUES.values())})
WIDE = pd.DataFrame(map(pd.Series, VALUES.values())).rename(columns=lambda at: f"reactivity_{at + 1:04}")
RIBONANZA = pd.concat(
    [FRAME[["id", "sequence"]], WIDE, WIDE.rename(columns=lambda n: n.replace("_", "_error_"))], axis=1
)
LONG = pd.DataFrame(
    [(name, at, *one) for name in VALUES for at, one in enumerate(zip(SEQUENCES[name], VALUES[name], strict=True), 1)],
    columns=["id", "position", "base", "reactivity"],
)
LISTS = {name: [str(value).replace("nan", "NULL") for value in values] for name, values in VALUES.items()}
FASTA = "".join(f">{name}\n{sequence}\n" for name, sequence in SEQUENCES.items())


def shape(name, row="{0}\t{1}\n", values=VALUES):
    cells = zip(np.nan_to_num(values[name], nan=-999), SEQUENCES[name], strict=True)
    return "".join(row.format(at, value, base) for at, (value, base) in enumerate(cells, 1))


def rdat(name, *more, offset=-2, modifier="1M7"):
    """Its positions run backwards, and leave out what is missing."""
    kept = [at for at, value in enumerate(VALUES[name]) if value == value][::-1]
    return (
        f"RDAT_VERSION\t0.34\nNAME\t{name}\nSEQUENCE\t{SEQUENCES[name]}\nOFFSET\t{offset}\n"
        f"SEQPOS\t{' '.join(f'{SEQUENCES[name][at]}{at - 1}' for at in kept)}\n"
        f"ANNOTATION temperature:24C modifier:{modifier}\n"
        + "".join(
            f"ANNOTATION_DATA:{number}\t{note}\nREACTIVITY:{number}\t{' '.join(str(VALUES[name][at]) for at in kept)}\n"
            for number, note in enumerate(more or ["chemical:MgCl2:10mM"], 1)
        )
    )


def measured(path, **settings):
    return {one.id: one.rna() for one in read_measured(Path(path), ReadOptions(**settings))}


FORMS = {
    "rdat": {f"{name}.rdat": rdat(name) for name in SEQUENCES},
    "shape and FASTA": {"all.fa": FASTA} | {f"{name}.shape": shape(name) for name in SEQUENCES},
    "shape and seq": {f"{name}.shape": shape(name).replace("1\t-999.0\n", "") for name in SEQUENCES}
    | {f"{name}.seq": f";\nmy title\n{sequence}1\n" for name, sequence in SEQUENCES.items()},
    "ShapeMapper": {f"{name}.map": shape(name, "{0}\t{1}\t0.01\t{2}\n") for name in SEQUENCES}
    | {f"{name}.shape": shape(name) for name in SEQUENCES},
    "lists": {"t.csv": FRAME.to_csv()},
    "arrays": {"t.tsv": FRAME.assign(reactivity=list(map(np.array, VALUES.values()))).to_csv(sep="\t")},
    "bare": {"t.csv": FRAME.assign(reactivity=[";".join(map(str, one)) for one in VALUES.values()]).to_csv()},
    "json": {"t.jsonl": FRAME.to_json(orient="records", lines=True)},
    "keyed json": {"t.json": FRAME.set_index("id").to_json(orient="index")},
    "parquet": {"t.parquet": FRAME.to_parquet()},
    "Ribonanza": {"t.csv": RIBONANZA.rename(columns={"id": "sequence_id"}).to_csv(index=False)},
    "German": {"t.csv": RIBONANZA.to_csv(sep=";", decimal=",")},
    "shape with decimal commas": {"all.fa": FASTA} | {f"{n}.shape": shape(n).replace(".", ",") for n in SEQUENCES},
    "ViennaRNA": {f"{name}.dat": shape(name, "{0} {2} {1}\n") for name in SEQUENCES},
    "values alone": {"all.fa": FASTA} | {f"{name}.txt": shape(name, "{1}\n") for name in SEQUENCES},
    "bedGraph": {"all.fa": FASTA}
    | {
        "t.bedgraph": "track name=x\n"
        + LONG.dropna()
        .assign(base=LONG.position, position=LONG.position - 1)
        .to_csv(sep="\t", header=False, index=False)
    },
    "rows of bases": {"t.csv": LONG.to_csv(), "log.csv": "epoch,loss\n1,0.5\n2,0.4\n"},
    "rows of bases in any order": {"t.tsv": LONG.sample(frac=1, random_state=0).assign(depth=7).to_csv(sep="\t")},
    "rows of some bases": {"all.fa": FASTA, "t.csv": LONG.dropna().rename(columns={"id": "transcript"}).to_csv()},
    "rows of bases from 0": {
        "all.fa": FASTA,
        "t.parquet": LONG.assign(position=LONG.position - 1).drop(columns="base").to_parquet(),
    },
    "rows of bases in JSON": {"t.jsonl": LONG.to_json(orient="records", lines=True)},
    "a table for each RNA": {
        f"{name}.csv": part.drop(columns="id").to_csv(index=False) for name, part in LONG.groupby("id")
    },
    "ShapeMapper's table": {
        f"{name}.txt": part.set_axis(["id", "Nucleotide", "Sequence", "Norm_profile"], axis=1)
        .assign(Reactivity_profile=0.5)
        .drop(columns="id")
        .to_csv(sep="\t", index=False)
        for name, part in LONG.groupby("id")
    },
    "icSHAPE": {
        "all.fa": FASTA,
        "t.shape": "".join(f"{n}\t{len(v)}\t12.5\t" + "\t".join(v) + "\n" for n, v in LISTS.items()),
    },
    "lists below their ids": {"all.fa": FASTA, "t.react": "".join(f"{n}\n{' '.join(v)}\n" for n, v in LISTS.items())},
    "lists as in FASTA": {"t.txt": "".join(f">{n} x\n{SEQUENCES[n]}\n{','.join(v)}\n" for n, v in LISTS.items())},
    "lists after their sequences": {
        "t.tsv": "".join(f"{n}\t{SEQUENCES[n]}\t{','.join(v)}\n" for n, v in LISTS.items())
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_reactivities(form):
    for name, text in FORMS[form].items():
        write(f"data/{name}", text)
    assert holds_reactivities(Path("data"), ReadOptions())
    rnas = measured("data")
    assert {name: rna.sequence for name, rna in rnas.items()} == SEQUENCES
    for name, rna in rnas.items():
        np.testing.assert_array_equal(rna.reactivity, VALUES[name])
        assert not len(rna.pairs)


def test_a_lone_shape_file_has_its_sequence_beside_it():
    write("b.shape", shape("b"))
    with pytest.raises(UserError, match=r"b\.shape, id 'b'.*need their sequence"):
        measured("b.shape")
    write("b.fa", ">other\nCUAGGA\n")
    assert measured("b.shape")["b"].sequence == "CUAGGA"


def scored_bases(rna):
    return "".join(base for base, value in zip(rna.sequence, rna.reactivity, strict=True) if value == value)


def test_dms_counts_at_a_and_c_alone_however_it_is_stated():
    for path, settings in [
        (write("a.rdat", rdat("a", modifier="DMS")), {}),
        (write("type.csv", FRAME.assign(experiment_type="DMS_MaP").to_csv()), {}),
        (write("name.csv", FRAME.rename(columns={"reactivity": "dms"}).to_csv()), {}),
        (write("key.csv", FRAME.to_csv()), {"reagent": "dms"}),
    ]:
        assert scored_bases(measured(path, **settings)["a"]) == "ACAA"
    with pytest.raises(UserError, match="its reagent is DMS, not 1M7"):
        measured("a.rdat", reagent="1M7")


def test_unstated_dms_is_noticed():
    write("t.csv", f"id,sequence,reactivity\na,{'ACGU' * 10},{'0.5 0.4 0.02 0.03 ' * 10}\n")
    with pytest.raises(UserError, match=r'as they do with DMS.*reagent = "DMS"'):
        measured("t.csv")
    assert scored_bases(measured("t.csv", reagent="1M7")["a"]) == "ACGU" * 10


@pytest.mark.parametrize(
    ("reagent", "bases"), [("DMSO", "GACUAA"), ("DMS-MaPseq", "ACAA"), ("dimethyl sulfate", "ACAA")]
)
def test_a_reagent_is_a_whole_word(reagent, bases):
    assert scored_bases(measured(write("t.csv", FRAME.assign(reagent=reagent).to_csv()))["a"]) == bases


@pytest.mark.parametrize(
    ("values", "scored"),
    [
        ([-999, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], "CGUACGU"),
        ([-1, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], "CGUACGU"),
        ([-1, 0.1, 0.2, 0.3, 0.4, 2.5, 0.6, 0.7], "CGUACGU"),
        ([-100, -100, -0.2, 0.3, 0.4, 2.5, 0.6, 0.7], "GUACGU"),
        ([-1, -0.6, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7], "ACGUACGU"),
        ([0.5, 0, 0, 0, 0.4, 0.5, 0, 0], "ACAC"),
        ([0.5, 0, 0, 0, 0.4, 0.5, 0, 0.9], "ACGUACGU"),
    ],
)
def test_a_value_that_marks_a_gap_is_no_measurement_in_a_file_or_in_memory(values, scored):
    in_file = measured(write("t.csv", f'id,sequence,reactivity\na,ACGUACGU,"{values}"\n'))["a"]
    assert scored_bases(in_file) == scored
    predicted = write("p.dbn", ">a\n((...)).\n")
    in_memory = score([Rna("a", "ACGUACGU", NO_PAIRS, reactivity=np.array(values))], predicted)
    assert in_memory.metrics["reactivity_r"].value == score("t.csv", predicted).metrics["reactivity_r"].value


def test_repeated_rows_each_count_unless_they_are_copies():
    again = FRAME.assign(reactivity=[values[::-1] for values in VALUES.values()])
    assert list(measured(write("t.csv", pd.concat([FRAME, FRAME, again[:1]]).to_csv()))) == ["a:1", "a:2", "b"]
    with pytest.raises(UserError, match="id 'a' appears twice with a different sequence"):
        measured(write("t.csv", pd.concat([FRAME, again[:1].assign(sequence="AAAAAAAA")]).to_csv()))


def test_bad_rows_are_counted_and_may_be_left_out():
    path, left_out = write("t.csv", FRAME.to_csv().replace("0.9", "high")), []
    with pytest.raises(UserError, match="1 of the 2 records"):
        measured(path)
    assert [one.id for one in (*read_measured(path, ReadOptions(), left_out), *left_out)] == ["b", "a"]


def test_each_construct_of_an_rdat_file_has_its_own_reagent():
    rnas = measured(write("t.rdat", rdat("a", modifier="DMS") + rdat("b").partition("\n")[2]))
    assert {name: scored_bases(rna) for name, rna in rnas.items()} == {"a": "ACAA", "b": "CUGGA"}


def test_numbers_beside_structures_are_only_taken_for_reactivities_if_they_say_so():
    write("data/energies.txt", "-1.5\n-2.5\n")
    write("data/a.dbn", "GGACUAAC\n(......)\n")
    assert not holds_reactivities(Path("data"), ReadOptions())


def test_each_reagent_counts_apart_and_one_prediction_serves_all():
    rnas = measured(write("a.rdat", rdat("a", "modifier:1M7", "modifier:DMS")))
    assert {name: scored_bases(rna) for name, rna in rnas.items()} == {"a:1M7": "GACUAA", "a:DMS": "ACAA"}
    assert list(measured("a.rdat", select={"modifier": "DMS"})) == ["a"]
    queries = [rna.query() for rna in rnas.values()]
    answers = read_answers(walk(write("p.dbn", ">a\n(......)\n")), queries, "p", PredictionOptions())
    assert [one.pairs.tolist() for one in answers] == [[[0, 7]]] * 2
    both = pd.concat([FRAME.assign(modifier=reagent, family="f") for reagent in ("2A3", "DMS")])
    assert {rna.family for rna in measured(write("t.csv", both.to_csv())).values()} == {"f:2A3", "f:DMS"}


def test_rows_of_rdat_may_have_their_own_sequences():
    rnas = measured(write("a.rdat", rdat("a", "mutation:WT", "mutation:A1U", "sequence:CCCCCCCC")))
    assert {name: rna.sequence for name, rna in rnas.items()} == {"a:1": "GGACUAAC", "a:2": "GGUCUAAC", "a:3": "C" * 8}


def test_positions_in_a_table_need_a_known_base():
    write("t.csv", 'id,sequence,reactivity,seqpos\na,GGACU,"[0.1, 0.2, 0.3]","[1, 2, 3]"\n')
    with pytest.raises(UserError, match="from 0 or from 1"):
        measured("t.csv")
    assert [scored_bases(measured("t.csv", index_base=base)["a"]) for base in (0, 1)] == ["GAC", "GGA"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.rdat", rdat("a", offset=-1), "id 'a': SEQPOS has A., but by OFFSET"),
        ("a.rdat", rdat("a").replace(" 0.1\n", "\n"), "id 'a', row 1: it has 5 values for 6 positions"),
        ("a.rdat", rdat("a").replace("SEQPOS", "COMMENT"), "id 'a'.*6 bases but the sequence has 8"),
        ("a.rdat", rdat("a") + "WHAT\n", "cannot read it as RDAT"),
        ("a.shape", shape("b"), "id 'a'.*6 bases but .* has 8"),
        ("b.shape", shape("a"), "id 'b'.*8 bases but .* has 6"),
        ("a.shape", "0\t0.5\n1\t0.5\n", "position 0 is out of range"),
        ("a.shape", "1\t0.5\n1\t0.5\n", "each given once"),
        ("a.map", "1 0.5 0.1 G\n4 0.5 0.1 A\n", "it has A at position 4, where the sequence has C"),
        ("a.shape", "1 0.5\n2 0.5 0.1\n", "line 2: expected a line like the first"),
        ("a.txt", "1 0.5 0.7\n2 0.5 0.1\n", "fields 2 and 3 could each be the value"),
        ("t.csv", "id,position,reactivity\na,2,0.5\na,3,0.1\na,4,0.1\n", "could count from 0 or from 1"),
        ("t.csv", pd.concat([LONG, LONG]).to_csv(), "id 'a'.*each given once"),
        ("t.csv", LONG.assign(position=LONG.position + 1).to_csv(), "id 'a'.*9 bases but the sequence has 8"),
        ("t.csv", RIBONANZA[:0].to_csv(), "the table has no rows"),
        ("a.xml", "<data><transcript id='a'>", "cannot read it as XML"),
        ("t.csv", FRAME.assign(sequence="GGACUAA").to_csv(), "id 'a'.*8 bases but the sequence has 7"),
        ("t.csv", RIBONANZA.assign(sequence="GGACUA").to_csv(), "id 'a'.*7 bases but the sequence has 6"),
        ("t.csv", RIBONANZA.drop(columns="reactivity_0003").to_csv(), "do not count every base"),
        ("t.csv", FRAME.assign(dms=FRAME.reactivity).to_csv(), "'reactivity' and 'dms'.*--column reactivity="),
        ("t.csv", FRAME.to_csv().replace("0.9", "high"), "id 'a': 'high' is not a number"),
    ],
    ids=lambda value: value[-24:],
)
def test_what_does_not_fit_is_refused_with_the_file_and_the_id(name, text, message):
    write("data/all.fa", FASTA)
    with pytest.raises(UserError, match=f"^data/{name}.*{message}"):
        measured(write(f"data/{name}", text).parent)


def test_data_with_both_truths_must_say_which():
    write("t.csv", FRAME.assign(structure=["(......)", "(....)"]).to_csv())
    write("data/a.shape", shape("a"))
    write("data/a.dbn", "GGACUAAC\n(......)\n")
    for path, structures in (("t.csv", {"columns": {"structure": "structure"}}), ("data", {"format": "dbn"})):
        with pytest.raises(UserError, match="say which are the truth"):
            holds_reactivities(Path(path), ReadOptions())
        assert holds_reactivities(Path(path), ReadOptions(format="reactivities"))
        assert not holds_reactivities(Path(path), ReadOptions(**structures))
        assert measured(path, format="reactivities")["a"].sequence == "GGACUAAC"
    assert not holds_reactivities(Path("data/a.dbn"), ReadOptions())


def test_asking_what_a_pipe_holds_does_not_empty_it():
    reading, writing = os.pipe()
    os.write(writing, b"GAAAC\n(...)\n")
    os.close(writing)
    assert not holds_reactivities(Path(f"/dev/fd/{reading}"), ReadOptions())
    assert len(read(f"/dev/fd/{reading}")) == 1
    os.close(reading)


GIVEN = {name: np.linspace(0.125, 1, 8)[: len(sequence)] for name, sequence in SEQUENCES.items()}
QUERIES = [Query(*item) for item in SEQUENCES.items()]


def predictions(path, **settings):
    return list(read_answers(walk(Path(path)), QUERIES, str(path), PredictionOptions(**settings)))


def every_form_of_prediction():
    lists = {name: values.tolist() for name, values in GIVEN.items()}
    for name, values in GIVEN.items():
        write(f"shapes/{name}.shape", shape(name, values=GIVEN))
        write(f"columns/{name}.txt", "\n".join(map(str, values)))
        np.save(write(f"arrays/{name}.npy", ""), values[None])
    np.savez("all.npz", **GIVEN)
    with h5py.File("all.h5", "w") as file:
        file.update(GIVEN)
    write("keyed.json", json.dumps(lists))
    write("lists.csv", pd.DataFrame({"id": list(lists), "output": list(lists.values())}).to_csv(index=False))
    write("wide.csv", pd.DataFrame(map(pd.Series, lists.values()), list(lists)).add_prefix("reactivity_").to_csv())
    return ["shapes", "columns", "arrays", "all.npz", "all.h5", "keyed.json", "lists.csv", "wide.csv"]


def test_predictions_mean_what_is_stated_and_are_refused_without_it():
    for path in every_form_of_prediction():
        for meaning, field, expected in (
            ("unpaired", "paired", 1 - GIVEN["b"]),
            ("paired", "paired", GIVEN["b"]),
            ("reactivity", "reactivity", GIVEN["b"]),
        ):
            answer = predictions(path, per_base=meaning)[1]
            assert answer.pairs is None
            assert getattr(answer, field).tolist() == expected.tolist(), path
        with pytest.raises(UserError, match="--per-base"):
            predictions(path)


@pytest.mark.parametrize(
    ("change", "message", "settings"),
    [
        (lambda values: np.pad(values, 1), "10 numbers but the RNA has 8 nt.*--trim 1,1", {"trim": (1, 1)}),
        (lambda values: np.resize(values, 20), "--padded", {"padded": True}),
        (lambda values: np.log(values / (1.0000001 - values)), "--logits", {"logits": True}),
    ],
)
def test_predicted_numbers_are_never_cut_or_scaled_unasked(change, message, settings):
    np.savez("all.npz", **{name: change(values) for name, values in GIVEN.items()})
    with pytest.raises(UserError, match=f"array 'a'.*{message}"):
        predictions("all.npz", per_base="paired")
    assert predictions("all.npz", per_base="paired", **settings)[0].paired == pytest.approx(GIVEN["a"], abs=1e-6)


def test_a_prediction_may_not_skip_bases_or_be_mistaken_for_the_truth():
    with pytest.raises(UserError, match=r"id 'a': 2 of its 8 bases have no number.*--nan-as-zero"):
        predictions(write("t.csv", FRAME.to_csv()), per_base="reactivity")
    with pytest.raises(UserError, match="'reactivity' and 'mine'"):
        predictions(write("t.csv", FRAME.assign(mine=FRAME.reactivity).to_csv()), per_base="reactivity")


def test_a_python_model_may_give_numbers_alone():
    def answer(value, **settings):
        return answer_from(value, QUERIES[0], MatrixOptions(**settings), "model")

    values = GIVEN["a"]
    for given in (answer(Prediction(paired=values)), answer(list(1 - values), per_base="unpaired")):
        assert (given.pairs, given.paired.tolist()) == (None, values.tolist())
    assert answer(Prediction(reactivity=5 * values)).reactivity.tolist() == (5 * values).tolist()
    matrix = np.eye(8, k=7)
    assert answer(Prediction(probabilities=matrix)).decoded
    assert not answer(Prediction(np.array([[0, 6]]), probabilities=matrix)).decoded
    for value, message in ((values, "per_base"), (Prediction(paired=5 * values), "between 0 and 1")):
        with pytest.raises(UserError, match=message):
            answer(value)
