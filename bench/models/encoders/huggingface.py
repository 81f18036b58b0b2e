"""A frozen encoder from the Hugging Face hub or a folder, or its untrained twin."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import NonNegativeInt, PrivateAttr, ValidationInfo, model_validator
from rich.filesize import decimal

from bench.cache import ArrayCache, program_key
from bench.data.sources import Sources
from bench.errors import UserError, located
from bench.hashing import digest
from bench.machine import installed_version
from bench.models.base import Context, Model, Terms
from bench.models.encoders.cost import Workload
from bench.models.encoders.dependency import BASES, Mapped
from bench.models.encoders.hardware import choose_device, torch_map
from bench.models.encoders.language_model import LanguageModel, Layered, check_layer
from bench.models.encoders.loading import Loader
from bench.models.encoders.tokens import TOKENIZER_LIBRARIES, InputConventions, Speller, Tokens
from bench.models.registry import built_in_models
from bench.structure import Query

if TYPE_CHECKING:
    from torch import Tensor

    from bench.models.encoders.encoding import Encoder

_UNTRAINED = "An untrained control: a checkpoint's architecture and tokenizer, with random weights."
_TOKENISED_AHEAD = 512  # RNAs; more than a GPU's next batch


class HuggingFace(InputConventions, LanguageModel):
    checkpoint_key = "id"

    id: str  # a folder, or else a hub id; of an encoder-decoder, the encoder is used
    revision: str | None = None  # a branch, tag or commit on the hub; by default, the main branch
    weights: Literal["pretrained", "random"] = "pretrained"  # "random" makes the untrained twin
    seed: NonNegativeInt = 0  # of a twin's weights
    architecture: dict[str, Any] | None = None  # for a twin: stands in for config.json, so that no file is read
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"  # the precision that the encoder runs in
    device: str = "cpu"  # "auto", or a PyTorch device such as "cuda"; the probe stays on the CPU
    trust_remote_code: bool = False  # whether the checkpoint's own code may run
    threshold: float | Literal["validation"] = "validation"  # for a dependency map: pairs above it count towards F1

    _folder: Path | None = PrivateAttr(None)
    _network: Any = PrivateAttr(None)  # once it is loaded

    @model_validator(mode="before")
    @classmethod
    def _with_known_conventions(cls, table: dict[str, Any]) -> dict[str, Any]:
        """A built-in model's checkpoint is given its input in the same way under any other name."""
        known = next((other for other in built_in_models().values() if other.get("id") == table.get("id")), {})
        return {key: known[key] for key in InputConventions.model_fields if key in known} | table

    @model_validator(mode="after")
    def _check_and_find_folder(self, info: ValidationInfo) -> Self:
        if self.weights != "random" and (self.seed or self.architecture is not None):
            raise ValueError('seed and architecture are only for weights = "random"')
        if self.architecture is not None and not isinstance(self.architecture.get("model_type"), str):
            raise ValueError('architecture needs a model_type, as in architecture = { model_type = "rnafm" }')
        if self.threshold != "validation" and self.readout != "dependency":
            raise ValueError('threshold is only for readout = "dependency"; the probe chooses its own')
        folder = Path(info.context or ".", Path(self.id).expanduser())
        self._folder = folder.absolute() if folder.is_dir() and not self.architecture else None
        return self

    def variants(self, name: str) -> dict[str, Model]:
        model = self.model_copy(update=self._as_untrained()) if self.weights == "random" else self
        if self.readout == "dependency":
            return {name: model._as(HuggingFaceMap)}
        return Layered.variants(model._as(HuggingFaceLayers), name)

    def _as_untrained(self) -> dict[str, Any]:
        """A twin is a control. If its table is the trained model's, the words about that model must not stay."""
        if not self.training_data and not self.training_sequences:
            return {"role": "control", "description": self.description or _UNTRAINED}
        title = self.title and f"Untrained control, shaped like {self.title}"
        nothing_seen: dict[str, Any] = {"training_data": [], "training_sequences": None}
        return {"role": "control", "description": _UNTRAINED, "title": title} | nothing_seen

    def for_task(self, task: str, sources: Sources) -> Model:
        """With the checkpoint's own length limit, unless the config sets one."""
        model = super().for_task(task, sources)
        if "max_length" in self.model_fields_set:
            return model
        return model.model_copy(update={"max_length": self._once("limit", lambda: self._loader().longest_rna(self))})

    def fingerprint(self) -> str:
        return self._loader().fingerprint

    def terms(self) -> Terms:
        return replace(super().terms(), alone=True)

    def last_layer(self) -> int | None:
        return self._once("last layer", self._loader().last_layer)

    def about_weights(self) -> dict[str, Any]:
        untrained, design = self.weights == "random", self._loader().design
        weights = digest([design, self.architecture, self.seed] if untrained else self.fingerprint())
        return {"untrained": untrained, "architecture": design, "weights": weights}

    def describe(self) -> dict[str, Any]:
        about = super().describe()
        keys = HuggingFace.model_fields.keys() - ({"threshold"} if self.threshold == "validation" else set())
        return about | {"settings": {key: value for key, value in about["settings"].items() if key in keys}}

    def inspect(self, queries: Sequence[Query]) -> dict[str, int]:
        """Kept in the cache, so that only the first of many layers' jobs loads the tokenizer."""

        def count() -> dict[str, Any]:
            rnas = list(map(partial(self._tokens, self._speller()), queries))
            notes = {"unknown_tokens": sum(rna.unknown for rna in rnas)}
            return notes | ({"codes_sent_as_n": sent} if (sent := sum(rna.sent_as_n for rna in rnas)) else {})

        how = [self.model_dump(include={"architecture", "readout", *InputConventions.model_fields}), self.fingerprint()]
        versions = [program_key(), *map(installed_version, TOKENIZER_LIBRARIES)]
        key = digest([how, versions, [query.sequence for query in queries]])
        return {name: int(number) for name, number in ArrayCache("tokens").kept(key, count).items()}

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        """The results of one table all say the same, since they share the cost."""
        lengths = tuple(sorted(len(query.sequence) for query in queries))
        return self._once(lengths, lambda: [self._download_cost(), *self._running_costs(lengths)])

    def hardware(self) -> str:
        return choose_device(self.device)

    def _download_cost(self) -> str:
        if self.weights == "random" or self._folder:
            return "It downloads no weights."
        try:
            size = self._loader().bytes_to_download()
        except UserError as error:
            return f"The size of its download is unknown: {error}."
        return f"It downloads {decimal(size)} of weights." if size else "Its weights are already downloaded."

    def _running_costs(self, lengths: Sequence[int]) -> list[str]:
        import torch

        try:
            network = self._loader().outline()
        except UserError as error:
            return [f"Its time and disk are unknown: {error}."]
        multiplied = (one for one in network.modules() if not isinstance(one, torch.nn.Embedding))  # not looked up
        weights = sum(weight.numel() for module in multiplied for weight in module.parameters(recurse=False))
        sizes = network.config.hidden_size, network.config.num_hidden_layers
        work = Workload(weights, self.hardware(), *sizes, self.dtype, self.pad_to or 0)
        if isinstance(self, Layered):
            return work.of_probes(lengths, len(self.layers()), self._shared.probes)
        return [work.of_maps(lengths)]

    def _encoder(self, outputs: Callable[..., list["Tensor"]], batch_size: int | None, context: Context) -> "Encoder":
        import torch

        from bench.models.encoders.encoding import Encoder, on_device

        if self._network is None:
            loader, dtype = self._loader(), getattr(torch, self.dtype)
            network = loader.untrained(self.seed, dtype) if self.weights == "random" else loader.pretrained(dtype)
            self._network = on_device(network, self.hardware())
        context.parameter_count = sum(weight.numel() for weight in self._network.base_model.parameters())
        return Encoder(self._network, outputs, self.hardware(), batch_size)

    def _tokenised(self, speller: Speller, queries: Iterable[Query]) -> Iterator[Tokens]:
        """On a thread of its own, so that the encoder need not wait."""
        return torch_map(partial(self._tokens, speller), queries, 1, _TOKENISED_AHEAD)

    def _tokens(self, speller: Speller, query: Query) -> Tokens:
        with located(f"{self.id}, id {query.id!r}"):
            return speller.tokens(query.sequence)

    def _speller(self) -> Speller:
        return Speller(self._loader().tokenizer(), self)

    def _loader(self) -> Loader:
        """All of a table's results use one, and so one commit."""
        source = self.id, self._folder, self.revision, self.architecture
        return self._once("files", lambda: Loader(*source, self.trust_remote_code, self.readout == "dependency"))


class HuggingFaceLayers(HuggingFace, Layered):
    def embed_layers(
        self, queries: Sequence[Query], layers: Sequence[int], context: Context
    ) -> Iterator[list["Tensor"]]:
        speller, device = self._speller(), self.hardware()
        batch_size = self.batch_size or (1 if device == "cpu" else None)
        encoder = self._encoder(partial(hidden_states, layers), batch_size, context)
        if queries and device != "cpu":
            ends = (end(queries, key=lambda query: len(query.sequence)) for end in (min, max))
            encoder.pad_if_harmless(speller.tokenizer.pad_token_id, *(self._tokens(speller, end) for end in ends))
        return encoder.stream(self._tokenised(speller, queries), context.threads)

    def _tokens(self, speller: Speller, query: Query) -> Tokens:
        """Once for both passes: a tokenizer in Python takes a millisecond an RNA, which a GPU would wait for."""
        return self._once(("tokens", query.sequence), partial(super()._tokens, speller, query))


class HuggingFaceMap(HuggingFace, Mapped):
    scores: bool = True

    def base_logits(self, queries: Iterable[Query], context: Context) -> Iterator["Tensor"]:
        speller = self._speller()
        example = self._tokens(speller, Query(BASES, BASES * 3))  # the first base's token may be one for a word's start
        token_ids = [example.ids[place] for place in example.of_base[4:8]]
        if example.unknown:
            raise UserError(f'{self.id}: its tokenizer lacks one of A, C, G and U; for DNA, set alphabet = "dna"')
        encoder = self._encoder(lambda net, inputs: [net(**inputs).logits[..., token_ids]], self.batch_size, context)
        return (logits for (logits,) in encoder.stream(self._tokenised(speller, queries), context.threads))

    def _tokens(self, speller: Speller, query: Query) -> Tokens:
        tokens = super()._tokens(speller, query)
        if len(set(tokens.of_base)) < len(tokens.of_base):
            raise UserError(f"{self.id} has tokens of several bases, and a dependency map needs one for each base")
        return tokens


def hidden_states(layers: Sequence[int], network: Any, inputs: dict[str, "Tensor"]) -> list["Tensor"]:
    output = network(**inputs, output_hidden_states=True)
    states = [*output.hidden_states[:-1], output.last_hidden_state]  # some store the last before its norm
    for layer in layers:
        check_layer(layer, len(states) - 1)
    return [states[layer] for layer in layers]
