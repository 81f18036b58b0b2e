"""The same data, good or damaged, gets the same score or the same refusal whichever way it comes in."""

import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import RNA
from helpers import write, write_table
from scipy.sparse import coo_array

import bench
from bench import Prediction, Rna, UserError
from bench.models.base import Context
from bench.models.gate.meeting import Meeting
from bench.models.gate.thresholds import choose_threshold
from bench.models.gate.values import answer_from
from bench.models.programs.command import Command
from bench.reading.options import MatrixOptions
from bench.scoring.probabilities import decode
from bench.structure import from_brackets, to_brackets


def folded(seed, count=8):
    """Random RNAs whose ends are unpaired, so that no position out of range gives a shift away."""
    dice = random.Random(seed)
    sequences = ["".join(dice.choices("ACGU", [1, 2, 2, 1], k=dice.randint(40, 60))) for _ in range(count)]
    return [
        Rna(f"r{number}", f"AA{sequence}AA", from_brackets(f"..{RNA.fold(sequence)[0]}.."))
        for number, sequence in enumerate(sequences)
    ]


def guess(rna):
    return rna.pairs[np.arange(len(rna.pairs)) % 4 > 0]


def matrix(rna):
    """The guessed pairs at 0.64, each with a rival at 0.34 for its first base."""
    cells = np.zeros((len(rna.sequence),) * 2)
    cells[tuple(guess(rna).T)] = 0.64
    cells[guess(rna)[:, 0], guess(rna)[:, 1] + 1] = 0.34
    return cells


def f1(rnas):
    return np.mean([2 * len(guess(rna)) / (len(guess(rna)) + len(rna.pairs)) for rna in rnas])


def padded(cells):
    return np.pad(cells, (0, 80 - len(cells)))


class Miscounted(np.ndarray):
    """Pairs that count from 1 in Python, and from 0 in a file."""


# Each RNA's value, with any pairs counted from 0; the settings; and the refusal, if there is one.
DATA = {
    "brackets": (lambda rna: to_brackets(guess(rna), len(rna.sequence)), {}, None),
    "short brackets": (lambda rna: to_brackets(guess(rna), len(rna.sequence))[:-1], {}, "length is"),
    "pairs": (guess, {}, None),
    "pairs from the other base": (lambda rna: (guess(rna) + 1).view(Miscounted), {}, "seem to count from"),
    "pairs with a trim": (guess, {"trim": (1, 1)}, "cannot use trim"),
    "matrices": (matrix, {}, None),
    "roots": (lambda rna: np.sqrt(matrix(rna)), {}, "square roots"),
    "stated roots": (lambda rna: np.sqrt(matrix(rna)), {"square_roots": True}, None),
    "-999": (lambda rna: np.where(matrix(rna), matrix(rna), -999), {}, "not probabilities"),
    "NaN": (lambda rna: np.where(matrix(rna), matrix(rna), np.nan), {}, "holds NaN"),
    "tokens": (lambda rna: np.pad(matrix(rna), 1), {}, "special tokens"),
    "stated tokens": (lambda rna: np.pad(matrix(rna), 1), {"trim": (1, 1)}, None),
    "a token, cut at the end": (lambda rna: np.pad(matrix(rna), (1, 0))[:-1, :-1], {}, "cut in the wrong place"),
    "padding": (lambda rna: padded(matrix(rna)), {}, "wrong size"),
    "stated padding": (lambda rna: padded(matrix(rna)), {"padded": True}, None),
    "a token and padding": (lambda rna: padded(np.pad(matrix(rna), 1)), {"padded": True}, "cut in the wrong place"),
    "scores": (lambda rna: np.triu(40 * matrix(rna) - 30), {"scores": True, "threshold": -10}, None),
}


TASK = '[tasks.mine]\ndata = "true.csv"\nsplit = "none"\n'


def as_text(value):
    if isinstance(value, str):
        return value
    if value.dtype == np.float64:
        return "\n".join(" ".join(map(str, row)) for row in value.tolist())
    return str((value.view(np.ndarray) + (-1 if isinstance(value, Miscounted) else 1)).tolist())


def save(values):
    if getattr(values["r0"], "dtype", None) == np.float64:
        np.savez("mine.npz", **values)
        return "mine.npz"
    pd.Series({name: as_text(value) for name, value in values.items()}, name="structure").to_csv("mine.csv")
    return "mine.csv"


def by_program(rnas, values, settings):
    """As the runner asks it, but in this process."""
    for rna in rnas:
        write(f"printed/{rna.sequence}", as_text(values[rna.id]))
    program = Command(kind="command", command=["cat", f"{Path.cwd()}/printed/{{sequence}}"], **settings)
    meeting = Meeting(rnas, program, "program")
    for rna, answer in zip(rnas, program.predict([rna.query() for rna in rnas], Context()), strict=True):
        if not isinstance(answer, Prediction):
            raise UserError(answer.detail)
        meeting.add(rna.id, answer)
    meeting.check()
    return bench.score(rnas, [one.pairs for one in meeting.in_order()])


def by_object(rnas, values, settings):
    by_sequence = {rna.sequence: values[rna.id] for rna in rnas}
    return bench.evaluate(by_sequence.__getitem__, "mine", name="object", **settings)


def frame(rnas, values):
    return pd.DataFrame({"rna_id": list(values), "output": pd.Series(list(values.values()), dtype=object)})


WAYS = {
    "a file": lambda rnas, values, keys: bench.score("true.csv", save(values), **keys),
    "a file on a task": lambda rnas, values, keys: bench.evaluate(save(values), "mine", name="f", **keys),
    "a list": lambda rnas, values, keys: bench.score(rnas, [values[rna.id] for rna in rnas], **keys),
    "a dict": lambda rnas, values, keys: bench.score(rnas, values, **keys),
    "a frame": lambda rnas, values, keys: bench.score(rnas, frame(rnas, values), **keys),
    "by sequence": lambda rnas, values, keys: bench.score(
        rnas, {rna.sequence: values[rna.id] for rna in rnas[::-1]}, **keys
    ),
    "a Python model": by_object,
    "a program": by_program,
}


@pytest.mark.parametrize("data", DATA)
def test_every_way_in_gives_the_same_score_or_the_same_refusal(data):
    value_of, settings, refusal = DATA[data]
    rnas = folded(data)
    values = {rna.id: value_of(rna) for rna in random.Random(data).sample(rnas, len(rnas))}
    write_table("true.csv", rnas)
    write("bench.toml", TASK)
    for way, send in WAYS.items():
        try:
            outcome = send(rnas, values, settings).metrics["bp_f1"].value
        except UserError as error:
            outcome = str(error)
        assert re.search(refusal, str(outcome)) if refusal else outcome == pytest.approx(f1(rnas)), (way, outcome)


@pytest.mark.parametrize("data", ["brackets", "short brackets", "pairs", "pairs from the other base"])
def test_so_does_every_way_in_for_the_truth(data, monkeypatch, tmp_path):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hub-cache")
    value_of, _, refusal = DATA[data]
    rnas = folded(data)
    table = frame(rnas, {rna.id: value_of(rna) for rna in rnas}).set_axis(["id", "structure"], axis=1)
    table["sequence"] = [rna.sequence for rna in rnas]
    write("repo/true.csv", table.assign(structure=table["structure"].map(as_text)).to_csv(index=False))
    write("bench.toml", TASK.replace('"true.csv"', f"{{ hub = '{tmp_path / 'repo'}' }}"))
    ways = {
        "a file": lambda: "repo/true.csv",
        "a frame": lambda: table,
        "the hub": lambda: bench.load_task("mine").folds[0].test,
    }
    for way, truth in ways.items():
        try:
            outcome = bench.score(truth(), rnas).metrics["bp_f1"].value
        except UserError as error:
            outcome = str(error)
        assert re.search(refusal, str(outcome)) if refusal else outcome == pytest.approx(f1(rnas)), (way, outcome)


RNAS = folded(0)
TRUE = [to_brackets(rna.pairs, len(rna.sequence)) for rna in RNAS]


@pytest.mark.parametrize("as_given", [np.asarray, lambda pairs: coo_array(([0.9] * 5, pairs.T), (40, 40))])
def test_a_weak_models_few_pairs_are_scored_though_a_shift_would_make_them_canonical(as_given):
    sequence, wrong = (
        "AAGAGAGAGAGAAAACACACACAC" + "GGGGAAAACCCCAAAA",
        np.array([(1 + k, 22 - k) for k in range(0, 10, 2)]),
    )
    rna = Rna("a", sequence, from_brackets("." * 24 + "((((....))))...."))
    assert bench.score([rna], [as_given(wrong + 2)]).metrics["bp_f1"].value == 0
    with pytest.raises(UserError, match="0 of 5 pairs are canonical as read, and 5 once shifted"):
        bench.score([Rna("a", sequence, wrong[:1] + 1)], [as_given(wrong + 2)])


class TestWithoutSequences:
    def test_the_other_side_shows_that_pairs_count_from_1(self):
        with pytest.raises(UserError, match=r"^predicted: the pairs seem to count from 1"):
            bench.score(TRUE, [guess(rna) + 1 for rna in RNAS])
        with pytest.raises(UserError, match=r"^reference: the pairs seem to count from 1"):
            bench.score([rna.pairs + 1 for rna in RNAS], TRUE)
        assert bench.score(TRUE, [guess(rna) + 1 for rna in RNAS], index_base=0).metrics["bp_f1"].value < 0.1

    def test_it_shows_a_start_token(self):
        pairs, with_tokens = [rna.pairs for rna in RNAS], [np.pad(matrix(rna), 1) for rna in RNAS]
        with pytest.raises(UserError, match="cut in the wrong place"):
            bench.score(pairs, with_tokens)
        assert bench.score(pairs, with_tokens, trim=(1, 1)).metrics["bp_f1"].value == pytest.approx(f1(RNAS))

    @pytest.mark.parametrize("settings", [{}, {"padded": True}])
    def test_padded_targets_are_refused(self, settings):
        batch = np.array([padded(matrix(rna)) for rna in RNAS])
        with pytest.raises(UserError, match="may be padded"):
            bench.score(batch > 0.5, batch, **settings)
        assert bench.score(batch > 0.5, batch, padded=False).metrics["bp_f1"].value == 1


class TestIdsNeverFallBackToPosition:
    """Three RNAs of one length, with the predictions in another order."""

    SEQUENCES = ("GGAAAACCAA", "AGGAAAACCA", "AAGGAAAACC")
    BRACKETS = ("((....))..", ".((....)).", "..((....))")
    TABLE = pd.DataFrame({"structure": BRACKETS})

    @pytest.mark.parametrize("ids", [["a", "b", "c"], [30, 10, 20]])
    def test_a_column_or_an_index_of_ids(self, ids):
        table, by_id = self.TABLE.assign(rna_id=ids), dict(zip(ids, self.BRACKETS, strict=True))
        for reference in (table, by_id):
            for predicted in (table[::-1].reset_index(drop=True), pd.Series(by_id)[::-1]):
                assert bench.score(reference, predicted).metrics["bp_f1"].value == 1

    def test_sequences(self):
        table = self.TABLE.assign(sequence=self.SEQUENCES)
        keyed = dict(zip(self.SEQUENCES[::-1], self.BRACKETS[::-1], strict=True))
        for predicted in (keyed, table[::-1].reset_index(drop=True)):
            assert bench.score(table, predicted).metrics["bp_f1"].value == 1
        with pytest.raises(UserError, match="its keys are sequences"):
            bench.score(self.BRACKETS, keyed)

    @pytest.mark.parametrize("ids", [["a", "b", "c"], [30, 10, 20]])
    def test_a_column_of_any_name_in_another_order_is_refused(self, ids):
        table = self.TABLE.assign(accession=ids)
        for reference in (table, dict(zip(ids, self.BRACKETS, strict=True))):
            with pytest.raises(UserError, match=r"column 'accession' .* in another order"):
                bench.score(reference, table[::-1].reset_index(drop=True))

    def test_whole_numbers_that_fit_no_id_are_refused(self):
        with pytest.raises(UserError, match="no id in common"):
            bench.score(dict(zip("abc", self.BRACKETS, strict=True)), pd.Series(self.BRACKETS, index=[7, 3, 5]))


def test_an_answer_is_copied_on_receipt():
    def reusing():
        buffer = np.zeros((80, 80))
        for rna in RNAS:
            buffer[:] = padded(matrix(rna))
            yield buffer

    assert bench.score(RNAS, reusing(), padded=True).metrics["bp_f1"].value == pytest.approx(f1(RNAS))
    rna = RNAS[0]
    given = Prediction(rna.pairs, np.zeros(len(rna.sequence)), matrix(rna), np.zeros(len(rna.sequence)))
    kept = answer_from(given, rna.query(), MatrixOptions(), "mine")
    for name in ("pairs", "paired", "probabilities", "reactivity"):
        assert not np.shares_memory(getattr(given, name), getattr(kept, name))


def test_trim_applies_to_a_number_for_each_base():
    rna = RNAS[0]
    paired = np.linspace(0, 1, len(rna.sequence))
    for value, settings in [
        (Prediction(rna.pairs, np.pad(paired, 1)), {}),
        (np.pad(paired, 1), {"per_base": "paired"}),
    ]:
        assert answer_from(value, rna.query(), MatrixOptions(trim=(1, 1), **settings), "").paired.tolist() == [*paired]
    with pytest.raises(UserError, match="lower trim"):
        answer_from(Prediction(rna.pairs, paired), rna.query(), MatrixOptions(trim=(1, 1)), "")


def test_minus_999_is_no_number_in_memory_either():
    values = np.array([0.1, 0.2, 1, 0.7, -999, 0.9, 0.05, 0.3])
    measured = Rna("a", "GGAAAACC", from_brackets(""), reactivity=values)
    expected = np.corrcoef(np.delete(values, 4), [0, 0, 1, 1, 1, 0, 0])[0, 1]
    assert bench.score([measured], ["((....))"]).metrics["reactivity_r"].value == pytest.approx(expected)
    for predicted, settings in [(values, {"per_base": "reactivity"}), (Prediction(reactivity=values), {})]:
        with pytest.raises(UserError, match="1 of its 8 bases have no number"):
            bench.score([measured], [predicted], **settings)


@pytest.mark.parametrize(("scale", "offset", "scores"), [(1, 0, False), (1e-4, 0, False), (50, -200, True)])
def test_the_validation_threshold_is_the_best_of_all_on_any_scale(scale, offset, scores):
    noise = np.random.default_rng(0)
    given = [(matrix(rna) + noise.random(matrix(rna).shape) / 3) * scale + offset for rna in RNAS[:3]]
    options = MatrixOptions(scores=scores, threshold="validation")
    answers = [answer_from(one, rna.query(), options, "") for one, rna in zip(given, RNAS, strict=False)]

    def f1_at(threshold):
        taken = [{*map(tuple, decode(one.probabilities, threshold).tolist())} for one in answers]
        true = [{*map(tuple, rna.pairs.tolist())} for rna in RNAS[:3]]
        return np.mean([2 * len(a & b) / (len(a) + len(b)) for a, b in zip(taken, true, strict=True)])

    threshold, best = choose_threshold(RNAS[:3], answers)
    assert best == pytest.approx(f1_at(threshold)) and best > 0.8
    assert best >= max(f1_at(step * scale + offset) for step in np.linspace(0, 1, 60)) - 1e-9


class TestScores:
    MAPS = tuple(np.triu(40 * matrix(rna) - 30) for rna in RNAS)

    def test_without_a_threshold_they_have_an_average_precision_alone(self):
        scored, as_probabilities = bench.score(RNAS, self.MAPS, scores=True), bench.score(RNAS, map(matrix, RNAS))
        assert scored.metrics == {"bp_average_precision": as_probabilities.metrics["bp_average_precision"]}
        assert scored.threshold is None and scored.precision_recall is None

    def test_on_a_task_validation_rnas_choose_it_and_nothing_is_taken_for_a_probability(self):
        rnas = folded(1, 40)
        write_table("true.csv", rnas)
        write("bench.toml", '[tasks.mine]\ndata = "true.csv"\nsplit = "kfold"\nfolds = 2\n')
        maps = {rna.sequence: np.triu(40 * matrix(rna) - 30) for rna in rnas}
        result = bench.evaluate(maps.__getitem__, "mine", name="attention", scores=True)
        assert result.metrics["bp_f1"].value == pytest.approx(f1(rnas))
        assert all(one.chosen == "validation" and one.threshold < -4.4 for one in result.decoding)
        assert result.precision_recall is None and "shadow_auc" not in result.metrics

    @pytest.mark.parametrize(
        ("settings", "message"),
        [({}, "--scores"), ({"threshold": -10}, "scores = true"), ({"scores": True, "logits": True}, "leave out")],
    )
    def test_refusals(self, settings, message):
        with pytest.raises(UserError, match=message):
            bench.score(RNAS, self.MAPS, **settings)


def test_unnamed_dms_is_noticed_in_memory_too():
    def measured(reagent):
        values = [np.array([0.9 if base in "AC" else 0.1 for base in rna.sequence]) for rna in RNAS]
        noise = [np.linspace(0, 0.05, len(one)) for one in values]
        return [
            Rna(rna.id, rna.sequence, rna.pairs[:0], reactivity=one + more, reagent=reagent)
            for rna, one, more in zip(RNAS, values, noise, strict=True)
        ]

    with pytest.raises(UserError, match="as they do with DMS"):
        bench.score(measured(None), TRUE)
    assert bench.score(measured("DMS"), TRUE).coverage.predicted == len(RNAS)
