"""The generalisation page: what the tasks show together, then the evidence. Each claim names its exceptions."""

from collections import defaultdict
from collections.abc import Sequence

from bench.analysis.board import Board
from bench.analysis.recommendations import copies, relatives, without_leaks
from bench.report.figures.sweep_plots import sweep_section
from bench.report.links import MOST_NAMED, paragraph, to_model, to_models, to_task
from bench.report.sections.findings import Finding, is_ahead, span
from bench.report.sections.gaps import SCORINGS, contrasts, drops
from bench.report.sections.trends import audit_table, leakage_section, trend_section
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.tables.task import exposure_table
from bench.wording.numbers import listing, number
from bench.wording.training import MARK, MARK_NOTE, leaks, mark, marked, training_set
from bench.wording.verdicts import Verdict

_ANY_NAME = "\0"


def write(site: Writer) -> None:
    boards = site.boards
    audited = [board for board in boards if board.audits]
    exposures = exposure_table(boards)
    site.page(
        "generalisation.html",
        "generalisation.html",
        over_the_baseline=_over_the_baseline(boards),
        copying=_copying(boards),
        gaps={one: {scoring: drops(site, one, scoring) for scoring in SCORINGS} for one in contrasts(boards)},
        audit=site.downloads("tables/audit", audit_table(audited)) if audited else None,
        leakages=[leakage for board in audited if (leakage := leakage_section(site, board))],
        overlap=site.downloads("tables/overlap", exposures) if exposures.records else None,
        own=[
            (board, result, marked(board, result), leaks(board, result))
            for board in boards
            for result in board.listed
            if not result.model.built_in and training_set(result)
        ],
        trends=[section for board in boards if (section := trend_section(site, board))],
        sweeps=[sweep_section(site, sweep) for sweep in site.store.sweeps()],
    )


def _over_the_baseline(boards: Sequence[Board]) -> Finding | None:
    """Which models are significantly better than the baseline from the sequence alone, on unseen families."""
    unbeaten, sentences, cautions = [], [], []
    for board in (without_leaks(one) for one in boards if relatives(one) == "unseen"):
        baseline, models = board.with_role("baseline"), board.in_league("predictor")
        if baseline is None or len(models) < 2:
            continue
        tests = board.against(baseline, board.headline)
        if better := [one for one in models if one is not baseline and is_ahead(tests[one.model.name])]:
            who = f"{to_models(board, better)} {'are' if better[1:] else 'is'}"
            sentences.append(f"{who} significantly better than {to_model(board, baseline)} on {to_task(board)}.")
            cautions += _cautions(board, better[:MOST_NAMED], baseline)
        else:
            unbeaten.append((board, baseline))
        if board.left_out:
            cautions.insert(0, "The test RNAs that are known to have leaked are left out.")
    if unbeaten:
        where = " or ".join(to_task(board) for board, _ in unbeaten)
        claim = "No folding method on this board is significantly better than"
        sentences.insert(0, f"{claim} {to_model(*unbeaten[0])} on {where}.")
    return Finding(paragraph(sentences), list(dict.fromkeys(cautions))) if sentences else None


def _cautions(board: Board, results: Sequence[Result], baseline: Result) -> list[str]:
    """Those of each one's verdict against the baseline. A caution that several share is said once, of them all."""
    owed = defaultdict(list)
    for result in results:
        for caution in Verdict(board, result, baseline, board.headline, (_ANY_NAME, baseline.model.label)).cautions:
            owed[caution].append(result.model.label)
    return [caution.replace(_ANY_NAME, listing(labels)) for caution, labels in owed.items()]


def _copying(boards: Sequence[Board]) -> Finding | None:
    """What the lookup shows: where it beats the models that do not copy, and how it does with no relative."""
    above: list[str] = []
    below: list[str] = []
    unseen = []
    for board in boards:
        lookup = board.with_role("lookup")
        if lookup is None or (kind := relatives(board)) is None:
            continue
        score = lookup.headline().value
        if kind == "unseen":
            unseen.append(score)
        elif best := next((one for one in board.ranked if not copies(one) and not one.model.inputs), None):
            theirs = best.headline().value
            scores = f"{number(score)}{mark(board, lookup)} against {number(theirs)} for {to_model(board, best)}"
            (above if score > theirs else below).append(f"{to_task(board)} ({scores})")
    subject, sentences = "Copying the structure of the nearest training RNA", []
    every_model = "above every model on this board that has only the sequence,"
    if above:
        sentences.append(f"{subject} scores {every_model} on {listing(above)}.")
    if below:
        claim = "It does not" if above else f"{subject} does not score {every_model}"
        sentences.append(f"{claim} on {listing(below)}.")
    if unseen:
        sentences.append(f"{'It' if sentences else subject} scores {span(unseen)} on unseen families.")
    if above:
        sentences.append("So a high score on seen families need not mean that a model has learned to fold.")
    text = paragraph(sentences)
    return Finding(text, [MARK_NOTE] if MARK in text else []) if text else None
