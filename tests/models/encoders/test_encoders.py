"""Untrained twins, batches and devices, real tokenizers, and the estimate of what a run will cost."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from helpers import require, save_checkpoint, write
from test_huggingface import ARCHITECTURES, QUERIES, embed, model

from bench.data.sources import Sources
from bench.errors import UserError
from bench.models.base import Context
from bench.models.encoders import cost
from bench.models.encoders.encoding import Encoder
from bench.models.encoders.huggingface import hidden_states
from bench.models.encoders.seeding import seeded
from bench.models.encoders.tokens import InputConventions, Speller
from bench.models.registry import built_in_models, make_models
from bench.structure import Query

pytestmark = pytest.mark.xdist_group("transformers")


def checkpoint(architecture, **config):
    return save_checkpoint(
        "checkpoint", architecture, **config | ({"multiple": 8} if architecture == "RnaBert" else {})
    )


def encoder_of(module, layers=(-1,), batch_size=1, padding_id=None):
    encoder = Encoder(module, partial(hidden_states, layers), "cpu", batch_size)
    if padding_id is not None:
        encoder.padding_id, encoder.batches.ragged = padding_id, True
    return encoder


def same(first, second):
    return all(np.array_equal(a, b) for a, b in zip(first, second, strict=True))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_twin_has_the_architectures_own_seeded_weights_and_reads_none(architecture):
    _, tokenizer = checkpoint(architecture)
    Path("checkpoint/model.safetensors").unlink()
    torch.manual_seed(3)
    expected = transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained("checkpoint")).eval()
    callers_state = torch.get_rng_state()
    twin = embed(weights="random", seed=3)
    assert torch.equal(torch.get_rng_state(), callers_state)
    with torch.no_grad():
        hidden = expected(**tokenizer(QUERIES[0].sequence, return_tensors="pt")).last_hidden_state
    np.testing.assert_allclose(twin[0], hidden[0, 1:-1], atol=1e-5)
    assert not same(twin, embed(weights="random"))


def test_another_threads_draws_do_not_change_seeded_weights():
    def weights(meanwhile):
        with seeded(0), ThreadPoolExecutor(1) as other:
            other.submit(meanwhile).result()
            return torch.cat([torch.nn.Linear(3, 3).weight, torch.nn.Embedding(3, 3).weight])

    assert torch.equal(weights(lambda: torch.rand(5)), weights(lambda: None))


def test_a_twin_is_never_described_as_the_trained_model():
    (twin,) = make_models("rnafm", {"weights": "random"}).values()
    assert (twin.role, twin.training_data) == ("control", [])
    assert twin.title.startswith("Untrained") and "untrained" in twin.description
    for name, table in built_in_models().items():
        if table["kind"] == "huggingface" and not {"weights", "readout"} & set(table):
            assert built_in_models()[f"{name}-untrained"]["id"] == table["id"]
            assert built_in_models()[f"{name}-untrained"].get("max_length") == table.get("max_length")
    with pytest.raises(UserError, match='only for weights = "random"'):
        make_models("rnafm", {"seed": 1})


def test_rnafm_untrained_is_multimolecules_default_and_is_planned_without_it(monkeypatch):
    import multimolecule

    sizes = built_in_models()["rnafm-untrained"]["architecture"]
    assert sizes == {key: getattr(multimolecule.RnaFmConfig(), key) for key in sizes}
    monkeypatch.setattr("bench.models.encoders.loading.find_spec", lambda name: None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    layers = [one.for_task("atlas", Sources()) for one in make_models("rnafm-untrained", {}).values()]
    assert [one.describe()["encoder"]["layer"] for one in layers] == [0, 4, 8, 12]
    assert {one.fingerprint() for one in layers} == {"no checkpoint"}


@pytest.mark.parametrize("architecture", [*ARCHITECTURES, "ConvBert"])
def test_padding_is_used_only_where_it_changes_nothing(architecture):
    leaks = architecture == "ConvBert"  # its convolutions read past the mask
    module, tokenizer = checkpoint("RnaFm" if leaks else architecture, initializer_range=0.2)
    if leaks:
        sizes = {"embedding_size": 16, "hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}
        config = transformers.ConvBertConfig(vocab_size=28, num_hidden_layers=2, initializer_range=0.2, **sizes)
        module = transformers.ConvBertModel(config).eval()
    rnas = [Speller(tokenizer, InputConventions()).tokens(query.sequence) for query in QUERIES]
    alone = list(encoder_of(module, [0, 1, 2]).stream(rnas, 1))

    def unchanged(encoder):
        return all(np.allclose(a, b, atol=1e-4) for a, b in zip(alone, encoder.stream(rnas, 1), strict=True))

    checked, regardless = encoder_of(module, [0, 1, 2], 4), encoder_of(module, [0, 1, 2], 4, tokenizer.pad_token_id)
    checked.pad_if_harmless(tokenizer.pad_token_id, rnas[1], rnas[3])
    assert unchanged(checked)
    assert checked.batches.ragged == unchanged(regardless) == (not leaks)


def test_off_the_cpu_rnas_of_different_lengths_share_a_batch(monkeypatch):
    checkpoint("RiNALMo")
    expected, shapes = embed(), []

    def watching(self, ids, mask, run=Encoder._call):
        shapes.append(tuple(ids.shape))
        return run(self, ids, mask)

    monkeypatch.setattr(Encoder, "_call", watching)
    for one, found in zip(expected, embed(device="cpu:0"), strict=True):  # any name but "cpu" takes a GPU's path
        np.testing.assert_allclose(found, one, atol=1e-5)
    assert shapes == [(1, 8), (1, 14), (5, 14)]  # the check, then one batch


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory (MPS allocated")])
def test_a_batch_is_halved_when_memory_runs_out(error):
    module, tokenizer = checkpoint("RnaFm")
    rnas = [Speller(tokenizer, InputConventions()).tokens("GC" * half) for half in range(3, 13)]
    expected = list(encoder_of(module).stream(rnas, 1))
    room, sizes = [3], []

    def allocate(module, arguments, keywords):
        sizes.append(len(keywords["input_ids"]))
        if sizes[-1] > room[0]:
            raise error

    module.register_forward_pre_hook(allocate, with_kwargs=True)
    encoder = encoder_of(module, batch_size=8, padding_id=tokenizer.pad_token_id)
    for one, found in zip(expected, encoder.stream(rnas, 1), strict=True):
        np.testing.assert_allclose(found, one, atol=1e-5)
    assert sizes == [8, 4, 2, 2, 2, 2, 2]
    room[0] = 0
    with pytest.raises(UserError, match="one RNA of 8 tokens does not fit"):
        list(encoder.stream(rnas, 1))


@pytest.mark.parametrize("weights", ["pretrained", "random"])
def test_the_dtype_is_used_keyed_and_recorded_and_the_device_is_not_keyed(weights):
    checkpoint("RnaFm")
    exact, rough = embed(weights=weights), embed(weights=weights, dtype="bfloat16", device="auto")
    assert rough[0].dtype == np.float32 and 1e-4 < np.abs(rough[0] - exact[0]).max() < 0.1
    assert model(dtype="bfloat16").identity() != model().identity() == model(device="auto").identity()
    assert model().describe()["settings"]["dtype"] == "float32"


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_runs_in_half_precision(architecture):
    checkpoint(architecture)
    for weights in ("pretrained", "random"):
        exact = embed(weights=weights)[0]
        for dtype in ("bfloat16", "float16"):
            assert 0 < np.linalg.norm(embed(weights=weights, dtype=dtype)[0] - exact) < 0.05 * np.linalg.norm(exact)


def test_a_failure_on_a_short_rna_does_not_blame_max_length():
    module, tokenizer = checkpoint("RnaFm")
    module.register_forward_pre_hook(lambda *_: torch.ones(2) @ torch.ones(3))
    with pytest.raises(UserError, match=r"^the encoder fails on 5 tokens \(inconsistent"):
        list(encoder_of(module).stream([Speller(tokenizer, InputConventions()).tokens("GAC")], 1))


@pytest.mark.parametrize("bases, unknown", [("ACGUN", 0), ("ACGU", 2)])
def test_codes_that_the_vocabulary_lacks_are_sent_as_n(bases, unknown):
    words = ["<cls>", "<pad>", "<eos>", "<unk>", *bases, "<mask>"]
    transformers.EsmTokenizer(str(write("vocab.txt", "\n".join(words)))).save_pretrained("checkpoint")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.EsmConfig(vocab_size=len(words), pad_token_id=1, max_position_embeddings=30, **sizes)
    transformers.EsmModel(config).save_pretrained("checkpoint")
    coded, plain = Query("coded", "GGRYKACSC"), Query("plain", "GGNNNACNC")
    assert model().inspect([coded]) == {"unknown_tokens": unknown, "codes_sent_as_n": 4}
    first, second, longest = model().embed([coded, plain, Query("long", "A" * model().max_length)], Context())
    assert first.shape == (9, 16) and np.array_equal(first, second) and len(longest) == 26


def from_the_hub(name, **table):
    try:
        return model(name, **table)
    except UserError as error:
        require(False, f"the hub is out of reach: {error}")


def test_roberta_takes_as_many_bases_as_its_offset_positions_allow():
    name = "FacebookAI/roberta-base"
    pinned = from_the_hub(name, separator=" ")
    Path("checkpoint").mkdir()
    for file in ("config.json", "vocab.json", "merges.txt", "model.safetensors"):  # no tokenizer_config.json to say 512
        Path("checkpoint", file).symlink_to(huggingface_hub.hf_hub_download(name, file))
    local = model(separator=" ")
    assert pinned.max_length == local.max_length == 510
    assert next(local.embed([Query("long", "GCAUN" * 102)], Context())).shape == (510, 768)


@pytest.mark.parametrize("separator", ["", " "])
def test_t5_uses_its_encoder_and_its_lone_word_starts_are_no_bases(separator):
    name, sequence = "google-t5/t5-small", "XUUGCAAGGCYU"
    pinned, tokenizer = from_the_hub(name, separator=separator), transformers.AutoTokenizer.from_pretrained(name)
    tokens = tokenizer(separator.join(sequence), return_tensors="pt")
    pieces = tokenizer.convert_ids_to_tokens(tokens["input_ids"][0])[:-1]
    assert "▁" in pieces
    with torch.no_grad():
        hidden = transformers.T5EncoderModel.from_pretrained(name)(**tokens).last_hidden_state[0]
    expected = [hidden[position] for position, piece in enumerate(pieces) for _ in piece.lstrip("▁")]
    np.testing.assert_allclose(next(pinned.embed([Query("x", sequence)], Context())), expected, atol=1e-4)
    assert pinned.describe()["encoder"]["last_layer"] == 6


def test_a_twin_and_a_forecast_download_no_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    name = "sentence-transformers/all-MiniLM-L6-v2"
    trained, twin = from_the_hub(name, separator=" "), model(name, separator=" ", weights="random")
    assert trained.forecast(QUERIES)[0] == "It downloads 90.9 MB of weights."
    assert twin.forecast(QUERIES)[0] == "It downloads no weights."
    assert twin.forecast(QUERIES)[1:] == trained.forecast(QUERIES)[1:]  # the same shapes cost the same
    assert next(twin.embed(QUERIES, Context())).shape == (9, 384)
    ours, theirs = twin.describe()["encoder"], trained.describe()["encoder"]
    assert {key for key in ours if ours[key] != theirs[key]} == {"untrained", "weights"}
    assert 0 < sum(file.stat().st_size for file in (tmp_path / "hub").rglob("*") if file.is_file()) < 5e6


def test_the_forecast_grows_with_the_work(monkeypatch):
    monkeypatch.setattr(cost, "_operations_a_second", lambda *shape: 1e10)  # the real rate varies with the load
    monkeypatch.setattr(cost, "cores", lambda: 4)
    rnas = [Query(str(number), f"{number:0200b}".translate({48: "G", 49: "C"})) for number in range(1000)]
    last = make_models("rnafm-untrained", {"layer": 12})["rnafm-untrained"].forecast(rnas)
    swept = make_models("rnafm-untrained", {"layer": "all"})["rnafm-untrained-layer3"].forecast(rnas)
    # Two operations for each of 99 M weights and 200,000 bases, and 1.2e12 of attention, make 4.1e13.
    assert "On 4 cores, about 17 min to embed 1,000 RNAs" in last[1]
    assert "On 4 cores, about 34 min for a fold's two passes" in swept[1]
    assert "up to about 32 min for a fold's 13 probes on 4 cores" in swept[1]  # each takes 600 s of one
    elsewhere = make_models("rnafm-untrained", {"layer": 12, "device": "cpu:0"})["rnafm-untrained"].forecast(rnas)
    assert "On cpu:0, about 2.3 h for a fold's two passes" in elsewhere[1]
    (mapped,) = make_models("rnafm-untrained-dependency", {}).values()
    assert "On 4 cores, about 102 min for the 6,010 passes" in mapped.forecast(rnas[:10])[1]
    assert "512.0 MB" in last[2]  # 200,000 bases, 640 wide
    assert "332.8 MB" in swept[2] and "42.6 MB" in swept[2]  # 13 layers, 32 wide; and their 640 x 640 sums


def test_layers_that_cannot_be_listed_fail_their_own_model_and_not_the_config():
    write("checkpoint/config.json", json.dumps({"model_type": "bert"}))
    (unlisted,) = make_models("m", {"kind": "huggingface", "id": "checkpoint", "layer": "all"}).values()
    with pytest.raises(UserError, match="gives no number of layers"):
        unlisted.for_task("toy", Sources())
    shutil.rmtree("checkpoint")
    checkpoint("RnaFm")
    layers = make_models("m", {"kind": "huggingface", "id": "checkpoint", "layer": [1, 9, -1]})
    assert layers["m-layer1"].for_task("toy", Sources()).layers() == [1, -1]
    with pytest.raises(UserError, match="no layer 9"):
        layers["m-layer9"].for_task("toy", Sources())
