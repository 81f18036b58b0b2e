"""Which builds of the C kernel are installed and safe on this processor."""

import ctypes
from functools import cache
from importlib.util import find_spec

from bench.errors import UserError

_VECTOR_BITS = {"avx512": 512, "avx2": 256, "portable": 128}


@cache
def library(build: str) -> ctypes.CDLL | None:
    spec = find_spec(f"bench.probe._kernel_{build}")
    return ctypes.CDLL(spec.origin) if spec else None


def usable_builds() -> list[str]:
    """Fastest first."""
    portable = library("portable")
    widest = portable.widest_vector() if portable else 0
    return [build for build, bits in _VECTOR_BITS.items() if bits <= widest and library(build)]


def choose_backend(wanted: str) -> str:
    choices = [*usable_builds(), "torch"]
    if wanted != "auto" and wanted not in choices:
        raise UserError(f"the probe backend {wanted!r} is not available here; choose from: {', '.join(choices)}")
    return choices[0] if wanted == "auto" else wanted
