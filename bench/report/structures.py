"""The structures of a board that the site may show."""

from dataclasses import dataclass

from bench.results.board import Board
from bench.results.records import Structure
from bench.results.store import Store


@dataclass(frozen=True)
class Structures:
    sequence: dict[str, str]  # by id
    reference: dict[str, Structure]
    predicted: dict[str, dict[str, Structure | None]]  # by model, then id
    withheld: bool  # by the task's config, rather than missing from the folder


def load_structures(board: Board, store: Store) -> Structures:
    # One result that asks for privacy is enough: the others may be from before the setting was made.
    if not all(result.task.publish_structures for result in board.results):
        return Structures({}, {}, {}, withheld=True)
    references = store.references(board.task)
    if references is None:
        return Structures({}, {}, {}, withheld=False)
    predicted = {
        result.model.name: dict(zip(result.rnas.id, found.structure, strict=True))
        for result in board.results
        if result.model.publish_structures and (found := store.predicted(result))
    }
    sequence, reference = (
        dict(zip(references.id, one, strict=True)) for one in (references.sequence, references.structure)
    )
    return Structures(sequence, reference, predicted, withheld=False)
