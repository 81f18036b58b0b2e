"""What a reader has to know about a task or a result before trusting a score."""

import json
from collections.abc import Sequence

from bench.analysis.board import Board
from bench.analysis.scoresheet import spread_of
from bench.analysis.views import View, reworded
from bench.results.schema import Result
from bench.wording.numbers import counted, listing, runs

PROTOCOLS = {
    "probe": "Frozen representations, through the probe",
    "predictor": "Folding methods",
    "published": "Published predictions, with their authors’ heads and training sets",
}
ONE_STRUCTURE = "gives one structure, not probabilities"
INPUTS = {"reactivity": "measured reactivities", "alignment": "an alignment"}
READINGS = {"probe": "the probe", "with-bases": "the probe with the bases", "dependency": "the dependency map"}
_ROLES = {
    "baseline": "The baseline folds by thermodynamics, and learns nothing from the task.",
    "floor": "The floor is the bare sequence through the same probe: a representation adds only what lies above it.",
    "control": "A control lacks what is being tested, such as pretraining.",
    "lookup": "The lookup copies the structure of the nearest training RNA.",
    "lookup-baseline": "The lookup baseline copies a close training RNA’s structure, and folds where there is none.",
}
_MEANS = {
    "rna": "A mean over RNAs weighs each RNA equally, and its interval is a bootstrap over RNAs.",
    "family": "A family mean weighs each family equally, however many RNAs it has. Its interval is across families.",
}


def given(inputs: Sequence[str]) -> str:
    return f"given {listing([INPUTS[name] for name in inputs])}"


def mean_explained(view: View) -> str:
    return reworded(_MEANS[view.unit], view.families_are)


def unpredicted_explained(view: View) -> str:
    if view.unit == "family" and view.metric.pooled:
        return reworded("An RNA with no prediction gets its family’s mean prediction.", view.families_are)
    return "An RNA with no prediction scores 0."


def roles_explained(results: Sequence[Result]) -> list[str]:
    """A sentence for each role that one of these has."""
    return [sentence for role, sentence in _ROLES.items() if any(one.model.role == role for one in results)]


def task_size(board: Board) -> str:
    rnas, families = counted(len(board.ids), "test RNA"), len(set(board.families) - {None})
    return f"{rnas}, {board.reworded(counted(families, 'known family', 'known families'))}" if families else rnas


def partial_note(result: Result) -> list[str]:
    folds = len(result.task.folds)
    return [f"partial: {folds - len(result.missing_folds)} of {folds} folds"] if result.partial else []


def result_notes(result: Result) -> list[str]:
    """The notes on a result that is shown without a leaderboard."""
    spread = spread_of(result, View(result.task.headline_metric.name, result.task.headline))
    notes = _about_the_run(result, result.coverage.total - result.coverage.predicted)
    return notes + ([runs(spread.sd, spread.runs)] if spread else [])


def board_notes(board: Board, result: Result) -> list[str]:
    """For a row of a table, where the spread between runs stands beside the score."""
    notes = board.why_listed(result) + _about_the_run(result, board.unanswered(result))
    exposure = board.exposure(result)
    if not result.partial and (reason := board.unranked(result)):
        notes.append(f"unranked: {reason}")
    if exposure.overlap:
        notes.append(f"training data holds test RNAs that nobody has counted ({', '.join(exposure.overlap)})")
    if exposure.identical:
        notes.append(f"trained on the very sequence of {counted(len(exposure.identical), 'test RNA')}")
    if exposure.beyond_the_split:
        notes.append(f"trained on near copies of {counted(len(exposure.beyond_the_split), 'test RNA')}")
    return notes


def not_predicted(result: Result, count: int) -> str:
    """With the reasons. Their counts are of the whole test set, so they are left off where `count` is of a part."""
    reasons = result.coverage.reasons
    with_counts = len(reasons) > 1 and count == sum(reasons.values())
    why = ", ".join(f"{reason} ({times:,})" if with_counts else reason for reason, times in reasons.items())
    return f"{count:,} not predicted: {why}"


def _about_the_run(result: Result, unanswered: int) -> list[str]:
    notes = partial_note(result)
    if result.model.inputs:
        notes.append(given(result.model.inputs))
    if result.model.readout:
        notes.append(f"read by {READINGS[result.model.readout]}")
    if result.non_standard:
        changes = (f"{key} = {json.dumps(value)}" for key, value in result.non_standard.items())
        notes.append(f"non-standard: {', '.join(changes)}")
    if unanswered:
        notes.append(not_predicted(result, unanswered))
    if unknown := result.notes.get("unknown_tokens"):
        notes.append(f"{unknown:,} unknown tokens")
    if codes := result.notes.get("codes_sent_as_n"):
        notes.append(f"{counted(codes, 'IUPAC code')} sent as N")
    if result.model.encoder and result.model.encoder.untrained:
        notes.append("random weights")
    if result.unpaired_from == "structure":
        notes.append(ONE_STRUCTURE)
    return notes
