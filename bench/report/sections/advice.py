"""The front page's answers, in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from bench.analysis.board import Board
from bench.analysis.recommendations import Objection, Question, Recommendation, answers
from bench.report.sections import names
from bench.results.schema import Result
from bench.wording.numbers import number
from bench.wording.ranks import few_families
from bench.wording.verdicts import all_cautions, model_cautions, spread_unknown

_QUESTIONS: dict[Question, str] = {
    "unseen": "To fold an RNA that has no known relative",
    "seen": "If a relative’s structure is known",
    "any": "To fold an RNA",
    "representation": "The frozen representation that carries most",
}
_NO_PROGRAM = "Nothing here can say. It takes a program that bench runs itself and that did not train on the test RNAs"
_UNANSWERED: dict[Question, str] = {
    "unseen": f"{_NO_PROGRAM}, on a task that holds out whole families.",
    "seen": f"{_NO_PROGRAM}, on a task whose test RNAs have relatives in training.",
    "representation": "Nothing here can say. It takes a probed encoder that did not train on the test RNAs.",
}
_OBJECTIONS: dict[Objection, str] = {
    "leaked": "it trained on test RNAs",
    "imported": "bench has only its predictions",
    "control": "it is a control",
}


@dataclass(frozen=True)
class Reply:
    key: Question
    question: str
    answer: Recommendation | None
    text: Markup
    small_print: Markup


def replies(boards: list[Board]) -> list[Reply]:
    return [_reply(key, answer) for key, answer in answers(boards).items()]


def _reply(key: Question, answer: Recommendation | None) -> Reply:
    if answer is None:
        return Reply(key, _QUESTIONS[key], None, escape(_UNANSWERED[key]), Markup())
    text = names.paragraph([_ties(answer), *_elsewhere(answer)])
    small_print = names.paragraph([*_passed_over(answer), *map(escape, _cautions(answer))])
    return Reply(key, _QUESTIONS[key], answer, text, small_print)


def _better(board: Board, results: Sequence[Result]) -> str:
    of_these_runs = any(spread_unknown(board, result, board.headline) for result in results)
    return "is, in these training runs, significantly better" if of_these_runs else "is significantly better"


def _ties(answer: Recommendation) -> str:
    board, score = answer.board, answer.result.headline().value
    if answer.tied:
        return f"It cannot be told apart from {names.models(board, answer.tied)}."
    below = [one for one in answer.rivals if one.headline().value < score]
    if not below:
        return "It is the only candidate there."
    whom = f"all {len(below)} other candidates" if len(below) > 2 else names.models(board, below)
    return f"It {_better(board, [answer.result, *below])} than {whom}."


def _elsewhere(answer: Recommendation) -> list[str]:
    """The exceptions, on the question's other tasks."""
    return [
        f"{names.model(board, better)} {_better(board, [better, answer.result])} on {names.task(board)}."
        for board, better in answer.beaten_on.items()
    ]


def _passed_over(answer: Recommendation) -> list[str]:
    return [
        f"{names.model(answer.board, one)} scores {number(one.headline().value)}, but {_OBJECTIONS[objection]}."
        for objection, one in answer.passed_over.items()
    ]


def _cautions(answer: Recommendation) -> list[str]:
    board, result = answer.board, answer.result
    cautions = [*all_cautions(board, result, result.model.label), *few_families(board, board.headline)]
    for other, better in answer.beaten_on.items():
        cautions += model_cautions(other, better, better.model.label)
    encoders = (one.model.encoder for one in board.complete)
    if result.model.protocol == "probe" and not any(one and not one.untrained for one in encoders):
        cautions.append("No pretrained language model has been run through the probe there.")
    return list(dict.fromkeys(cautions))
