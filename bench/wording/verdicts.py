"""A paired test in words, with its cautions, for the terminal, JSON and the site alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from bench.analysis.board import Board, by_name
from bench.analysis.contest import Contest
from bench.analysis.exposure import training_set_of, unsearched, varies_between_runs
from bench.analysis.views import Comparison, View
from bench.results.schema import ModelInfo, Result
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


class Verdict:
    """On `first` against `second`. By default they go by their keys, and the test is corrected for no `others`."""

    def __init__(
        self,
        board: Board,
        first: Result,
        second: Result,
        view: View,
        names: Sequence[str] = (),
        others: Sequence[Result] = (),
    ) -> None:
        self.board, self.view, self.first, self.second = board, view, first, second
        self.a, self.b = names or (first.model.name, second.model.name)
        self._both = (first, second, self.a), (second, first, self.b)  # each with the other, and its own name
        self._others = by_name(others or [second])

    @cached_property
    def comparison(self) -> Comparison:
        return self._test(self.view)

    @cached_property
    def by_family(self) -> Comparison | None:
        """The family mean's test, where few families make this one very cautious."""
        return self._test(replace(self.view, unit="family")) if self.comparison.difference.very_cautious else None

    @property
    def sentence(self) -> str:
        return self._sentence(self.comparison)

    @property
    def lines(self) -> list[str]:
        return [self.sentence, *self.on_the_leaderboard(), *self._grounds(), *self.cautions]

    @property
    def cautions(self) -> list[str]:
        of_each = (line for result, _, name in self._both for line in all_cautions(self.board, result, name))
        return [*self._about_the_sample(), *of_each, *self.pair_cautions()]

    def record(self) -> dict[str, Any]:
        """What `--json` prints. `n` counts RNAs, or families for a family mean."""
        return {
            "model": self.first.model.name,
            "other": self.second.model.name,
            **_numbers(self.comparison),
            "verdict": self.sentence,
            "cautions": self.cautions,
            "effective_families": self.comparison.difference.effective_families,
            "family_mean": self.by_family and _numbers(self.by_family),
        }

    def on_the_leaderboard(self) -> list[str]:
        """The leaderboard tests only its leader against the others, and corrects over all of those."""
        for result, other, name in self._both:
            place = self.board.place(result, self.view)
            if place and place.test and place.leader is other and place.of > 2:
                standing = "tied with" if place.tied else "significantly below"
                correction = f"{p_clause(place.test.corrected_p)}, Holm-corrected over {place.test.scope}"
                return [f"On the leaderboard: {name} is {standing} the leader ({correction})."]
        return []

    def pair_cautions(self) -> list[str]:
        """Why the difference may not be due to the models alone."""
        lines = []
        if unknown := self._of_unknown_spread():
            lines.append(
                f"The spread between training runs is not known for {listing(unknown)}, "
                "so the verdict speaks of these training runs, not of the models."
            )
        spreads = ((name, self.board.spread(result, self.view)) for result, _, name in self._both)
        if of_two := [name for name, spread in spreads if spread and spread.measured_on == 2]:
            lines.append(
                f"The spread between training runs is known from only two for {listing(of_two)}, "
                "which makes the test very cautious. A third run would help."
            )
        first, second = training_set_of(self.first), training_set_of(self.second)
        if first and second and first[0] != second[0]:
            lines.append(f"{self.a} was trained on {first[1]}; {self.b} on {second[1]}.")
        return lines + [line for one, other, name in self._both for line in _unlike(one.model, other.model, name)]

    def _test(self, view: View) -> Comparison:
        tests = self.board.compare_pairs([(self.first, other) for other in self._others.values()], view)
        return tests[list(self._others).index(self.second.model.name)]

    def _of_unknown_spread(self) -> list[str]:
        return [name for result, _, name in self._both if spread_unknown(self.board, result, self.view)]

    def _say(self, key: str, **values: object) -> str:
        return self.board.reworded(SENTENCES[key]).format(a=self.a, b=self.b, **values)

    def _sentence(self, test: Comparison) -> str:
        if not test.significant:
            return self._say("not_after_correction" if test.difference.p < ALPHA else "not_significant")
        better, worse = (self.a, self.b) if _first_is_better(test, self.view) else (self.b, self.a)
        return self._say("better_in_these_runs" if self._of_unknown_spread() else "better", better=better, worse=worse)

    def _about(self, difference: Difference) -> dict[str, str]:
        """What any sentence on a difference may quote."""
        sizes = {"n": f"{difference.n:,}", "clusters": f"{difference.clusters or 0:,}"}
        sample = self._say("clustered" if difference.clusters else difference.unit, **sizes)
        return {"gap": gap(difference), "sample": sample, "p": p_clause(difference.p)}

    def _grounds(self) -> Iterator[str]:
        board, view, test, pair = self.board, self.view, self.comparison, (self.first, self.second)
        a_score, b_score = (number(board.score(result, view)) for result in pair)
        yield self._say("difference", a_score=a_score, b_score=b_score, **self._about(test.difference))
        applies = {"jackknifed": test.difference.clusters, "with_spread": any(board.spread(one, view) for one in pair)}
        how = {key: self._say(key) if flag else "" for key, flag in applies.items()}
        yield self._say(
            "test", p=p_clause(test.difference.p), scope=test.scope, corrected_p=p_clause(test.corrected_p), **how
        )
        if 0 < (board.answered(self.first) & board.answered(self.second)).sum() < len(board.ids):
            yield self._say("both_predicted", **self._about(board.difference(*pair, view, predicted_only=True)))

    def _about_the_sample(self) -> list[str]:
        if self.comparison.difference.n < 2:
            return [self._say("no_test")]
        if (test := self.by_family) is None:
            return [] if self.board.family_codes.any() else [self._say("one_family")]
        count = number(self.comparison.difference.effective_families, 1)
        return [
            self._say("few_families", effective=count, verdict=self._sentence(test), **self._about(test.difference))
        ]


def verdicts(contest: Contest, names: Sequence[str] = ()) -> list[Verdict]:
    """Against each of the contest's other models, corrected over those comparisons."""
    return [Verdict(contest.board, contest.model, one, contest.view, names, contest.others) for one in contest.others]


def comparison_records(contest: Contest) -> list[dict[str, Any]]:
    return [verdict.record() for verdict in verdicts(contest)]


def sentences(board: Board) -> dict[str, str]:
    """With the task's word for its families."""
    return {key: board.reworded(text) for key, text in SENTENCES.items()}


def outcome(comparison: Comparison, view: View) -> str:
    if not comparison.significant:
        return "not significant" + (" after correction" if comparison.difference.p < ALPHA else "")
    return "significantly better" if _first_is_better(comparison, view) else "significantly worse"


def all_cautions(board: Board, result: Result, name: str) -> list[str]:
    """The cautions about one model: how many of the board's RNAs it leaks, then `model_cautions`."""
    exposure = board.exposure(result)
    about = {"name": name, "tested": f"{len(board.ids):,}", "marked": SENTENCES["marked"] * exposure.over_the_limit}
    leaks = [SENTENCES[key].format(count=f"{len(ids):,}", **about) for key in LEAKS if (ids := getattr(exposure, key))]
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


def spread_unknown(board: Board, result: Result, view: View) -> bool:
    return varies_between_runs(result) and board.spread(result, view) is None


def _unlike(model: ModelInfo, other: ModelInfo, name: str) -> Iterator[str]:
    if further := [one for one in model.inputs if one not in other.inputs]:
        yield f"Only {name} is {given(further)}, so this is no verdict on folding from the sequence alone."
    if model.readout and model.readout != other.readout:
        yield f"{name} is read by {READINGS[model.readout]}, which is ranked apart."
    if model.protocol == "probe" and other.protocol != "probe":
        yield f"{name} is scored through the probe, which is no folding method, so the protocols differ."


def _first_is_better(comparison: Comparison, view: View) -> bool:
    return (comparison.difference.mean > 0) != view.metric.lower_is_better


def _numbers(comparison: Comparison) -> dict[str, Any]:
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
