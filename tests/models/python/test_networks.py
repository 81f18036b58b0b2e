"""PyTorch modules as models: how they are called, and their layers, batches, checkpoints, twins and maps."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import QUICK, TOY_TASK, run_config, write
from making import QUERIES, model

import bench as api
from bench.analysis.series import readings, twins
from bench.errors import UserError
from bench.models.base import Context
from bench.models.python.objects import Python
from bench.models.registry import check_twin
from bench.structure import Query

MIXED = [Query(str(length), "GCAU"[length % 4] * length) for length in (9, 5, 12, 6, 11, 7, 10, 8)]


def live(given, **settings):
    return Python.wrapping(given, "m", **settings).variants("m")["m"]


def tokens(sequence):
    return torch.tensor(["ACGU".find(base) % 5 for base in sequence])


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.table, self.drop, self.mix = (
            torch.nn.Embedding(5, 6),
            torch.nn.Dropout(),
            torch.nn.Conv1d(6, 6, 5, padding=2),
        )
        self.calls = []

    def embed(self, sequence):
        self.calls.append((self.drop.training, torch.is_grad_enabled()))
        first = self.drop(self.table(tokens(sequence)))
        return [first, self.mix(first.T).T.tanh()]


class Wrapper:
    def __init__(self, net):
        self.net = net

    def embed(self, sequence):
        return self.net.embed(sequence)


@pytest.mark.parametrize("wrap", [lambda net: net, Wrapper])
def test_a_module_is_called_in_eval_mode_without_gradients_and_left_as_it_came(wrap):
    net = Net()
    net.mix.eval()
    context = Context()
    first, again = live(wrap(net)).embed(QUERIES[:1] * 2, context)
    assert np.array_equal(first, again) and net.calls == [(False, False)] * 2
    assert [part.training for part in net.modules()] == [True, True, True, False]
    assert context.parameter_count == 5 * 6 + 6 * 6 * 5 + 6


def test_so_is_one_that_a_function_uses_even_if_it_fails():
    net = Net()
    with pytest.raises(ZeroDivisionError):
        next(live(lambda sequence: len(net.embed(sequence)) / 0).predict(QUERIES, Context()))
    assert net.calls == [(False, False)] and net.drop.training


def test_device_moves_a_module_and_the_default_leaves_it():
    class Where(torch.nn.Linear):
        def predict(self, sequence):
            seen.append(self.weight.device.type)

    seen, net = [], Where(1, 1)
    for settings in ({}, {"device": "meta"}, {}):
        next(live(net, **settings).predict(QUERIES, Context()))
    assert seen == ["cpu", "meta", "meta"]


def test_a_layer_called_embed_is_no_method():
    class Folder(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.embed = torch.nn.Embedding(5, 2)

        def forward(self, sequence):
            return [(0, len(sequence) - 1)]

    assert next(live(Folder()).predict(QUERIES, Context())).pairs.tolist() == [[0, 8]]


def test_an_object_that_embeds_and_predicts_must_say_which_is_meant():
    class Both(Net):
        fit = predict = print

    with pytest.raises(UserError, match=r"say which is meant: methods = \['embed'\] .* = \['fit', 'predict'\]"):
        live(Both())
    assert live(Both(), methods=["embed"]).terms().protocol == "probe"
    assert live(Both(), methods=["fit", "predict"]).terms().learns_from == "task"


def embedder(function, name="embed"):
    return type("Embedder", (), {name: staticmethod(function)})()


def test_trim_and_padded_apply_to_vectors_and_other_options_are_refused():
    rows = embedder(lambda sequence: np.arange(len(sequence) + 2)[:, None])
    assert next(live(rows, trim=[1, 1]).embed(QUERIES[1:], Context())).ravel().tolist() == [1, 2, 3, 4, 5, 6]
    assert next(live(rows, padded=True).embed(QUERIES[1:], Context())).ravel().tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(UserError, match=r"id '007': 8 rows for 6 nucleotides.*trim = \[1, 1\]"):
        next(live(rows).embed(QUERIES[1:], Context()))
    with pytest.raises(UserError, match="cannot use logits"):
        live(rows, logits=True)
    with pytest.raises(UserError, match="gives predictions, which cannot use layer"):
        live(lambda sequence: [], layer=2)


@pytest.mark.parametrize(
    "form", [lambda a: a, list, np.ndarray.tolist, torch.tensor, lambda a: tuple(torch.tensor(a)[:, None])]
)
def test_layers_in_each_form(form):
    layers = embedder(lambda sequence: form(np.arange(3.0)[:, None, None] * np.ones((len(sequence), 2))))
    assert next(live(layers).embed(QUERIES, Context())).tolist() == [[2, 2]] * 9
    assert next(live(layers, layer=1).embed(QUERIES, Context())).tolist() == [[1, 1]] * 9
    with pytest.raises(UserError, match="no layer 3"):
        live(layers, layer=3).for_task("toy", None)


@pytest.mark.parametrize("buffer", [np.zeros((6, 2), "f4"), torch.zeros(6, 2)])
def test_vectors_are_copied_on_receipt(buffer):
    def embed(sequence):
        buffer[:] = buffer + 1
        return buffer

    for given in (embedder(embed), embedder(lambda sequences: map(embed, sequences), "embed_batch")):
        first, second = live(given).embed(QUERIES[1:] * 2, Context())
        assert (second - first == 1).all()


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory (MPS allocated")])
def test_batches_are_sorted_and_halved_and_answers_come_back_in_order(error):
    batches = []

    def predict_batch(sequences):
        batches.append(list(map(len, sequences)))
        if len(sequences) > 3:
            raise error
        return [[(0, len(sequence) - 1)] for sequence in sequences]

    answers = live(embedder(predict_batch, "predict_batch"), batch_size=6).predict(MIXED, Context())
    assert [answer.pairs[0, 1] + 1 for answer in answers] == [len(query.sequence) for query in MIXED]
    assert batches == [[5, 6, 7, 8, 9, 10], [5, 6, 7], [8, 9, 10], [11, 12]]


def test_batches_are_sized_by_tokens_and_need_an_answer_for_each():
    sizes = []
    given = embedder(lambda sequences: sizes.append(len(sequences)) or [None] * len(sequences), "predict_batch")
    list(live(given).predict([Query("x", "A" * length) for length in [100] * 10 + [500] * 3], Context()))
    assert sizes == [10, 2, 1]
    with pytest.raises(UserError, match="predict_batch gave 1 answers for 8 sequences"):
        next(live(embedder(lambda sequences: [None], "predict_batch")).predict(MIXED, Context()))


def test_every_layer_and_seed_of_a_live_object_from_two_passes(toy):
    write("bench.toml", TOY_TASK + QUICK)
    net = Net()
    last = api.evaluate(net, "toy", name="m", layer="all", with_bases=True, seeds=2)
    assert last.model.name == "m-layer1" and len(last.seeds.values) == 2 and last.model.parameter_count == 216
    assert len(net.calls) == 1 + last.training[0].train_size + len(toy)  # one to count its layers
    alone = api.evaluate(net, "toy", name="alone")
    assert alone.training[0].curves == last.training[0].curves
    found = readings(last, api.load_results())
    assert {name: one.model.name for name, one in found.items()} == {
        "probe": "m-layer1",
        "with-bases": "m-layer1-with-bases",
    }
    assert api.evaluate(Net(), "toy", name="other").model.encoder.weights != alone.model.encoder.weights


def test_a_representation_whose_vectors_come_out_the_same_keeps_its_probe(toy, monkeypatch):
    from bench.probe import fitting

    write("bench.toml", TOY_TASK + QUICK)
    trainings, train = [], fitting.train_head
    monkeypatch.setattr(fitting, "train_head", lambda *arguments: trainings.append(1) or train(*arguments))
    net, counts = Net(), []
    for given in (net, net, Net()):
        api.evaluate(given, "toy", name="m")
        counts.append(len(trainings))
    assert counts == [1, 1, 2] and len(net.calls) == 2 * len(toy)


PAIRING = '''
import numpy as np

class Pairing:
    """It expects each base to be the complement of the one as far from the other end, as surely as it is trained."""

    def __init__(self, checkpoint=None):
        self.skill = float(open(checkpoint).read()) if checkpoint else 0

    def embed(self, sequence):
        return [[base == one for one in "ACGU"] for base in sequence]

    def logits_batch(self, sequences):
        print(len(sequences), file=open("passes", "a"))
        return [self.skill * np.array(self.embed(sequence))[::-1, ::-1] for sequence in sequences]

def uses(sequence, reactivity, alignment):
    return [(int(reactivity.argmax()), len(alignment) + 3)]
'''
TABLE = 'kind = "python"\nobject = "pairing:Pairing"\n'


def test_checkpoints_a_twin_and_three_readings_from_one_config(toy):
    write("pairing.py", PAIRING), write("run/step-20", "2")
    config = f'{TOY_TASK}{QUICK}[models.m]\n{TABLE}checkpoints = "run/step-*"\nwith_bases = true\n'
    config += f'[models.map]\n{TABLE}checkpoints = "run/step-*"\nreadout = "dependency"\n'
    config += f'[models.twin]\n{TABLE}twin_of = "m"\nrevision = "1"\n'
    assert "passes that the dependency maps of" in "".join(vars(run_config(config, "--dry-run")).values())
    assert not Path("passes").exists()
    printed = run_config(config, "--no-audit").out
    results = {one.model.name: one for one in api.load_results()}
    precision = results["map-step20"].metrics["bp_average_precision"].value
    assert re.search(rf"map-step20 +predictor +{precision:.3f} .* average precision, mean over RNAs", printed)
    found = readings(results["m-step20"], list(results.values()))
    assert [found[name].model.name for name in ("with-bases", "dependency")] == ["m-step20-with-bases", "map-step20"]
    assert [(one.model.name, twin.model.name) for one, twin in twins(list(results.values()))] == [("m-step20", "twin")]
    mapped = results["map-step20"]
    assert mapped.decoding[0].chosen == "validation" and mapped.model.series.step == 20 and not mapped.training
    passes = Path("passes").read_text()
    run_config(config, "--no-audit", "--model", "map", "--results", "results", "--resume")
    assert Path("passes").read_text() == passes and max(map(int, passes.split())) > 20


@pytest.mark.parametrize("where", [{}, {"environment": sys.prefix}])
def test_a_checkpoint_and_further_inputs_reach_the_object_here_and_in_another_environment(where, monkeypatch):
    monkeypatch.delitem(sys.modules, "pairing", raising=False)
    write("pairing.py", PAIRING), write("step-1", "2")
    mapped = model(
        kind="python", object="pairing:Pairing", readout="dependency", checkpoint="step-1", threshold=1, **where
    )
    answer = next(mapped.predict([Query("x", "GGGAAAACCC")], Context()))
    assert answer.pairs.tolist() == [[0, 9], [1, 8], [2, 7]]
    # Six cells in as many rows change by 2 - log 3 + log(2 + e²), and the correction takes a sixth of that.
    assert answer.probabilities[0, 9] == pytest.approx((2 - np.log(3) + np.log(2 + np.e**2)) * 5 / 6)
    given = Query("x", "GGGAAACCC", np.array([0, 0, 9, 0, 0, 0, 0, 0, 0.0]), ("GGGAAACCC",) * 3)
    uses = model(kind="python", object="pairing:uses", inputs=["reactivity", "alignment"], **where)
    assert next(uses.predict([given], Context())).pairs.tolist() == [[2, 6]]


def test_a_twin_draws_the_same_weights_each_time():
    first, second = (next(live(Net, twin_of="m").embed(QUERIES, Context())) for _ in range(2))
    assert np.array_equal(first, second) and live(Net, twin_of="m").role == "control"


@pytest.mark.parametrize(
    "name, message",
    [
        ("mien", "unknown twin_of 'mien'; did you mean 'mine'"),
        *((name, "must name a trained Python model with readout = 'probe'") for name in ("map", "rnafm", "twin")),
    ],
)
def test_a_twin_that_would_pair_with_nothing_is_refused(name, message):
    python = {"kind": "python"}
    tables = {"mine": python, "map": python | {"readout": "dependency"}, "rnafm": {}}
    tables["twin"] = python | {"twin_of": "mine"}
    for table in tables.values():
        check_twin(table, tables)
    with pytest.raises(UserError, match=message):
        check_twin(python | {"twin_of": name}, tables)


def test_embed_gets_the_jobs_cores():
    threads = embedder(lambda sequence: np.full((len(sequence), 1), torch.get_num_threads()))
    assert [next(live(threads).embed(QUERIES, Context(count))).max() for count in (3, 1)] == [3, 1]


@pytest.mark.parametrize(
    "logits, message",
    [(lambda s: np.ones((len(s), 7)), "gives 7 logits a base"), (lambda s: np.full((len(s), 4), np.nan), "hold NaN")],
)
def test_bad_logits_are_refused(logits, message):
    with pytest.raises(UserError, match=message):
        next(live(embedder(logits, "logits"), readout="dependency").predict(QUERIES, Context()))
    with pytest.raises(UserError, match=r"has no logits\(sequence\)"):
        live(Net(), readout="dependency")
