"""What each further input, such as SHAPE data, adds to the same program."""

from typing import Any

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.tables.columns import Column
from bench.tables.table import Table
from bench.wording import training
from bench.wording.notes import given
from bench.wording.verdicts import outcome

_ADDED = Column("added", "The input adds", "signed", interval=("ci_low", "ci_high"), p="p", note="verdict", term="test")


def inputs_table(board: Board, view: View, subject: str = "") -> Table | None:
    """None if no program was run both ways."""
    rows, titles, gains = [], {}, board.input_gains(view)
    for result, plain, test in gains:
        row: dict[str, Any] = {"inputs": "+".join(result.model.inputs)}
        titles[row["inputs"]] = given(result.model.inputs).capitalize()
        for key, one in (("model", result), ("sequence_only", plain)):
            row |= {key: one.model.name, f"{key}_title": training.marked(board, one)}
        scores = {"with_input": board.score(result, view), "without_input": board.score(plain, view)}
        rows.append(row | scores | _ADDED.of_test(test.difference, test.corrected_p) | {"verdict": outcome(test, view)})
    if not rows:
        return None
    columns = [
        Column("model", "Program", "model", title="model_title"),
        _ADDED,
        Column("with_input", f"{view.metric.short} with it", "score"),
        Column("without_input", f"{view.metric.short} without", "score"),
        Column("sequence_only", "From the sequence alone", "model", title="sequence_only_title"),
    ]
    notes = [f"The test is paired over the test RNAs, and p is Holm-corrected over {gains[0][2].scope}."]
    notes += [training.MARK_NOTE] * any(training.mark(board, one) for gain in gains for one in gain[:2])
    caption = f"{subject or board.label}: what each input adds to the same program ({view.label}, with 95 % intervals)"
    return Table.of(rows, columns, caption, notes=notes, group="inputs", group_titles=titles)
