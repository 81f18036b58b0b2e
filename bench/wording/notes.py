"""What a reader has to know about a task, a result or a rank before trusting a score."""

import json
from collections.abc import Sequence

from bench.analysis.board import Board, spread_of
from bench.analysis.views import LEAGUES, View, league, reworded
from bench.results.schema import Result
from bench.wording.numbers import counted, listing, number, runs

PROTOCOLS = {
    "probe": "Frozen representations, through the probe",
    "predictor": "Folding methods",
    "published": "Published predictions, with their authors’ heads and training sets",
}
ONE_STRUCTURE = "gives one structure, not probabilities"
INPUTS = {"reactivity": "measured reactivities", "alignment": "an alignment"}
READINGS = {"probe": "the probe", "with-bases": "the probe with the bases", "dependency": "the dependency map"}
_HEADINGS = {
    "predictor": "Predictors, run here or published",
    "probe": PROTOCOLS["probe"],
    "with-bases": "Frozen representations, through a probe that is also told the bases",
    "dependency": "Dependency maps, ranked by average precision",
}
_MEMBERS = {"predictor": "predictor", "probe": "probe", "with-bases": "probe", "dependency": "dependency map"}
RANKING = (
    "A rank is a place by score among the models of one kind that have the same inputs. Those not significantly below "
    "their leader are tied with it, by paired t-tests at 0.05 that are Holm-corrected over the leader’s tests."
)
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


def _heading(name: str) -> str:
    way, *inputs = name.split("+")
    if not inputs:
        return _HEADINGS[way]
    return f"{'Predictors' if way == 'predictor' else _HEADINGS[way] + ','} {given(inputs)}"


LEAGUE_HEADINGS = {name: _heading(name) for name in LEAGUES}


def rank_in_words(board: Board, result: Result) -> str:
    """Empty for a result that has no rank."""
    place = board.place(result, board.headline)
    if place is None:
        return ""
    way, *inputs = league(result).split("+")
    which = f" {given(inputs)}" if inputs else " with the bases" if way == "with-bases" else ""
    if place.of == 1:
        return f"The only ranked {_MEMBERS[way]}{which}."
    return f"Rank {place.rank} of {place.of} {_MEMBERS[way]}s{which}{', tied with the leader' if place.tied else ''}."


def few_families(board: Board, view: View) -> list[str]:
    """A note for a ranking whose ties say little."""
    tests = (place.test.difference for place in board.ranking(view).values() if place.test)
    if (difference := next(tests, None)) is None or not difference.very_cautious:
        return []
    caution = (
        f"counts as only {number(difference.effective_families, 1)} families of equal size, so tests of its mean "
        "over RNAs are very cautious: see the family mean too."
    )
    return [f"{board.label} {board.reworded(caution)}"]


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
        reasons = result.coverage.reasons  # their counts are of the whole test set, so they may not fit a part of it
        with_counts = len(reasons) > 1 and unanswered == sum(reasons.values())
        why = ", ".join(f"{reason} ({times:,})" if with_counts else reason for reason, times in reasons.items())
        notes.append(f"{unanswered:,} not predicted: {why}")
    if unknown := result.notes.get("unknown_tokens"):
        notes.append(f"{unknown:,} unknown tokens")
    if codes := result.notes.get("codes_sent_as_n"):
        notes.append(f"{counted(codes, 'IUPAC code')} sent as N")
    if result.model.encoder and result.model.encoder.untrained:
        notes.append("random weights")
    if result.unpaired_from == "structure":
        notes.append(ONE_STRUCTURE)
    return notes
