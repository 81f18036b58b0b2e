"""The dependency map, against its definition written out cell by cell."""

from itertools import product

import numpy as np
import pytest
import torch
import transformers
from helpers import save_checkpoint, write
from scipy.special import logit, softmax
from test_huggingface import ARCHITECTURES, model

from bench.errors import UserError
from bench.models.base import Context
from bench.models.gate.meeting import Meeting
from bench.reading.options import MatrixOptions
from bench.structure import Prediction, Query, Rna

pytestmark = pytest.mark.xdist_group("transformers")
RNA = Query("x", "GGANAUCCA")


def by_definition(logits_of, sequence):
    def log_odds(text):
        return logit(softmax(np.asarray(logits_of(text), dtype=np.float64), axis=1))

    cells = np.zeros((len(sequence),) * 2)
    for i, base in product(range(len(sequence)), "ACGU"):
        change = np.abs(log_odds(sequence[:i] + base + sequence[i + 1 :]) - log_odds(sequence))
        cells[i] = np.maximum(cells[i], change.max(axis=1))
    cells = (cells + cells.T) / 2
    for i, j in product(range(len(sequence)), repeat=2):
        cells[i, j] *= abs(j - i) >= 4
    return cells - np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_map_of_each_built_in_architecture(architecture):
    sizes = {"initializer_range": 0.3} | ({"multiple": 8} if architecture == "RnaBert" else {})
    encoder, tokenizer = save_checkpoint("checkpoint", architecture, **sizes)
    network = transformers.AutoModelForMaskedLM.from_config(encoder.config).eval()
    network.lm_head.bias.data.normal_()
    network.save_pretrained("checkpoint")

    @torch.no_grad()
    def logits_of(text):
        logits = network(**tokenizer(text, return_tensors="pt")).logits
        return logits.reshape(len(text) + 2, -1)[1:-1, tokenizer.convert_tokens_to_ids(list("ACGU"))]

    mapped, expected = model(readout="dependency"), by_definition(logits_of, RNA.sequence)
    found, threaded = (next(mapped.predict([RNA], Context(threads))) for threads in (1, 3))
    np.testing.assert_allclose(found.probabilities, expected, atol=1e-3 * expected.max())
    assert found.scores and np.array_equal(found.probabilities, threaded.probabilities)
    assert mapped.terms().chooses_threshold and mapped.terms().protocol == "predictor"
    assert mapped.describe()["encoder"] == model().describe()["encoder"]
    assert model(**mapped.describe()["settings"]).identity() == mapped.identity()


def test_a_map_is_never_refused_as_cut_in_the_wrong_place():
    save_checkpoint("checkpoint")
    rna = Rna("a", "A" + "GA" * 5 + "AAAC" * 5 + "A", np.array([(1 + 2 * k, 30 - 4 * k) for k in range(5)]))
    mapped = model(readout="dependency")
    meetings = [Meeting([rna], options, "map") for options in (mapped, MatrixOptions())]
    for meeting in meetings:
        meeting.add("a", Prediction(rna.pairs + 1, decoded=True))
    meetings[0].check()
    with pytest.raises(UserError, match="cut in the wrong place"):
        meetings[1].check()


def test_a_twin_has_a_map_and_a_stated_threshold_is_used():
    save_checkpoint("checkpoint")
    twin = model(readout="dependency", weights="random", threshold=-1e9)
    assert len(next(twin.predict([RNA], Context())).pairs) > 0 and not twin.terms().chooses_threshold


def test_a_model_without_a_trained_head_or_with_longer_tokens_is_refused():
    def refused(message):
        with pytest.raises(UserError, match=message):
            next(model(readout="dependency").predict([RNA], Context()))

    save_checkpoint("checkpoint")
    refused(r"lacks \d+ masked-LM weights")
    transformers.GPT2Config(n_layer=1).save_pretrained("checkpoint")
    refused("has no masked-LM head")
    save_checkpoint("checkpoint", "RnaErnie", {"codon": True})
    refused("has tokens of several bases")


@pytest.mark.parametrize(
    "keys", [{"layer": 1, "readout": "dependency"}, {"with_bases": True, "readout": "dependency"}, {"threshold": 1}]
)
def test_keys_of_the_other_reading_are_refused(keys):
    write("checkpoint/config.json", "{}")
    with pytest.raises(UserError, match='readout = "dependency"'):
        model(**keys)
