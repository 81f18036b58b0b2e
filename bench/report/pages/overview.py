"""The front page: what to fold with, what a score means, the main finding, and a short table."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from bench.analysis.board import Board
from bench.analysis.recommendations import Objection, Question, Recommendation, answers, has_real_structures, relatives
from bench.analysis.views import View, comparable
from bench.report.links import paragraph, to_model, to_models, to_task
from bench.report.pages.language_models import conclusion
from bench.report.sections.findings import Finding, in_these_runs
from bench.report.sections.gaps import main_finding
from bench.report.sections.overall import short_table
from bench.report.sections.reproduction import fold_command
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.wording.notes import LEAGUE_HEADINGS
from bench.wording.numbers import counted, gap, number, p_clause
from bench.wording.verdicts import Verdict, all_cautions, model_cautions

FEW_TASKS = 3  # a site with no more says who leads on each

_QUESTIONS: dict[Question, str] = {
    "unseen": "You have only the sequence",
    "seen": "You know a relative’s structure",
    "shape": "You have SHAPE data",
    "pseudoknots": "You expect a pseudoknot",
    "long-rnas": "Your RNA is long",
}
_OBJECTIONS: dict[Objection, str] = {
    "leaked": "its training data holds some of these RNAs",
    "imported": "bench has only its predictions, and cannot run it for you",
    "trained": "it has to be trained first",
    "incomplete": "it gave no structure for many of these RNAs",
}
_RELATIVES = {"unseen": ", with no relatives in training", "seen": ", most with relatives in training", None: ""}


def write(site: Writer) -> None:
    boards, answers = site.boards, _replies(site.boards)
    showcase = _showcase(site, answers[0]["answer"].board.name if answers else "")
    real = list(filter(has_real_structures, boards))
    undrawn = real and not (showcase and showcase["board"] in real)
    site.page(
        "index.html",
        "overview.html",
        model_count=len({result.model.name for board in boards for result in board.listed}),
        leads=_leads(boards),
        replies=answers,
        language_models=conclusion(boards),
        showcase=showcase,
        can_restore=undrawn and not all(site.structures(board).withheld for board in real),
        main_finding=main_finding(boards),
        summary=boards and site.downloads("tables/main-results", short_table(boards)),
    )


def _showcase(site: Writer, preferred_task: str) -> dict[str, Any] | None:
    """A typical RNA that can be drawn: a real one if there is any, and as the baseline folds it."""
    for board in sorted(site.boards, key=lambda board: (not has_real_structures(board), board.name != preferred_task)):
        for result in sorted(board.ranked, key=lambda result: result.model.role != "baseline"):
            example = site.structures(board).typical(result)
            if example and example.diagram:
                at, columns = result.rnas.id.index(example.id), result.every_run()[0]
                counts = [int(columns[name][at]) for name in ("correct", "reference", "predicted")]
                return {"board": board, "result": result, "example": example, "counts": counts}
    return None


def _replies(boards: Sequence[Board]) -> list[dict[str, Any]]:
    """With the 10th percentile, the median and the 90th of single RNAs' scores."""
    found = []
    for key, answer in answers(boards).items():
        board, result = answer.board, answer.result
        scores = np.percentile(board.by_rna(result, board.headline.metric.name), [10, 50, 90]).tolist()
        grounds = paragraph([*_evidence(answer), *_particulars(key, answer), *_exceptions(answer)])
        words = {"question": _QUESTIONS[key], "command": fold_command(result), "grounds": grounds}
        found.append({"key": key, "answer": answer, "scores": scores, **words})
    return found


def _mean(board: Board, result: Result) -> str:
    return number(board.score(result, board.headline), 2)


def _evidence(answer: Recommendation) -> Iterator[str]:
    board, lengths = answer.board, answer.board.counts["length"]
    rnas = f"{counted(len(board.ids), 'RNA')} of {lengths.min():,} to {lengths.max():,} nt"
    left_out = f", without {len(board.left_out):,} that leaked" if board.left_out else ""
    yield f"Tested on {rnas}{_RELATIVES[relatives(board)]} ({to_task(board, by_key=True)}{left_out})."
    if not answer.rivals:
        yield f"Its mean is {_mean(board, answer.result)}, and no other program qualifies there."
        return
    lead = f"Its mean of {_mean(board, answer.result)} is the best of {1 + len(answer.rivals)} programs that qualify"
    if answer.tied:
        others = "the others" if len(answer.tied) == len(answer.rivals) > 2 else to_models(board, answer.tied)
        yield f"{lead}, but its lead over {others} may be chance."
    else:
        yield f"{lead}, by more than chance{in_these_runs((board, one) for one in (answer.result, *answer.rivals))}."


def _particulars(key: Question, answer: Recommendation) -> Iterator[str]:
    board, result = answer.board, answer.result
    for given, plain, test in board.input_gains(board.headline):
        if given is result:
            real = "more than" if test.significant else "perhaps"
            yield f"Without the SHAPE data its mean is {_mean(board, plain)}; the difference is {real} chance."
    if key == "pseudoknots" and (found := board.score(result, View("bp_recall_crossing", "rna"))) is not None:
        share = f"{100 * found:.0f} %"
        yield f"On average it finds {share} of the pairs that cross." if found else "It finds no pseudoknot."
    if unanswered := board.unanswered(result):
        yield f"It gave no structure for {counted(unanswered, 'RNA')}, scored as 0."


def _exceptions(answer: Recommendation) -> Iterator[str]:
    board = answer.board
    for other, better in answer.beaten_on.items():
        beat, runs = "beat" if better[1:] else "beats", in_these_runs((other, one) for one in (answer.result, *better))
        yield f"On {to_task(other, by_key=True)}, {to_models(other, better)} {beat} it by more than chance{runs}."
    for objection, one in answer.passed_over.items():
        yield f"{to_model(board, one)} has a mean of {_mean(board, one)}, but {_OBJECTIONS[objection]}."
    named = [(board, answer.result), *((other, better[0]) for other, better in answer.beaten_on.items())]
    yield from dict.fromkeys(escape(line) for on, one in named for line in model_cautions(on, one, one.model.label))


def _leads(boards: Sequence[Board]) -> dict[Board, dict[str, Finding]]:
    """Who leads, and whether that is real, on each task of a small site, and wherever a user's own work is.

    A task with several leagues has a finding under the heading of each, unless it has just two models to compare.
    """
    found = {}
    for board in boards:
        own = not board.task.built_in or not all(one.model.built_in for one in board.listed)
        if board.ranked and (own or len(boards) <= FEW_TASKS):
            leagues = {
                heading: results for name, heading in LEAGUE_HEADINGS.items() if (results := board.in_league(name))
            }
            if len(leagues) == 1:
                leagues = {"": leagues.popitem()[1]}
            elif len(board.ranked) == 2 and comparable(*board.ranked):
                leagues = {"": board.ranked}
            found[board] = {heading: _lead(board, results) for heading, results in leagues.items()}
    return found


def _lead(board: Board, results: Sequence[Result]) -> Finding:
    """Of the first of the results, which are a league in its order, or two models that share none."""
    view, (first, *others) = board.ranked_by(results[0], board.headline), results
    measure = view.metric.short if view == board.headline else view.metric.title.lower()
    score = f"{measure} {number(board.score(first, view))}"
    if not others:
        text = f"{to_model(board, first)} scores {score}. No other model of its kind is ranked there."
        return Finding(Markup(text), all_cautions(board, first, first.model.label))
    second = others[0]
    called = first.model.label, second.model.label
    verdict, ranking = Verdict(board, first, second, view, called), board.ranking(board.headline)
    places = [place for one in others if (place := ranking.get(one.model.name)) and place.leader is first]
    test = (places[0].test if places else None) or verdict.comparison
    tied = [place.result for place in places if place.tied] if places else [] if test.significant else others
    who, runner_up = to_model(board, first), to_model(board, second)
    sentences = [f"{who} leads with {score}, against {number(board.score(second, view))} for {runner_up}."]
    if not test.difference.mean:
        sentences = [f"{who} and {runner_up} share the lead, with {score}."]
    elif tied:
        sentences.append(f"<strong>Its lead over {to_models(board, tied)} may be chance.</strong>")
    elif board.exposure(first).trained_on_test_rnas:
        sentences.append("<strong>The lead is more than chance, but may come from training on test RNAs.</strong>")
    else:
        sentences.append(f"<strong>The lead is real{in_these_runs([(board, first), (board, second)])}.</strong>")
    own = next((place for place in places if not place.result.model.built_in), None)
    if own and first.model.built_in and own.result is not second:  # a user's best, among those that come with bench
        its_score = number(board.score(own.result, view))
        sentences.append(f"{to_model(board, own.result)} ranks {own.rank} of {own.of}, with {its_score}.")
    cautions = [f"The difference between the first two is {gap(test.difference)}, {p_clause(test.corrected_p)}."]
    if by_family := verdict.by_family:
        few = "These RNAs fall into few families of related RNAs, so the test is very cautious. With each family"
        weighed = f"weighed the same, the difference is {gap(by_family.difference)}, {p_clause(by_family.corrected_p)}."
        cautions.append(board.reworded(f"{few} {weighed}"))
    cautions += [line for one in (first, second) for line in all_cautions(board, one, one.model.label)]
    return Finding(paragraph(sentences), cautions + verdict.pair_cautions())
