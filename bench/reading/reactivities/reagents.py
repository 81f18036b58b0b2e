"""Which reagent a profile was measured with. It matters because DMS reports on the pairing of A and C alone."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from bench.errors import UserError
from bench.structure.pairs import letters

if TYPE_CHECKING:
    from bench.reading.reactivities.profile import Profile

_KNOWN = re.compile(r"(?<![a-z])(dms|2a3|1m[67]|nmia|nai|fai|bzcn|cmct)(?:map|mapseq|seq)?(?![a-z])", re.IGNORECASE)
_FEWEST_TO_JUDGE = 10  # measured bases of each kind


def reagent_in(text: str | None) -> str | None:
    """The one well-known reagent that is a whole word of it.

    >>> reagent_in("reactivity_DMS_MaP"), reagent_in("DMSO")
    ('DMS', None)
    """
    named = {word.upper() for word in _KNOWN.findall(re.sub(r"(?i)dimethyl.?sul(f|ph)ate", "DMS", text or ""))}
    return named.pop() if len(named) == 1 else None


def are_one_reagent(first: str, second: str) -> bool:
    """`SHAPE` stands for any reagent but DMS."""
    names = {reagent_in(text) or text.upper() for text in (first, second)}
    return len(names) == 1 or ("DMS" not in names and any("SHAPE" in name for name in names))


def check_predicted_reagent(predicted: str | None, measured: str | None, where: str) -> None:
    if predicted and measured and not are_one_reagent(predicted, measured):
        raise UserError(
            f"{where}: the reactivities are predicted for the reagent {predicted}, and were measured with {measured}; "
            "choose the same reagent on both sides, with select or columns"
        )


def check_unstated(profiles: Sequence["Profile"], label: str) -> None:
    """Ask for the reagent if those that name none look like DMS. SHAPE reagents react least with C, not G and U."""
    rnas = [profile.rna() for profile in profiles if not profile.reagent]
    values = np.concatenate([[], *(rna.reactivity for rna in rnas if rna.reactivity is not None)])
    bases = letters("".join(rna.sequence for rna in rnas))
    measured = [values[(bases == ord(base)) & ~np.isnan(values)] for base in "ACGU"]
    if min(map(len, measured)) < _FEWEST_TO_JUDGE:
        return
    a, c, g, u = (one.clip(min=0).mean() for one in measured)
    if 2 * max(g, u) < min(a, c):
        raise UserError(
            f"{label}: G and U react far less than A and C, as they do with DMS; "
            'say what the reagent was: reagent = "DMS" (--reagent DMS), or another such as "1M7"'
        )
