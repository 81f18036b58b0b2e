"""Putting a trained probe on a representation, for one job.

A job's key leaves out library versions and hardware, so that a finished job stays finished on any machine. The caches
here do not: work that is still to be done never builds on what another version or device computed.
"""

from functools import partial

from bench.cache import ArrayCache
from bench.hashing import digest
from bench.models.base import Context, Fit, Model, Predictor, Representation
from bench.models.caching import CachedRepresentation, output_cache
from bench.models.encoders.huggingface import HuggingFace
from bench.runner.execution.job import Job, installed_version

_LIBRARIES = ("bench", "numpy", "scipy", "torch", "transformers", "tokenizers", "sentencepiece", "multimolecule")


def fit_probe(job: Job, context: Context) -> tuple[Predictor, Fit]:
    """Tasks with the same training RNAs share one trained head."""
    from bench.probe.layer_passes import SharedPasses, SweptProbe
    from bench.probe.probe import Probe

    model, settings, inputs = job.model, job.probe, job.inputs
    assert isinstance(model, Representation)
    runtime = _runtime(model)
    head_inputs = inputs | {"test RNAs": "", "runtime": runtime}
    probe: Probe
    if isinstance(model, HuggingFace) and len(model.swept_layers()) > 1:
        cache = partial(ArrayCache, "layers", _sweep_key(model, inputs, runtime), since=context.fresh_since)
        sweep = SharedPasses(model, [rna.query() for rna in job.train], cache, context)
        sweep.features([*(rna.query() for rna in job.train + job.validation), *job.queries], context)  # all in one pass
        probe = SweptProbe(sweep, settings)
        head_inputs["reduction"] = sweep.reduction.fingerprint()
    elif model.cached:
        embeddings = output_cache(inputs, runtime, since=context.fresh_since)
        probe = Probe(CachedRepresentation(model, embeddings), settings)
    else:
        probe = Probe(model, settings)
    heads = ArrayCache("heads", since=context.fresh_since)
    key = digest(head_inputs | {"backend": probe.backend.name})
    if state := heads.load(key):
        return probe, probe.restore(state)
    fit = probe.fit(job.train, job.validation, context)
    heads.save(key, probe.state())
    return probe, fit


def _sweep_key(model: Model, inputs: dict[str, str], runtime: str) -> str:
    """The same for each layer of an encoder, on one set of training RNAs."""
    settings = {name: value for name, value in model.identity().items() if name != "layer"}
    return digest([settings, runtime, *(inputs[name] for name in ("protocol", "revision", "training RNAs"))])


def _runtime(model: Model) -> str:
    hardware = model.hardware() if isinstance(model, HuggingFace) else "cpu"
    return digest([hardware, *map(installed_version, _LIBRARIES)])
