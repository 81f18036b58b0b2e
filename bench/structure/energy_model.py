"""ViennaRNA's default energy model, whatever else in this process has done to the library's global settings."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

_DEFAULT_PARAMETERS = (None, "RNA - Turner 2004")  # what the library says that it loaded last
_DEFAULT_DETAILS = {
    "temperature": 37.0,
    "salt": 1.021,
    "betaScale": 1.0,
    "dangles": 2,
    "special_hp": 1,
    "min_loop_size": 3,
    "max_bp_span": -1,
    "backtrack": 1,
    "compute_bpp": 1,
    "pf_smooth": 1,
    "cv_fact": 1.0,
    "nc_fact": 1.0,
    **dict.fromkeys(("noLP", "noGU", "noGUclosure", "logML", "circ", "gquad", "energy_set", "ribo", "oldAliEn"), 0),
}


@contextmanager
def default_compound(sequence: str | list[str]) -> Iterator[Any]:
    """A fold compound of a sequence, or of an alignment's rows.

    Compute with it inside the block: the partition function reads the global parameters.
    """
    import RNA

    if RNA.last_parameter_file() in _DEFAULT_PARAMETERS:
        yield RNA.fold_compound(sequence, RNA.md(**_DEFAULT_DETAILS))
        return
    with TemporaryDirectory() as folder:
        theirs = str(Path(folder, "theirs.par"))
        RNA.params_save(theirs)
        RNA.params_load_RNA_Turner2004()
        try:
            yield RNA.fold_compound(sequence, RNA.md(**_DEFAULT_DETAILS))
        finally:
            RNA.params_load(theirs)
