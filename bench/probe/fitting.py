"""Putting a trained probe on a representation, for one job.

A job's key leaves out library versions and hardware, so that a finished job stays finished on any machine. The caches
here do not: work that is still to be done never builds on what another version or device computed.
"""

from collections import deque
from collections.abc import Sequence
from functools import partial

from bench.cache import ArrayCache
from bench.hashing import digest
from bench.machine import installed_version
from bench.models.base import Context, Fit, Model, Predictor, Representation
from bench.models.caching import CachedRepresentation, output_cache
from bench.models.encoders.huggingface import HuggingFace
from bench.probe.layer_passes import SharedPasses, SweptProbe
from bench.probe.probe import Probe
from bench.probe.settings import ProbeSettings
from bench.structure import Query, Rna

_LIBRARIES = ("bench", "numpy", "scipy", "torch", "transformers", "tokenizers", "sentencepiece", "multimolecule")


def prepare_probe(
    model: Model, train: Sequence[Rna], others: Sequence[Query], inputs: dict[str, str], context: Context
) -> None:
    """Do all that needs the model itself, and leave it in the cache. `others` are the validation and test RNAs.

    The runner calls this with the machine to itself, so that the probes can then train side by side.
    """
    probe = _probe(model, ProbeSettings(), train, others, inputs, context)
    if isinstance(probe.representation, CachedRepresentation):
        deque(probe.representation.embed([*(rna.query() for rna in train), *others], context), maxlen=0)


def fit_probe(
    model: Model,
    settings: ProbeSettings,
    train: Sequence[Rna],
    validation: Sequence[Rna],
    test: Sequence[Query],
    inputs: dict[str, str],
    context: Context,
) -> tuple[Predictor, Fit]:
    """Tasks with the same training RNAs share one trained head. `inputs` are the parts of the job's key."""
    probe = _probe(model, settings, train, [*(rna.query() for rna in validation), *test], inputs, context)
    head_inputs = inputs | {"test RNAs": "", "runtime": _runtime(model)}
    if isinstance(probe, SweptProbe):
        head_inputs["reduction"] = probe.sweep.reduction.fingerprint()
    heads = ArrayCache("heads", since=context.fresh_since)
    key = digest(head_inputs | {"backend": probe.backend.name})
    if state := heads.load(key):
        return probe, probe.restore(state)
    fit = probe.fit(train, validation, context)
    heads.save(key, probe.state())
    return probe, fit


def _probe(
    model: Model,
    settings: ProbeSettings,
    train: Sequence[Rna],
    others: Sequence[Query],
    inputs: dict[str, str],
    context: Context,
) -> Probe:
    assert isinstance(model, Representation)
    runtime, known = _runtime(model), [rna.query() for rna in train]
    if isinstance(model, HuggingFace) and len(model.swept_layers()) > 1:
        cache = partial(ArrayCache, "layers", _sweep_key(model, inputs, runtime), since=context.fresh_since)
        sweep = SharedPasses(model, known, cache, context)
        sweep.features([*known, *others], context)  # all in one pass
        return SweptProbe(sweep, settings)
    if model.cached:
        return Probe(CachedRepresentation(model, output_cache(inputs, runtime, since=context.fresh_since)), settings)
    return Probe(model, settings)


def _sweep_key(model: Model, inputs: dict[str, str], runtime: str) -> str:
    """The same for each layer of an encoder, on one set of training RNAs."""
    settings = {name: value for name, value in model.identity().items() if name != "layer"}
    return digest([settings, runtime, *(inputs[name] for name in ("protocol", "revision", "training RNAs"))])


def _runtime(model: Model) -> str:
    hardware = model.hardware() if isinstance(model, HuggingFace) else "cpu"
    return digest([hardware, *map(installed_version, _LIBRARIES)])
