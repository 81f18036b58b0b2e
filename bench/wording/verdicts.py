"""A paired test in words, with its cautions, for the terminal, JSON and the site alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.analysis.board import Board
from bench.analysis.contest import Contest
from bench.analysis.training_sets import training_set_of, unsearched, varies_between_runs
from bench.analysis.views import Comparison, View
from bench.results.schema import Result
from bench.scoring.paired import ALPHA, Difference
from bench.wording.notes import ONE_STRUCTURE, READINGS, given
from bench.wording.numbers import gap, listing, number, p_clause
from bench.wording.training import MARK, NOT_DECLARED, training_set

# The site's compare page computes its tests in the browser, and fills in these same sentences.
SENTENCES = {
    "better": "{better} is significantly better than {worse}.",
    "better_in_these_runs": "{better} is significantly better than {worse} in these training runs.",
    "not_significant": "The difference between {a} and {b} is not significant.",
    "not_after_correction": "The difference between {a} and {b} is not significant after Holm’s correction.",
    "difference": "{a} {a_score} minus {b} {b_score}: {gap} (95 % interval, {sample}).",
    "rna": "{n} RNAs",
    "family": "{n} families",
    "clustered": "{n} RNAs in {clusters} families",
    "test": "Paired t-test{jackknifed}{with_spread}: {p}; Holm-corrected over {scope}: {corrected_p}.",
    "jackknifed": ", jackknifed over families",
    "with_spread": ", with the spread between training runs",
    "both_predicted": "Without the RNAs that either left out: {gap} ({sample}), {p} before correction.",
    "no_test": "A single RNA or family allows no test.",
    "one_family": "All of the RNAs are of one family, so the test is over RNAs and speaks of that family alone.",
    "few_families": (
        "The RNAs count as only {effective} families of equal size, so this test is very cautious. "
        "By family mean the difference is {gap}, {p}: {verdict}"
    ),
    "leaked": "The training set of {name} leaks {count} of the {tested} test RNAs: it holds them, or near copies.",
    "identical": "{name} trained on test RNAs{marked}: on the very sequence of {count}.",
    "beyond_the_split": "{name} trained on test RNAs{marked}: on near copies of {count}, outside the split.",
    "marked": f" ({MARK})",
}
LEAKS = ("leaked", "identical", "beyond_the_split")  # sets of an Exposure, each with its sentence

Names = tuple[str, str]


@dataclass(frozen=True)
class Verdict:
    comparison: Comparison
    outcome: str  # of the first against the second, in a few words
    sentence: str
    grounds: list[str]
    cautions: list[str]
    by_family: Comparison | None  # the family mean's test, where few families make this one very cautious

    @property
    def lines(self) -> list[str]:
        return [self.sentence, *self.grounds, *self.cautions]


def sentences(board: Board) -> dict[str, str]:
    """With the task's word for its families."""
    return {key: board.reworded(text) for key, text in SENTENCES.items()}


def describe(board: Board, first: Result, second: Result, view: View, names: Names | None = None) -> Verdict:
    """The verdict on one pair, with no correction for other tests. By default the models go by their keys."""
    return verdicts(Contest(board, view, first, [second]), names)[0]


def verdicts(contest: Contest, names: Names | None = None) -> list[Verdict]:
    """A verdict against each of the contest's other models, corrected over those comparisons."""
    board, first, view = contest.board, contest.model, contest.view
    found = []
    for index, (second, comparison) in enumerate(zip(contest.others, contest.comparisons, strict=True)):
        pair, called = (first, second), names or (first.model.name, second.model.name)
        these_runs = bool(_of_unknown_spread(board, view, pair, called))
        by_family = contest.by_family[index] if comparison.difference.very_cautious else None
        cautions = [
            *_about_the_sample(board, comparison.difference, by_family, view, called, these_runs=these_runs),
            *(line for result, name in zip(pair, called, strict=True) for line in all_cautions(board, result, name)),
            *pair_cautions(board, view, pair, called),
        ]
        sentence = _sentence(board, comparison, view, called, these_runs=these_runs)
        grounds = [*on_the_leaderboard(board, view, pair, called), *_grounds(board, view, pair, called, comparison)]
        found.append(Verdict(comparison, outcome(comparison, view), sentence, grounds, cautions, by_family))
    return found


def comparison_records(contest: Contest) -> list[dict[str, Any]]:
    """What `--json` prints. `n` counts RNAs, or families for a family mean."""
    return [
        {"model": contest.model.model.name, "other": other.model.name}
        | _record(verdict.comparison)
        | {
            "verdict": verdict.sentence,
            "cautions": verdict.cautions,
            "effective_families": verdict.comparison.difference.effective_families,
            "family_mean": verdict.by_family and _record(verdict.by_family),
        }
        for other, verdict in zip(contest.others, verdicts(contest), strict=True)
    ]


def outcome(comparison: Comparison, view: View) -> str:
    if not comparison.significant:
        return "not significant" + (" after correction" if comparison.difference.p < ALPHA else "")
    return "significantly better" if _first_is_better(comparison, view) else "significantly worse"


def on_the_leaderboard(board: Board, view: View, pair: Sequence[Result], names: Names) -> list[str]:
    """The leaderboard tests only its leader against the others, and corrects over all of those."""
    for leader, other, name in ((pair[0], pair[1], names[1]), (pair[1], pair[0], names[0])):
        place = board.place(other, view)
        if place and place.test and place.leader is leader and place.of > 2:
            standing = "tied with" if place.tied else "significantly below"
            correction = f"{p_clause(place.test.corrected_p)}, Holm-corrected over {place.test.scope}"
            return [f"On the leaderboard: {name} is {standing} the leader ({correction})."]
    return []


def all_cautions(board: Board, result: Result, name: str) -> list[str]:
    """The cautions about one model: how many of the board's RNAs it leaks, then `model_cautions`."""
    exposure, tested = board.exposure(result), f"{len(board.ids):,}"
    counts = {key: len(ids) for key in LEAKS if (ids := getattr(exposure, key))}
    marked = _say(board, "marked") if exposure.over_the_limit else ""
    leaks = [_say(board, key, name=name, count=f"{n:,}", tested=tested, marked=marked) for key, n in counts.items()]
    return leaks + model_cautions(board, result, name)


def model_cautions(board: Board, result: Result, name: str) -> list[str]:
    """The cautions about one model that hold whichever RNAs are left out."""
    exposure, lines = board.exposure(result), []
    if exposure.overlap:
        data = ", ".join(exposure.overlap)
        lines.append(f"{name} trained on test RNAs ({MARK}): the declared data ({data}) holds an unknown number.")
    elif exposure.undeclared:
        stage = "pretraining" if result.training_set else "training"
        lines.append(f"The {stage} data of {name} is {NOT_DECLARED}, so it may hold test RNAs.")
    elif exposure.leaked is None and training_set(result):
        lines.append(f"The training data of {name} was not searched for test RNAs.")
    elif result.leakage and result.leakage.searched and unsearched(result):
        lines.append(f"Of the training data of {name}, only {listing(result.leakage.searched)} could be searched.")
    if result.unpaired_from == "structure":
        lines.append(f"{name} {ONE_STRUCTURE}, which lowers a correlation with reactivities.")
    if reason := board.unranked(result):
        lines.append(f"{name} is not ranked: {reason}.")
    return lines


def pair_cautions(board: Board, view: View, pair: Sequence[Result], names: Names) -> list[str]:
    """Why the difference may not be due to the models alone."""
    lines = []
    if unknown := _of_unknown_spread(board, view, pair, names):
        lines.append(
            f"The spread between training runs is not known for {listing(unknown)}, "
            "so the verdict speaks of these training runs, not of the models."
        )
    spreads = zip(names, (board.spread(result, view) for result in pair), strict=True)
    if of_two := [name for name, spread in spreads if spread and spread.measured_on == 2]:
        lines.append(
            f"The spread between training runs is known from only two for {listing(of_two)}, "
            "which makes the test very cautious. A third run would help."
        )
    first, second = map(training_set_of, pair)
    if first and second and first[0] != second[0]:
        lines.append(f"{names[0]} was trained on {first[1]}; {names[1]} on {second[1]}.")
    for model, other, name in ((pair[0].model, pair[1].model, names[0]), (pair[1].model, pair[0].model, names[1])):
        if further := [one for one in model.inputs if one not in other.inputs]:
            lines.append(f"Only {name} is {given(further)}, so this is no verdict on folding from the sequence alone.")
        if model.readout and model.readout != other.readout:
            lines.append(f"{name} is read by {READINGS[model.readout]}, which is ranked apart.")
        if model.protocol == "probe" and other.protocol != "probe":
            lines.append(f"{name} is scored through the probe, which is no folding method, so the protocols differ.")
    return lines


def spread_unknown(board: Board, result: Result, view: View) -> bool:
    return varies_between_runs(result) and board.spread(result, view) is None


def _of_unknown_spread(board: Board, view: View, pair: Sequence[Result], names: Names) -> list[str]:
    return [name for result, name in zip(pair, names, strict=True) if spread_unknown(board, result, view)]


def _say(board: Board, key: str, **values: object) -> str:
    return board.reworded(SENTENCES[key]).format(**values)


def _first_is_better(comparison: Comparison, view: View) -> bool:
    return (comparison.difference.mean > 0) != view.metric.lower_is_better


def _sentence(board: Board, comparison: Comparison, view: View, names: Names, *, these_runs: bool) -> str:
    if not comparison.significant:
        key = "not_after_correction" if comparison.difference.p < ALPHA else "not_significant"
        return _say(board, key, a=names[0], b=names[1])
    better, worse = names if _first_is_better(comparison, view) else reversed(names)
    return _say(board, "better_in_these_runs" if these_runs else "better", better=better, worse=worse)


def _sample(board: Board, difference: Difference) -> str:
    if difference.clusters:
        return _say(board, "clustered", n=f"{difference.n:,}", clusters=f"{difference.clusters:,}")
    return _say(board, difference.unit, n=f"{difference.n:,}")


def _grounds(board: Board, view: View, pair: Sequence[Result], names: Names, comparison: Comparison) -> list[str]:
    difference, (a, b) = comparison.difference, names
    a_score, b_score = (number(board.score(result, view)) for result in pair)
    sample = _sample(board, difference)
    lines = [
        _say(board, "difference", a=a, a_score=a_score, b=b, b_score=b_score, gap=gap(difference), sample=sample),
        _say(
            board,
            "test",
            jackknifed=_say(board, "jackknifed") if difference.clusters else "",
            with_spread=_say(board, "with_spread") if any(board.spread(result, view) for result in pair) else "",
            p=p_clause(difference.p),
            scope=comparison.scope,
            corrected_p=p_clause(comparison.corrected_p),
        ),
    ]
    if both := board.on_both_predicted(pair[0], pair[1], view):
        lines.append(_say(board, "both_predicted", gap=gap(both), sample=_sample(board, both), p=p_clause(both.p)))
    return lines


def _about_the_sample(
    board: Board, difference: Difference, by_family: Comparison | None, view: View, names: Names, *, these_runs: bool
) -> list[str]:
    if difference.n < 2:
        return [_say(board, "no_test")]
    if by_family is None:
        return [] if board.family_codes.any() else [_say(board, "one_family")]
    verdict = _sentence(board, by_family, view, names, these_runs=these_runs)
    effective, p = number(difference.effective_families, 1), p_clause(by_family.difference.p)
    return [_say(board, "few_families", effective=effective, gap=gap(by_family.difference), p=p, verdict=verdict)]


def _record(comparison: Comparison) -> dict[str, Any]:
    difference = comparison.difference
    return {
        "difference": difference.mean,
        "ci_low": difference.low,
        "ci_high": difference.high,
        "p": difference.p,
        "p_corrected": comparison.corrected_p,
        "n": difference.n,
        "significant": comparison.significant,
    }
