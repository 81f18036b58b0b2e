"""The model of Szikszai et al. 2022: predict which bases pair, and fold with that as if it were SHAPE data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field, PositiveInt, PrivateAttr

from bench.data.sources import Sources
from bench.errors import Unavailable
from bench.models.base import Context, Fit, Model, Terms
from bench.models.baselines import vienna
from bench.models.programs.classic import Rnastructure
from bench.structure import Prediction, Query, Rna

_FOLD = Rnastructure(kind="rnastructure")


class ShadowCnn(Model):
    unkeyed = frozenset({"device"})

    folder: Literal["vienna", "rnastructure"] = "vienna"  # the folding method that gets its reactivities
    slope: float = 1.8  # of the pseudo-energies, in kcal/mol
    intercept: float = -0.6  # likewise
    filters: PositiveInt = 256  # in each convolution
    hidden: PositiveInt = 512  # units in each dense layer
    max_epochs: PositiveInt = 200  # it stops earlier once the validation loss does not fall
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # of its training
    device: str = "cpu"  # auto, cpu, cuda and so on
    max_length: int = Field(512, ge=1, le=512)

    _learner: Any = PrivateAttr(None)

    def for_task(self, task: str, sources: Sources) -> Model:
        if self.folder == "rnastructure":
            return self
        return self.model_copy(update={"built_on": sorted({*self.built_on, *vienna.BUILT_ON})})

    def terms(self) -> Terms:
        return replace(super().terms(), megabytes=4000)

    def check_available(self) -> None:
        if self.folder == "rnastructure" and not _FOLD.find():
            raise Unavailable("no 'Fold' is on PATH; install RNAstructure")

    def set_up(self, context: Context) -> None:
        if self.folder == "rnastructure":
            _FOLD.set_up(context)

    def fingerprint(self) -> str:
        if self.folder == "vienna":
            return vienna.vienna_version()
        return f"RNAstructure {_FOLD.fingerprint()}"

    def departures(self) -> dict[str, Any]:
        return self.model_dump(include={"slope", "intercept", "filters", "hidden", "max_epochs"}, exclude_defaults=True)

    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], context: Context) -> Fit:
        from bench.models.shadow_cnn.fitting import ShadowLearner

        self._learner = learner = ShadowLearner(context.seed, self.precision, self.device, self.filters, self.hidden)
        return learner.fit(train, validation, self.max_epochs, context)

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Prediction]:
        fold = vienna.fold if self.folder == "vienna" else _FOLD.fold_with_shape
        for query, paired in zip(queries, self._learner.paired(queries), strict=True):
            yield Prediction(fold(query.sequence, 1 - paired, self.slope, self.intercept), paired)
