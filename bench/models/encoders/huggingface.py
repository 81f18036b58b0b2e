"""A frozen encoder from the Hugging Face hub or a folder, or its untrained twin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import NonNegativeInt, PositiveInt, PrivateAttr, ValidationInfo, model_validator

from bench.data.sources import Sources
from bench.errors import UserError, located
from bench.models.base import Context, Model, Terms
from bench.models.encoders.checkpoint import Checkpoint, check_layer, has_layer
from bench.models.encoders.cost import download_cost, running_costs
from bench.models.encoders.limits import longest_rna
from bench.models.encoders.loading import Loader
from bench.models.encoders.tokens import InputConventions, Speller, Tokens
from bench.models.registry import built_in_models
from bench.structure import Floats, Query

_UNTRAINED = "An untrained control: a checkpoint's architecture and tokenizer, with random weights."


@dataclass
class _Sweep:
    """What the layers of one config table share. The first that needs a slow answer leaves it here for the others."""

    name: str | None = None  # None for a layer on its own
    layers: list[int] = field(default_factory=list)
    max_length: int | None = None
    forecasts: dict[tuple[int, ...], list[str]] = field(default_factory=dict)  # by the RNAs' lengths


class HuggingFace(InputConventions, Model):
    unkeyed = frozenset({"batch_size", "device"})
    checkpoint_key = "id"

    id: str
    revision: str | None = None
    layer: int | list[int] | Literal["all"] = -1
    weights: Literal["pretrained", "random"] = "pretrained"
    seed: NonNegativeInt = 0
    architecture: dict[str, Any] | None = None
    dtype: Literal["float32", "bfloat16", "float16"] = "float32"
    batch_size: PositiveInt | None = None
    device: str = "cpu"
    trust_remote_code: bool = False

    _folder: Path | None = PrivateAttr(None)
    _pinned: Checkpoint | None = PrivateAttr(None)
    _sweep: _Sweep = PrivateAttr(default_factory=_Sweep)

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
        folder = Path(info.context or ".", Path(self.id).expanduser())
        self._folder = folder.absolute() if folder.is_dir() and not self.architecture else None
        return self

    def variants(self, name: str) -> dict[str, Model]:
        described = self.model_copy(update=self._as_untrained()) if self.weights == "random" else self
        if isinstance(self.layer, int):
            return {name: described}
        checkpoint = self._checkpoint()
        try:
            layers = self.layer if isinstance(self.layer, list) else checkpoint.all_layers()
        except UserError:  # for_task raises it again, and there it costs only this model
            return {name: described}
        if not layers:
            raise UserError("the list of layers is empty")
        sweep = _Sweep(name, list(dict.fromkeys(layers)))
        variants: dict[str, Model] = {}
        for layer in sweep.layers:
            title = described.title and f"{described.title}, layer {layer}"
            variant = described.model_copy(update={"layer": layer, "title": title})
            variant._pinned, variant._sweep = checkpoint, sweep
            variants[f"{name}-layer{layer}"] = variant
        return variants

    def _as_untrained(self) -> dict[str, Any]:
        """A twin is a control. If its table is the trained model's, the words about that model must not stay."""
        if not self.training_data and not self.training_sequences:
            return {"role": "control", "description": self.description or _UNTRAINED}
        title = self.title and f"Untrained control, shaped like {self.title}"
        nothing_seen: dict[str, Any] = {"training_data": [], "training_sequences": None}
        return {"role": "control", "description": _UNTRAINED, "title": title} | nothing_seen

    def for_task(self, task: str, sources: Sources) -> Model:
        """Pinned to one commit, with the checkpoint's own length limit unless the config sets one."""
        model = self.model_copy()
        model._pinned = checkpoint = self._checkpoint()
        model._sweep = shared = self._sweep if self._pinned else _Sweep()
        if not isinstance(self.layer, int):
            checkpoint.all_layers()
            raise UserError(f"{self.id}: its layers could not be listed when the config was read; try again")
        if checkpoint.depth is not None:
            with located(self.id):
                check_layer(self.layer, checkpoint.depth)
        if "max_length" not in self.model_fields_set:
            shared.max_length = shared.max_length or longest_rna(model._loader(), self)
            model.max_length = shared.max_length
        return model

    def fingerprint(self) -> str:
        return self._checkpoint().fingerprint

    def terms(self) -> Terms:
        return replace(super().terms(), alone=True)

    def describe(self) -> dict[str, Any]:
        checkpoint = self._checkpoint()
        if checkpoint.depth is None:
            return super().describe()
        encoder = {
            "layer": self.swept_layers()[0] % (checkpoint.depth + 1),
            "last_layer": checkpoint.depth,
            "untrained": self.weights == "random",
            "architecture": checkpoint.design,
        }
        return super().describe() | {"encoder": encoder}

    def inspect(self, queries: Sequence[Query]) -> dict[str, int]:
        speller = self._speller()
        rnas = [self._tokens(speller, query) for query in queries]
        notes = {"unknown_tokens": sum(rna.unknown for rna in rnas)}
        if sent_as_n := sum(rna.sent_as_n for rna in rnas):
            notes["codes_sent_as_n"] = sent_as_n
        return notes

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        """The layers of a sweep all say the same, since they share the cost."""
        sequences = {query.sequence for query in queries if len(query.sequence) <= self.max_length}
        lengths, known = tuple(sorted(map(len, sequences))), self._sweep.forecasts
        if lengths not in known:
            download = download_cost(self._loader(), self.weights == "random")
            known[lengths] = [download, *running_costs(self._loader(), lengths, len(self.swept_layers()), self.pad_to)]
        return known[lengths]

    def swept_layers(self) -> list[int]:
        """Its own layer, then the others that are scored beside it. All come from the same pass."""
        assert isinstance(self.layer, int), "a list of layers runs as its variants"
        depth = self._checkpoint().depth
        others = [layer for layer in self._sweep.layers if layer != self.layer]
        return [self.layer, *(layer for layer in others if depth is None or has_layer(layer, depth))]

    def hardware(self) -> str:
        """The device that it runs on, which can change an embedding's last digits."""
        from bench.models.encoders.encoding import choose_device

        return choose_device(self.device)

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        return (own for (own,) in self.embed_layers(queries, self.swept_layers()[:1], context))

    def embed_layers(self, queries: Sequence[Query], layers: Sequence[int], context: Context) -> Iterator[list[Floats]]:
        import torch

        from bench.models.encoders.encoding import Encoder

        speller, loader, dtype = self._speller(), self._loader(), getattr(torch, self.dtype)
        module = loader.untrained(self.seed, dtype) if self.weights == "random" else loader.pretrained(dtype)
        rnas = [self._tokens(speller, query) for query in queries]
        with located(self.id):
            encoder = Encoder(module, layers, self.hardware(), self.batch_size)
            if encoder.device != "cpu":
                encoder.pad_if_harmless(speller.tokenizer.pad_token_id, rnas)
            yield from encoder.stream(rnas, context.threads)

    def _tokens(self, speller: Speller, query: Query) -> Tokens:
        with located(f"{self.id}, id {query.id!r}"):
            return speller.tokens(query.sequence)

    def _speller(self) -> Speller:
        return Speller(self._loader().tokenizer(), self)

    def _loader(self) -> Loader:
        return Loader(self._checkpoint(), self.trust_remote_code)

    def _checkpoint(self) -> Checkpoint:
        return self._pinned or Checkpoint(self.id, self._folder, self.revision, self.architecture)
