"""Real transformers and multimolecule classes on small random checkpoints, and real weights of a text encoder."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from helpers import save_checkpoint, write

from bench.data.sources import Sources
from bench.errors import UserError
from bench.models.base import Context
from bench.models.encoders.tokens import InputConventions, Speller
from bench.models.registry import make_models
from bench.structure import Query

pytestmark = pytest.mark.xdist_group("transformers")
ARCHITECTURES = ["RnaFm", "RiNALMo", "ErnieRna", "RnaBert", "RnaMsm", "RnaErnie", "SpliceBert"]
QUERIES = [Query(str(n), text) for n, text in enumerate(["GGGAAACCC", "GAAANC", "CCCAAAGGG", "ACGUACGUACGU", "GAUAUC"])]


def model(id="checkpoint", **table):
    (made,) = make_models("m", {"kind": "huggingface", "id": id, **table}).values()
    return made.for_task("toy", Sources())


def embed(threads=1, **table):
    return list(model(**table).embed(QUERIES, Context(threads)))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_one_vector_per_nucleotide_from_each_built_in_architecture(architecture):
    encoder, tokenizer = save_checkpoint(
        "checkpoint", architecture, **({"multiple": 8} if architecture == "RnaBert" else {})
    )
    alone, threaded, batched, first = embed(), embed(threads=3), embed(batch_size=4), embed(layer=0)
    for index, query in enumerate(QUERIES):
        with torch.no_grad():
            expected = encoder(**tokenizer(query.sequence, return_tensors="pt")).last_hidden_state[0, 1:-1]
        assert alone[index].shape == first[index].shape == (len(query.sequence), 16)
        np.testing.assert_allclose(alone[index], expected, atol=1e-5)
        np.testing.assert_allclose(batched[index], expected, atol=1e-5)
        assert np.array_equal(alone[index], threaded[index]) and not np.allclose(alone[index], first[index])


def test_missing_encoder_weights_are_an_error_but_a_missing_pooler_is_not():
    save_checkpoint("checkpoint")

    def drop(part):
        weights = safetensors.torch.load(Path("checkpoint/model.safetensors").read_bytes())
        write(
            "checkpoint/model.safetensors", safetensors.torch.save({k: v for k, v in weights.items() if part not in k})
        )

    drop("pooler")
    assert len(embed()) == len(QUERIES)
    drop("layer.1.")
    with pytest.raises(UserError, match=r"lacks \d+ encoder weights, such as .*layer\.1\."):
        embed()


def test_limits_layers_and_unknown_tokens():
    save_checkpoint("checkpoint", "RnaErnie", {"alphabet": "nucleobase"}, max_position_embeddings=40)
    assert model().max_length == 38 and model().inspect(QUERIES) == {"unknown_tokens": 1}
    with pytest.raises(UserError, match=r"no layer 3; its layers are 0 .* to 2"):
        embed(layer=3)
    with pytest.raises(UserError, match="fails on 62 tokens; is max_length too high"):
        next(model(max_length=60).embed([Query("long", "A" * 60)], Context()))
    with pytest.raises(UserError, match="device = 'abacus' cannot be used"):
        embed(device="abacus")


def test_multi_base_tokens_are_mapped_back_or_refused():
    from multimolecule import RnaTokenizer

    def tokenise(tokenizer, sequence, **conventions):
        return Speller(tokenizer, InputConventions(**conventions)).tokens(sequence)

    assert tokenise(RnaTokenizer(codon=True), "GGGAAA").of_base == [1, 1, 1, 2, 2, 2]
    with pytest.raises(UserError, match="cannot be mapped back"):
        tokenise(RnaTokenizer(nmers=3), "GGGAAA")
    with pytest.raises(UserError, match="multiple of 3"):
        tokenise(RnaTokenizer(codon=True), "GGGA")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "gg", "##g", "##aaa", "g", "a"]
    pieces = transformers.BertTokenizer({word: number for number, word in enumerate(words)}, do_lower_case=True)
    assert tokenise(pieces, "GGGAAA").of_base == [1, 1, 2, 3, 3, 3]
    assert tokenise(pieces, "GAU", separator=" ").unknown == 1
    with pytest.raises(UserError, match="one unknown token swallows several bases"):
        tokenise(pieces, "GAU")


def test_remote_code_runs_only_if_the_config_says_so():
    write("checkpoint/config.json", json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    write("checkpoint/own.py", "open('ran', 'w').close()")
    with pytest.raises(UserError, match="trust_remote_code = true"):
        embed()
    assert not Path("ran").exists()


def test_real_weights_from_the_hub():
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        pinned = model(name, separator=" ")
    except UserError as error:
        pytest.skip(f"the hub is out of reach: {error}")
    tokens = transformers.AutoTokenizer.from_pretrained(name)("G G G A A A C C C", return_tensors="pt")
    with torch.no_grad():
        expected = transformers.AutoModel.from_pretrained(name)(**tokens).last_hidden_state[0, 1:-1]
    np.testing.assert_allclose(next(pinned.embed(QUERIES, Context())), expected, atol=1e-4)
    assert len(pinned.fingerprint().partition("@")[2]) == 40 and pinned.max_length == 510


def test_code_from_another_repository_is_part_of_the_checkpoint(monkeypatch):
    write("checkpoint/config.json", json.dumps({"model_type": "own", "auto_map": {"AutoModel": "lab/code--own.Net"}}))
    seen = set()
    for commit in ("a" * 40, "b" * 40):
        file = write(f"hub/{commit}/own.py", "")
        monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, file=file, **options: file)
        seen.add(model().fingerprint())
    for text in ("scale = 1", "scale = 2"):  # transformers takes a folder of that name first
        write("lab/code/own.py", text)
        seen.add(model().fingerprint())
    assert len(seen) == 4


def test_all_layers_of_an_architecture_that_leaves_its_depth_at_the_default():
    table = {"kind": "huggingface", "id": "x", "weights": "random", "architecture": {"model_type": "rnabert"}}
    layers = make_models("m", table | {"layer": "all"})
    assert list(layers) == [f"m-layer{layer}" for layer in range(7)]
    assert layers["m-layer6"].for_task("toy", Sources()).describe()["encoder"]["last_layer"] == 6
