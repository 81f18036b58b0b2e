"""What a model trained on, and the test RNAs that this leaks, in words."""

from collections.abc import Sequence

from bench.analysis.board import Board
from bench.analysis.exposure import MARKED_ABOVE, looks_up, trained_by_its_authors, training_set_of, undeclared
from bench.results.schema import Result
from bench.wording.numbers import counted

MARK = "†"
MARK_MEANING = (
    f"It trained on over {100 * MARKED_ABOVE:g} % of the test RNAs, or on data that holds an uncounted number of them. "
    "Near copies count too, unless the task’s own training split has them."
)
MARK_NOTE = f"{MARK} {MARK_MEANING}"
LEAKED_MEANING = "A test RNA is leaked if the model’s training set holds it, or a near copy of it."
NOT_DECLARED = "not declared"


def mark(board: Board, result: Result) -> str:
    return MARK if board.exposure(result).trained_on_test_rnas else ""


def marked(board: Board, result: Result) -> str:
    """Its title, for wherever it is named as a leader."""
    return result.model.label + mark(board, result)


def training_set(result: Result) -> str | None:
    """Completes "trained on ...". None for a model that learns nothing."""
    found = training_set_of(result)
    return found and found[1]


def leaks(board: Board, result: Result) -> str:
    """All that is known of its leaks, as a phrase."""
    exposure, parts = board.exposure(result), []
    if exposure.leaked is not None:
        identical = f", {len(exposure.identical):,} of them identical" if exposure.identical else ""
        parts.append(f"{len(exposure.leaked):,} of {counted(len(board.ids), 'test RNA')} leaked{identical}")
    if exposure.overlap:
        parts.append(f"declared data holds an unknown number of test RNAs ({', '.join(exposure.overlap)})")
    if exposure.undeclared:
        parts.append(f"{'pretraining' if result.training_set else 'training'} data {NOT_DECLARED}")
    return "; ".join(parts) or ("not searched for test RNAs" if training_set_of(result) else "it learns nothing")


def training_in_words(results: Sequence[Result]) -> str:
    """What one model learned from, over all its tasks."""
    declared = dict.fromkeys(name for result in results for name in result.model.training_data)
    files = dict.fromkeys(one.leakage.training_file for one in results if one.leakage and one.leakage.training_file)
    is_probe, sentences = results[0].model.protocol == "probe", []
    if declared:
        sentences.append(f"{', '.join(declared)}, as it declares.")
    if files:
        sentences.append(f"The sequences in {', '.join(files)}.")
    if any(result.training for result in results):
        learner = "The probe" if is_probe else "It"
        sentences.append(f"{learner} was trained anew on each task’s training RNAs, as the table says.")
    if any(map(trained_by_its_authors, results)):
        sentences.append("The authors of its predictions trained it on each task’s whole training split.")
    if any(map(looks_up, results)):
        sentences.append("It looks each RNA up in the task’s whole training split.")
    if tasks := [result.task.label for result in results if undeclared(result)]:
        where = f" for {', '.join(tasks)}" if len(tasks) < len(results) else ""
        sentences.append(f"Its {'pretraining' if is_probe else 'training'} data is {NOT_DECLARED}{where}.")
    return " ".join(sentences) or "Nothing: it learns from no RNAs."
