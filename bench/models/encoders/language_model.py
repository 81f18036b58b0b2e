"""What a language model's config table stands for, whether the model is from the hub or a Python object.

It is read through the probe, at one layer or several and perhaps beside the bases, or by its dependency map.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

from pydantic import PositiveInt, PrivateAttr, model_validator

from bench.data.sources import Sources
from bench.errors import UserError
from bench.models.base import Context, Model
from bench.structure import Floats, Query

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")


class WithBases(Model):
    """A representation that the probe can read a second time, beside the bases themselves."""

    with_bases: bool = False  # also gives NAME-with-bases, whose probe sees the bases beside 28 of its components

    def variants(self, name: str) -> dict[str, Model]:
        if not self.with_bases:
            return {name: self}
        second = self.model_copy(update={"title": self.title and f"{self.title}, with the bases"})
        return {name: self.model_copy(update={"with_bases": False}), f"{name}-with-bases": second}

    def describe(self) -> dict[str, Any]:
        about = super().describe()
        if not self.with_bases:
            del about["settings"]["with_bases"]
        return about | {"readout": "with-bases" if self.with_bases else None}


@dataclass
class _Shared:
    """What the results of one table share at one checkpoint."""

    layers: list[int] = field(default_factory=list)  # empty unless the table lists some
    probes: int = 1
    answers: dict[object, Any] = field(default_factory=dict)


class LanguageModel(WithBases):
    """The keys that hub models and Python models have in common."""

    unkeyed = frozenset({"batch_size", "device"})

    layer: int | list[int] | Literal["all"] = -1  # 0 is the first and -1 the last; several give NAME-layerN for each
    readout: Literal["probe", "dependency"] = "probe"  # "dependency" scores its dependency map, and trains nothing
    batch_size: PositiveInt | None = None  # RNAs in a batch; by default, as many tokens as suit the device

    _shared: _Shared = PrivateAttr(default_factory=_Shared)

    @model_validator(mode="after")
    def _check_readout(self) -> Self:
        if self.readout == "dependency" and (self.with_bases or self.layer != -1):
            raise ValueError('layer and with_bases are for the probe; give readout = "dependency" a table of its own')
        return self

    def last_layer(self) -> int | None:
        """Its number, if that is known."""
        return None

    def about_weights(self) -> dict[str, Any]:
        """`untrained`, `architecture` and `weights`, by which results find their twins and their other readings."""
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        about = super().describe()
        if self.readout == "dependency":
            return about | {"readout": self.readout} | self._encoder_info(-1)
        del about["settings"]["readout"]
        return about

    def _encoder_info(self, layer: int) -> dict[str, Any]:
        last = self.last_layer()
        if last is None:  # then only the last can be named, as -1
            return {"encoder": {"layer": -1, "last_layer": -1} | self.about_weights()} if layer == -1 else {}
        return {"encoder": {"layer": layer % (last + 1), "last_layer": last} | self.about_weights()}

    def _once(self, question: object, answer: Callable[[], Value]) -> Value:
        """Only the first of the table's results to ask works it out."""
        answers: dict[object, Value] = self._shared.answers
        if question not in answers:
            answers[question] = answer()
        return answers[question]


class Layered(LanguageModel):
    """A language model as a representation. All the layers that its table lists come from the same passes."""

    def hardware(self) -> str:
        """The device that it is put on, which can change an embedding's last digits."""
        raise NotImplementedError

    def embed_layers(
        self, queries: Sequence[Query], layers: Sequence[int], context: Context
    ) -> Iterator[list["Tensor"]]:
        """For each query in order, an L x D tensor of each layer, on the model's device."""
        raise NotImplementedError

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        return (own.float().cpu().numpy() for (own,) in self.embed_layers(queries, self.layers()[:1], context))

    def layers(self) -> list[int]:
        """Its own layer, then the others that are scored beside it."""
        assert isinstance(self.layer, int), "a list of layers runs as its variants"
        last = self.last_layer()
        others = [layer for layer in self._shared.layers if layer != self.layer]
        return [self.layer, *(layer for layer in others if last is None or _has_layer(layer, last))]

    def variants(self, name: str) -> dict[str, Model]:
        try:
            self._shared.layers = [] if isinstance(self.layer, int) else self._listed_layers()
        except UserError:  # for_task raises it again, and there it costs only this model
            return {name: self}
        variants = {} if self._shared.layers else WithBases.variants(self, name)
        for layer in self._shared.layers:
            one = self.model_copy(update={"layer": layer, "title": self.title and f"{self.title}, layer {layer}"})
            variants |= WithBases.variants(one, f"{name}-layer{layer}")
        self._shared.probes = len(variants)
        return variants

    def for_task(self, task: str, sources: Sources) -> Model:
        if not isinstance(self.layer, int):
            self._listed_layers()
            raise UserError("its layers could not be listed when the config was read; try again")
        if (last := self.last_layer()) is not None:
            check_layer(self.layer, last)
        return self

    def describe(self) -> dict[str, Any]:
        return super().describe() | self._encoder_info(self.layers()[0])

    def _listed_layers(self) -> list[int]:
        if self.layer == []:
            raise UserError("the list of layers is empty")
        if isinstance(self.layer, list):
            return list(dict.fromkeys(self.layer))
        if (last := self.last_layer()) is None:
            raise UserError('its configuration gives no number of layers; list them in place of "all"')
        return list(range(last + 1))


def _has_layer(layer: int, last: int) -> bool:
    return -last - 1 <= layer <= last


def check_layer(layer: int, last: int) -> None:
    if not _has_layer(layer, last):
        raise UserError(f"no layer {layer}; its layers are 0 (the first) to {last}")
