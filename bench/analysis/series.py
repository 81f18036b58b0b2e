"""Results that belong together on one test set: a series of checkpoints or layers, twins, and readings."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from bench.hashing import digest
from bench.results.schema import Encoder, Result

Along = Literal["step", "layer"]
ALONG: tuple[Along, ...] = "step", "layer"

_MAY_DIFFER_BETWEEN_LAYERS = {"layer", "device", "batch_size"}
# Each with what a result means if it does not give it.
_SHARED_WITH_A_TWIN = {"start_token": True, "end_token": True} | dict.fromkeys(
    ("alphabet", "separator", "other_bases", "pad_to", "max_length")
)


def position(result: Result, along: Along) -> int | None:
    """Its training step or its layer, if it is in a series that has those."""
    return getattr(result.model.series, along, None)


def validation_f1(result: Result) -> dict[str, float]:
    """By fold. A probe's is at the threshold that it chose."""
    return {one.fold: max(one.threshold_f1) for one in result.training if one.threshold_f1} or result.validation_f1


@dataclass(frozen=True)
class ModelSeries:
    """One model at several checkpoints, several layers, or both."""

    name: str
    results: list[Result]  # in order of step, then of layer

    @cached_property
    def best_by_fold(self) -> dict[str, Result]:
        """The one with the highest F1 on each fold's validation RNAs. A tie goes to the later one."""
        scores: dict[str, list[tuple[float, Result]]] = defaultdict(list)
        for result in reversed(self._candidates):
            for fold, f1 in validation_f1(result).items():
                scores[fold].append((f1, result))
        return {fold: max(scored, key=lambda one: one[0])[1] for fold, scored in scores.items()}

    @cached_property
    def best(self) -> Result | None:
        """None unless all folds agree: one fold's validation RNAs are another's test RNAs, so they are never pooled."""
        chosen = {result.model.name: result for result in self.best_by_fold.values()}
        return chosen.popitem()[1] if len(chosen) == 1 else None

    def why_listed(self, result: Result) -> list[str]:
        """A leaderboard lists the last and the best on validation RNAs. For any other this is empty."""
        reasons, encoder = [], result.model.encoder
        has_steps, has_layers = (position(result, along) is not None for along in ALONG)
        if result is self.results[-1] and has_steps:
            reasons.append("last checkpoint")
        if result is self.results[-1] and has_layers:
            reasons.append("last layer" if encoder and encoder.layer == encoder.last_layer else "deepest layer scored")
        if len(self._candidates) > 1 and result is self.best:
            kinds = "checkpoints and layers" if has_steps and has_layers else "checkpoints" if has_steps else "layers"
            reasons.append(f"best of {len(self._candidates)} {kinds} on validation RNAs")
        return reasons

    def lines(self, along: Along) -> dict[str, list[Result]]:
        """What to plot against the step or the layer, by name. With both, there is a line for each of the other."""
        other: Along = "layer" if along == "step" else "step"
        found = defaultdict(list)
        for result in self.results:
            if position(result, along) is not None:
                fixed = position(result, other)
                found[self.name if fixed is None else f"{self.name}, {other} {fixed}"].append(result)
        return dict(found)

    @cached_property
    def _candidates(self) -> list[Result]:
        return [result for result in self.results if not result.partial and validation_f1(result)]


def series_among(results: Sequence[Result]) -> list[ModelSeries]:
    """Results that were read or probed in another way are another series, even under the same name.

    So are layers that were left from other weights or settings. Checkpoints differ in those by nature.
    """
    groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        if series := (model := result.model).series:
            settings = {key: value for key, value in model.settings.items() if key not in _MAY_DIFFER_BETWEEN_LAYERS}
            weights = [model.revision, settings] if series.step is None else model.kind
            groups[series.name, digest([weights, _how_scored(result)])].append(result)
    return [ModelSeries(name, sorted(members, key=_order)) for (name, _), members in groups.items()]


def twins(results: Sequence[Result]) -> list[tuple[Result, Result]]:
    """(pretrained, untrained) pairs that differ in their weights alone, in order of step and layer."""
    pretrained, untrained = [], defaultdict(list)
    for result in sorted(results, key=_order):
        if (encoder := result.model.encoder) and not result.partial:
            shared = [result.model.settings.get(key, default) for key, default in _SHARED_WITH_A_TWIN.items()]
            all_but_weights = digest([encoder.architecture, _depth(encoder), shared, _how_scored(result)])
            if encoder.untrained:
                untrained[all_but_weights].append(result)
            else:
                pretrained.append((result, all_but_weights))
    return [(result, twin) for result, key in pretrained for twin in untrained[key]]


def readings(result: Result, results: Sequence[Result]) -> dict[str, Result]:
    """The complete results of the same weights, by reading: "probe", "with-bases" or "dependency".

    Of a reading with several layers it is the one at this result's layer, or else the deepest.
    """
    if not (own := result.model.encoder) or not own.weights:
        return {}
    found = {}
    for other in results:
        if (encoder := other.model.encoder) and encoder.weights == own.weights and not other.partial:
            found[other is result, _depth(encoder) == _depth(own), _depth(encoder), other.model.name] = other
    return {found[key].model.readout or "probe": found[key] for key in sorted(found)}


def _depth(encoder: Encoder) -> int:
    """0 for the last layer, and below 0 for earlier ones. That is known even where the layers were never counted."""
    return encoder.layer - encoder.last_layer


def _order(result: Result) -> tuple[int, int, str]:
    return position(result, "step") or 0, position(result, "layer") or 0, result.model.name


def _how_scored(result: Result) -> list[object]:
    """How the model was read, and how and on what a probe was trained."""
    probe = {key: value for key, value in (result.provenance.probe or {}).items() if key != "backend"}
    return [result.model.readout, result.model.inputs, probe, result.task.folds_hash, result.task.settings]
