"""Encoders are given their input as their makers gave it."""

import numpy as np
import pytest
import torch
import transformers
from helpers import local_only, save_checkpoint, write
from making import model

from bench.data.sources import Sources
from bench.models.base import Context
from bench.models.encoders.tokens import InputConventions, Speller
from bench.models.registry import built_in_models
from bench.structure import Query

pytestmark = pytest.mark.xdist_group("transformers")


def conventions(made):
    return made.model_dump(include=set(InputConventions.model_fields))


@pytest.mark.parametrize("how", [{}, {"batch_size": 2}, {"device": "cpu:0"}])
def test_rnabert_gives_its_makers_embeddings(data_dir, how):
    makers = np.load(local_only(data_dir / "rnabert_embeddings.npz"))
    rnabert = model("rnabert", id=str(data_dir / "rnabert"), **how).for_task("toy", Sources())
    found = rnabert.embed([Query("x", sequence) for sequence in makers], Context())
    for ours, theirs in zip(found, makers.values(), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


@pytest.mark.parametrize("weights", ["", "-untrained"])
@pytest.mark.parametrize(
    "name, architecture, tokens, first_base",
    [
        ("rnabert", "RnaBert", [*"GANRC", *["<pad>"] * 435], 0),
        ("rnamsm", "RnaMsm", ["<cls>", *"GAXXC"], 1),
        ("rnaernie", "RnaErnie", ["<cls>", *"GANRC", "<eos>"], 1),
    ],
)
def test_the_tokens_that_reach_the_encoder(name, architecture, tokens, first_base, weights):
    _, tokenizer = save_checkpoint("checkpoint", architecture, **{"multiple": 8} if name == "rnabert" else {})
    made = model(name + weights, id="checkpoint").for_task("toy", Sources())
    loader = made._loader()
    encoder = loader.untrained(0, torch.float32) if weights else loader.pretrained(torch.float32)
    ids = torch.tensor([tokenizer.convert_tokens_to_ids(tokens)])
    with torch.no_grad():
        hidden = encoder(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state[0]
    (found,) = made.embed([Query("x", "GANRC")], Context())
    np.testing.assert_allclose(found, hidden[first_base : first_base + 5], atol=1e-5)


def test_twins_and_other_names_for_a_checkpoint_share_its_conventions():
    for name, table in built_in_models().items():
        if table["kind"] == "huggingface" and not {"weights", "readout"} & set(table):
            others = [model(f"{name}-untrained", layer=0), model(kind="huggingface", id=table["id"])]
            others += [model(f"{name}-dependency"), model(f"{name}-untrained-dependency")]
            assert list(map(conventions, others)) == [conventions(model(name))] * 4
    own = model(kind="huggingface", id="multimolecule/rnabert", start_token=True)
    assert own.start_token and own.identity()["pad_to"] == 440


def test_the_committed_twins_key_has_none_of_them():
    assert set(model("rnafm-untrained", layer=0).identity()) == {"kind", "id", "weights", "layer", "architecture"}


def test_a_dna_encoder_is_given_t_for_u():
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"ACGTN"]
    write("dna/vocab.txt", "\n".join(vocabulary))
    tokenizer = transformers.BertTokenizer.from_pretrained("dna", do_lower_case=False)
    tokens = Speller(tokenizer, InputConventions(alphabet="dna", separator=" ")).tokens("GAURC")
    assert [vocabulary[one] for one in tokens.ids] == ["[CLS]", *"GATNC", "[SEP]"]
    assert (tokens.of_base, tokens.unknown, tokens.sent_as_n) == ([1, 2, 3, 4, 5], 0, 1)
