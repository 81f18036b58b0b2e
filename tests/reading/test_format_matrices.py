"""Pair probabilities as models and programs save them, and what is made of them."""

import gzip
import io
import json
import pickle
import tarfile
import tracemalloc
from itertools import permutations
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import RNA
import scipy.sparse
from helpers import bench as command
from helpers import write
from sklearn.metrics import average_precision_score

import bench
from bench.errors import UserError
from bench.models.gate.values import answer_from, is_matrix
from bench.reading.options import MatrixOptions
from bench.scoring import probabilities
from bench.scoring.curves import Curve, pooled
from bench.structure import Query, as_pairs, from_brackets

RNAS = {
    "a": ("AGCUAGCAAAAGCUAGCAA", ".((((((....)))))).."),
    "b/1-22": ("AAGACUGCAUUUUGCAGUCAAC", "..((((((.....))))))..."),
}


def matrix_of(name):
    """The true pairs but the first, a false pair that outranks that one, and a faint background."""
    sequence, structure = RNAS[name]
    matrix = np.triu(np.full((len(sequence), len(sequence)), 0.01), 4)
    pairs = from_brackets(structure)
    matrix[pairs[:, 0], pairs[:, 1]] = 0.75
    matrix[tuple(pairs[0])] = 0.25
    matrix[0, -1] = 0.375
    return matrix


F1 = 10 / 11
AVERAGE_PRECISION = 5 / 6 + 1 / 7


@pytest.fixture(autouse=True)
def _reference():
    write("reference.dbn", "".join(f">{name}\n{sequence}\n{pairs}\n" for name, (sequence, pairs) in RNAS.items()))


def save_each(save, extension, change=lambda matrix: matrix):
    Path("out").mkdir(exist_ok=True)
    for name in RNAS:
        save(f"out/{name.replace('/', '_')}{extension}", change(matrix_of(name)))
    return "out"


def scores(path, **settings):
    metrics = bench.score("reference.dbn", path, **settings).metrics
    return metrics["bp_f1"].value, metrics["bp_average_precision"].value


def listed(matrix, row="{} {} {}\n", base=1, scale=float):
    return "".join(row.format(i + base, j + base, scale(matrix[i, j])) for i, j in np.argwhere(matrix))


def save_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def save_posteriors(path, matrix):
    (sequence,) = (sequence for sequence, _ in RNAS.values() if len(sequence) == len(matrix))
    cells = ("".join(f" {j + 1}:{row[j]}" for j in np.flatnonzero(row)) for row in matrix)
    write(path, "".join(f"{i + 1} {base}{next(cells)}\n" for i, base in enumerate(sequence)))


def save_probability_plot(path, matrix):
    rows = listed(matrix, "{}\t{}\t{}\n", scale=lambda p: -np.log10(p))
    write(path, f"{len(matrix)}\ni\tj\t-log10(Probability)\n{rows}")


def cells_frame(matrix):
    return pd.DataFrame([(i + 1, j + 1, matrix[i, j]) for i, j in np.argwhere(matrix)], columns=["i", "j", "p"])


ONE_FILE_EACH = {
    ".npy": np.save,
    "_bpp.npy": lambda path, matrix: np.save(path, matrix.T.astype(np.float16)[None]),
    ".npz": lambda path, matrix: np.savez(path, probs=matrix + matrix.T, length=len(matrix)),
    ".sparse.npz": lambda path, matrix: scipy.sparse.save_npz(path, scipy.sparse.csr_matrix(matrix)),
    ".h5": lambda path, matrix: save_hdf5(path, {"bpp": matrix}),
    ".prob": lambda path, matrix: np.savetxt(path, matrix, delimiter="\t"),
    ".txt.gz": lambda path, matrix: np.savetxt(path, matrix, header="pair probabilities"),
    ".csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path),
    ".bare.csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path, index=False),
    ".german.csv": lambda path, matrix: pd.DataFrame(matrix).to_csv(path, sep=";", decimal=","),
    ".bases.tsv": lambda path, matrix: pd.DataFrame(matrix, *[["N"] * len(matrix)] * 2).to_csv(path, sep="\t"),
    ".ended.csv": lambda path, matrix: np.savetxt(path, matrix, delimiter=",", newline=",\n"),
    ".bpp": lambda path, matrix: write(path, listed(matrix) + "\n"),
    ".cells.csv": lambda path, matrix: cells_frame(matrix).to_csv(path),
    ".cells.tsv": lambda path, matrix: cells_frame(matrix)[::-1].to_csv(path, sep="\t"),
    ".ended.cells.csv": lambda path, matrix: cells_frame(matrix).to_csv(path, lineterminator=",\n"),
    ".units.csv": lambda path, matrix: write(path, cells_frame(matrix).to_csv().replace("p\n", "p\n-,-,-,-\n")),
    ".index last.csv": lambda path, matrix: cells_frame(matrix).assign(**{"": 7}).to_csv(path, index=False),
    ".cells.txt": lambda path, matrix: np.savetxt(path, cells_frame(matrix)),
    ".ubox.tsv": lambda path, matrix: write(path, listed(matrix, "{}\t{}\t{}\tubox\n", scale=np.sqrt)),
    ".roots.txt": lambda path, matrix: write(path, "i j sqrt(p)\n" + listed(matrix, scale=np.sqrt)),
    ".posteriors": save_posteriors,
    ".plot.txt": save_probability_plot,
}


@pytest.mark.parametrize("extension", ONE_FILE_EACH)
def test_a_file_for_each_rna(extension):
    save_each(ONE_FILE_EACH[extension], extension)
    write("out/input.fa", ">a\nAGCUAGCAAAAGCUAGCAA\n")
    write("out/config.json", '{"epochs": 3}')
    assert scores("out") == pytest.approx((F1, AVERAGE_PRECISION))


def test_one_file_for_all():
    matrices = {name: matrix_of(name) for name in RNAS}
    np.savez_compressed("all.npz", **matrices)
    save_hdf5("all.h5", matrices)
    save_hdf5("groups.h5", {f"{name}/bpp": matrix for name, matrix in matrices.items()})
    write("all.txt", "".join(f">{name} an RNA\n{listed(matrix)}\n" for name, matrix in matrices.items()))
    write("all.csv", "id,i,j,p\n" + "".join(listed(matrix, name + ",{},{},{}\n") for name, matrix in matrices.items()))
    write("all.h5.gz", gzip.compress(Path("all.h5").read_bytes()))
    with tarfile.open("all.tar.gz", "w:gz") as archive:
        archive.add(save_each(np.save, ".npy"))
    for path in ("all.npz", "all.h5", "groups.h5", "all.txt", "all.csv", "all.h5.gz", "all.tar.gz"):
        assert scores(path) == pytest.approx((F1, AVERAGE_PRECISION)), path


@pytest.mark.parametrize("names", [("id", "i", "j", "p"), ("name", "pos1", "pos2", "probability")])
def test_a_table_of_cells_may_have_its_columns_in_any_order(names):
    table = pd.concat([cells_frame(matrix_of(name)).assign(id=name) for name in RNAS])
    table = table[["id", "i", "j", "p"]].set_axis(names, axis=1)
    for order in permutations(names):
        table[list(order)].to_csv(
            "all.csv", index=order[0] < order[1], header=order[0] < order[1] or order[2] < order[3]
        )
        assert scores("all.csv") == pytest.approx((F1, AVERAGE_PRECISION)), order


@pytest.mark.parametrize("count", range(1, 7))
def test_a_delimiter_may_end_each_row_of_a_list_of_any_length(count):
    sequence, structure = RNAS["a"]
    write("one.dbn", f"{sequence}\n{structure}\n")
    write("out.csv", "".join(f"{i},{j},0.9,\n" for i, j in from_brackets(structure)[:count] + 1))
    assert bench.score("one.dbn", "out.csv").metrics["bp_recall"].value == pytest.approx(count / 6)


def test_a_contact_map_may_mark_its_unpaired_bases_on_the_diagonal():
    sequence, structure = RNAS["a"]
    contacts = np.diag([symbol == "." for symbol in structure])
    contacts[tuple(from_brackets(structure).T)] = True
    write("true/a.fa", f">a\n{sequence}\n")
    np.save("true/a.npy", contacts)
    for reference in ("true", {"a": contacts}):
        assert bench.score(reference, {"a": structure}).metrics["bp_f1"].value == 1


def test_contact_maps_take_their_split_and_family_from_their_folders():
    sequence, structure = RNAS["a"]
    contacts = np.zeros((len(sequence), len(sequence)))
    contacts[tuple(from_brackets(structure).T)] = 1
    for name, folder in (("a", "test/tRNA"), ("b", "train/SRP")):
        write(f"true/{folder}/{name}.fa", f">{name}\n{sequence}\n")
        np.save(f"true/{folder}/{name}.npy", contacts)
    assert [(one.split, one.folders) for one in bench.read("true")] == [("test", ("tRNA",)), ("train", ("SRP",))]


def test_trim_is_refused_for_a_list_which_it_would_leave_as_it_is():
    write("out.txt", "1 8 0.9\n2 7 0.8\n")
    with pytest.raises(bench.UserError, match="no rows to trim"):
        bench.score([bench.Rna("a", "GGAAAACC", from_brackets("((....))"))], "out.txt", trim=(1, 1))


def test_trim_on_the_command_line():
    save_each(np.save, ".npy", lambda matrix: np.pad(matrix, (1, 2)))
    printed = command("score", "reference.dbn", "out", "--trim", "1,2", "--json").out
    assert json.loads(printed)["metrics"]["bp_f1"]["value"] == pytest.approx(F1)
    assert "as in 1,1" in command("score", "reference.dbn", "out", "--trim", "1", code=2).err


def test_a_dot_plot_gives_what_viennarna_computed():
    Path("plots").mkdir()
    computed = {}
    for number, (name, (sequence, _)) in enumerate(RNAS.items()):
        compound = RNA.fold_compound(sequence)
        structure, _ = compound.mfe()
        compound.pf()
        upper, lower = compound.plist_from_probs(1e-5), RNA.plist(structure, 0.95**2)
        RNA.plot_dp_EPS(f"plots/sequence_{number}_dp.ps", sequence, upper, lower)
        RNA.file_PS_rnaplot(sequence, structure, f"plots/sequence_{number}_ss.ps")
        computed[name] = np.array(compound.bpp())
    np.savez("computed.npz", **computed)
    plotted, exact = (bench.score("reference.dbn", "plots"), bench.score("reference.dbn", "computed.npz", trim=(1, 0)))
    assert plotted.metrics == exact.metrics
    assert plotted.precision_recall.predicted[1:] == exact.precision_recall.predicted[1:]


def with_nan(matrix):
    return np.where(matrix == 0, np.nan, matrix)


def as_logits(matrix):
    return np.log(matrix / (1 - matrix), where=matrix > 0, out=np.zeros_like(matrix))


@pytest.mark.parametrize(
    ("change", "message", "settings"),
    [
        (as_logits, "not probabilities.*--logits", {"logits": True}),
        (with_nan, "NaN.*--nan-as-zero", {"nan_as_zero": True}),
        (lambda m: np.pad(m, 1, constant_values=0.9), r"L \+ 2.*--trim 1,1", {"trim": (1, 1)}),
        (lambda m: np.pad(m, (1, 0)), "--trim 1,0", {"trim": (1, 0)}),
        (lambda m: np.pad(m, (0, 32 - len(m)), constant_values=np.nan), "32 x 32.*19 nt.*--padded", {"padded": True}),
    ],
)
def test_a_message_names_the_cause_and_its_option_settles_it(change, message, settings):
    save_each(np.save, ".npy", change)
    with pytest.raises(UserError, match=f"a.npy: .*{message}"):
        scores("out")
    assert scores("out", **settings) == pytest.approx((F1, AVERAGE_PRECISION))


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda m: m[1:, 1:], {"padded": True}, "wrong size.*18 x 18 but the RNA has 19 nt"),
        (lambda m: m[1:], {}, r"shape is \(18, 19\)"),
        (lambda m: np.stack([m, m]), {}, "one matrix for each RNA"),
        (lambda m: m, {"logits": True}, "not logits"),
        (lambda m: np.pad(m, (1, 9)), {"padded": True}, "wrong place.*--trim 1,0"),
        (lambda m: m, {"threshold": "validation"}, "validation RNAs"),
        (lambda m: m, {"threshold": 50}, "must be a probability"),
        (lambda m: np.array({"matrix": m}), {}, "pickles are never read"),
    ],
)
def test_what_no_option_settles(change, settings, message):
    with pytest.raises(UserError, match=message):
        scores(save_each(np.save, ".npy", change), **settings)


def test_a_pickle_is_refused_by_content_or_by_name():
    for name in ("matrices.bin", "matrices.pt"):
        with pytest.raises(UserError, match="pickles are never read"):
            scores(write(name, pickle.dumps(matrix_of("a"))))
    with pytest.raises(UserError, match=r"a\.pt: pickles are never read"):
        scores(write("out/a.pt", "").parent)


def test_a_damaged_first_row_is_not_taken_for_a_header():
    save_each(lambda path, matrix: write(path, "i,j,p\n1,9,n/a\n" + listed(matrix, "{},{},{},\n")), ".csv")
    with pytest.raises(UserError, match=r"a\.csv: line 2"):
        scores("out")


@pytest.mark.parametrize("missing", ["", "NA"])
def test_empty_cells_and_na_are_nan(missing):
    save_each(lambda path, matrix: pd.DataFrame(matrix).to_csv(path, na_rep=missing), ".csv", with_nan)
    with pytest.raises(UserError, match="NaN"):
        scores("out")
    assert scores("out", nan_as_zero=True) == pytest.approx((F1, AVERAGE_PRECISION))


def test_a_list_that_counts_from_zero_is_noticed_without_a_zero():
    save_each(lambda path, matrix: write(path, listed(matrix * (matrix > 0.5), base=0)), ".txt")
    with pytest.raises(UserError, match=r"seem to count from 0.*--index-base 0"):
        scores("out")
    assert scores("out", index_base=0)[0] == pytest.approx(F1)


def test_the_truth_beside_the_prediction_is_not_chosen_silently():
    save_each(lambda path, matrix: np.savez(path, target=matrix > 0.2, probs=matrix), ".npz")
    with pytest.raises(UserError, match=r"'target'.*'probs' are both for 'a'.*--column"):
        scores("out")
    assert scores("out", columns={"structure": "probs"})[0] == pytest.approx(F1)


def test_structures_beside_matrices_count_unless_matrices_are_asked_for(caplog):
    save_each(np.save, ".npy")
    write("out/all.dbn", Path("reference.dbn").read_text())
    assert bench.score("reference.dbn", "out").metrics["bp_f1"].value == 1
    assert "--format probabilities" in caplog.text
    assert scores("out", format="probabilities")[0] == pytest.approx(F1)
    assert scores("out", threshold=0.25)[0] == pytest.approx(10 / 12)


def test_an_rna_without_a_matrix_scores_zero():
    Path(save_each(np.save, ".npy"), "a.npy").unlink()
    assert scores("out") == pytest.approx((F1 / 2, AVERAGE_PRECISION / 2))


def test_one_matrix_is_held_at_a_time():
    count, length = 40, 300
    write("many.dbn", "".join(f">{n}\n{'A' * length}\n({'.' * (length - 2)})\n" for n in range(count)))
    matrix = np.eye(length, k=length - 1)
    np.savez_compressed("many.npz", **{str(n): matrix for n in range(count)})
    tracemalloc.start()
    assert bench.score("many.dbn", "many.npz").metrics["bp_f1"].value == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < count * matrix.nbytes / 4


def test_a_header_that_claims_a_vast_array_is_refused_unread():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with pytest.raises(UserError, match="limit of 10,000"):
        scores(write("a.npy", header.getvalue()))


def random_case(seed):
    generator = np.random.default_rng(seed)
    matrix = generator.random((120, 120)).round(2 if seed % 2 else 9)
    return np.maximum(matrix, matrix.T), as_pairs(generator.permutation(120)[:60].reshape(-1, 2))


@pytest.mark.parametrize("seed", range(4))
def test_decoding_and_scores_equal_their_plain_definitions(seed):
    matrix, true_pairs = random_case(seed)
    cells = [(i, j) for i in range(120) for j in range(i + 4, 120)]
    taken, used = [], set()
    for i, j in sorted(cells, key=lambda cell: -matrix[cell]):
        if matrix[i, j] > 0.3 and not {i, j} & used:
            taken.append([i, j])
            used |= {i, j}
    assert probabilities.decode(matrix, 0.3).tolist() == sorted(taken)
    assert probabilities.ranked_pairs(matrix).above(0.3).tolist() == sorted(taken)
    truth = set(map(tuple, true_pairs.tolist()))
    is_true, values = np.array([cell in truth for cell in cells]), np.array([matrix[cell] for cell in cells])
    assert probabilities.average_precision(matrix, true_pairs) == pytest.approx(
        average_precision_score(is_true, values)
    )
    curve = pooled(2 * [Curve.of(matrix, true_pairs)])
    assert curve.predicted == [2 * (values > threshold).sum() for threshold in curve.thresholds]
    assert curve.correct == [2 * (values[is_true] > threshold).sum() for threshold in curve.thresholds]
    assert curve.reference == 2 * is_true.sum()


def test_average_precision_needs_a_true_pair_that_a_matrix_could_give():
    assert np.isnan(probabilities.average_precision(np.ones((9, 9)), as_pairs([(0, 3)])))


def test_a_python_model_may_answer_with_any_kind_of_matrix():
    import torch

    matrix, query = matrix_of("a"), Query("a", RNAS["a"][0])
    tensor = torch.tensor(matrix, requires_grad=True).bfloat16()[None]
    for value in (matrix, matrix.tolist(), scipy.sparse.coo_matrix(matrix), tensor):
        assert is_matrix(value)
        assert len(answer_from(value, query, MatrixOptions(), "a").pairs) == 5
    assert not any(map(is_matrix, ("(...)", [], [(0, 9), (1, 8)], {(0, 9)}, np.array([[0, 9]]), [[0, 9], [1]])))
