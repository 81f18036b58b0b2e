"""How a large result stays small on disk. In memory a result is always whole.

Its columns by RNA are split in two. Those that every model of the task has in common (ids, families, lengths, reference
counts) go to one file that is named after its content. So results on other test RNAs never mix, and two runs or two
contributors that write it write the same thing. The model's own columns stay in its result file, compressed.
"""

import base64
import bz2
from typing import Any

from pydantic_core import from_json, to_json

Content = dict[str, Any]  # of a JSON file

SHARED, OWN = "shared_columns", "own_columns"  # the keys that take the place of `rnas` and `runs`
MOST_RNAS_UNPACKED = 200

_ABOUT_THE_RNAS = ("id", "family", "fold", "gc")
_REFERENCE_COUNTS = (
    *("length", "reference", "noncanonical", "knotted"),
    *("helices", "hairpins", "internal_loops", "multiloops"),
)


def is_worth_packing(result: Content) -> bool:
    """A partial result is soon replaced, and would leave behind a shared file that nothing uses."""
    return len(result["rnas"]["id"]) > MOST_RNAS_UNPACKED and not result["partial"]


def take_columns(result: Content) -> tuple[Content, str]:
    """Take `rnas` and `runs` out of a result. Returns the task's columns, and the model's own as text."""
    own: Content = {key: result.pop(key) for key in ("rnas", "runs") if key in result}
    shared: Content = {key: own["rnas"].pop(key) for key in _ABOUT_THE_RNAS if key in own["rnas"]}
    shared["counts"] = {}
    first, *others = (run["counts"] for run in _runs(own))
    for name in _REFERENCE_COUNTS:
        if name in first and all(counts.get(name) == first[name] for counts in others):
            for counts in (first, *others):
                shared["counts"][name] = counts.pop(name)
    return shared, base64.b64encode(bz2.compress(to_json(own))).decode()


def put_back_columns(result: Content, shared: Content) -> None:
    """Give a result the `rnas` and `runs` that `take_columns` took."""
    try:
        result |= from_json(bz2.decompress(base64.b64decode(result.pop(OWN, ""))))
        for run in _runs(result):
            run["counts"] = shared["counts"] | run["counts"]
        result["rnas"] = shared | result["rnas"]
    except (OSError, ValueError, AttributeError, KeyError, TypeError) as error:
        raise ValueError(f"its {OWN} are damaged: {error}") from None


def _runs(columns: Content) -> list[Content]:
    return [columns["rnas"], *columns.get("runs", [])]
