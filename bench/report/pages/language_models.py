"""The page on language models: each against a control that has the same network and only the bases for input."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bench.analysis.board import Board, by_name
from bench.analysis.gaps import counterparts
from bench.analysis.recommendations import Relatives, relatives
from bench.analysis.views import Comparison
from bench.report.figures.drawn import PlotRow, RowPlot, mark_key
from bench.report.links import paragraph, task_path, to_model
from bench.report.sections.findings import in_these_runs, is_ahead
from bench.report.sections.readings import side_by_side
from bench.report.writer import Writer
from bench.results.reference import SUFFIX
from bench.results.schema import Result
from bench.tables import Column, Table
from bench.tables.axis import Axis
from bench.wording import training
from bench.wording.numbers import counted, listing, number, signed

_HAVE: dict[Relatives, str] = {"seen": "relatives", "unseen": "no relatives"}


class Gain(NamedTuple):
    """A model minus its control."""

    board: Board
    result: Result
    control: Result
    test: Comparison


def write(site: Writer) -> None:
    published, probed = _gains(site.boards, _one_hot), _gains(site.boards, _floor)
    winners = [to_model(gain.board, gain.result) for gain in _on_every_task(published, "unseen")[0]]
    site.page(
        "language-models.html",
        "language_models.html",
        conclusion=conclusion(site.boards),
        winners=paragraph([listing(winners)]),
        plots=[_plots(published, pair) for pair in counterparts(list(dict.fromkeys(gain.board for gain in published)))],
        published=published and site.downloads("tables/language-models", _table(published, "The gain over one-hot")),
        probed=probed and site.downloads("tables/probes", _table(probed, "The gain over the floor")),
        probed_any=any(_is_pretrained(gain.result) for gain in probed),
        probe_finding=_tally(list(filter(_stands_for_a_model, probed)), "the floor"),
        readings=side_by_side((board, one) for board in site.boards for one in board.ranked if _is_pretrained(one)),
    )


def conclusion(boards: Sequence[Board]) -> str:
    """From the published heads, or else from bench's own probe. Empty if no language model has a control."""
    gains = _gains(boards, _one_hot) or list(filter(_stands_for_a_model, _gains(boards, _floor)))
    if not (tally := _tally(gains, "the bare sequence")):
        return ""
    sentences = [tally]
    versus = [
        (to_model(board, baseline), board.over_baseline(board.headline)[result.model.name])
        for board, result, *_ in gains
        if relatives(board) == "unseen" and not result.model.inputs and (baseline := board.with_role("baseline"))
    ]
    if versus and not any(is_ahead(test) for _, test in versus):
        sentences.append(f"There, none on this board beats {versus[0][0]}.")
    runs = in_these_runs((gain.board, gain.result) for gain in gains)
    return paragraph([*sentences, f"Only a lead that is more than chance counts{runs}."])


def _one_hot(board: Board, result: Result) -> Result | None:
    named, name = by_name(board.complete), result.model.one_hot_control
    return (named.get(name + SUFFIX) if result.model.built_in else None) or named.get(name)


def _floor(board: Board, result: Result) -> Result | None:
    is_probed = result.model.protocol == "probe" and result.model.readout != "dependency"
    return board.with_role("floor") if is_probed and result.model.role != "floor" else None


def _gains(boards: Sequence[Board], control_of: Callable[[Board, Result], Result | None]) -> list[Gain]:
    """Tasks of seen families come first, then those of unseen ones. Each task's tests are corrected together."""
    found = []
    for board in sorted(boards, key=lambda board: ["seen", "unseen", None].index(relatives(board))):
        pairs = [(one, control) for one in board.ranked if (control := control_of(board, one))]
        tests = board.compare_pairs(pairs, board.headline)
        found += [Gain(board, *pair, test) for pair, test in zip(pairs, tests, strict=True)]
    return found


def _is_pretrained(result: Result) -> bool:
    encoder = result.model.encoder
    return not encoder.untrained if encoder else result.model.kind in ("python", "embeddings")


def _stands_for_a_model(gain: Gain) -> bool:
    """A pretrained model's standard probe does. Of a series it is the best on validation RNAs, or else the last."""
    result, series = gain.result, gain.board.series_of(gain.result)
    chosen = series is None or result is (series.best or series.results[-1])
    return chosen and _is_pretrained(result) and not result.model.readout


def _on_every_task(gains: list[Gain], side: Relatives) -> tuple[list[Gain], int]:
    """A gain of each model that significantly beats its control on all its tasks of that side, and how many ran."""
    by_model = defaultdict(list)
    for gain in (gain for gain in gains if relatives(gain.board) == side):
        by_model[gain.result.model.table].append(gain)
    return [some[0] for some in by_model.values() if all(is_ahead(gain.test) for gain in some)], len(by_model)


def _tally(gains: list[Gain], control: str) -> str:
    """How many models beat their control on seen families, and how many on unseen ones."""
    clauses: list[str] = []
    alone = len({gain.result.model.table for gain in gains}) == 1
    for side, have in _HAVE.items():
        winners, ran = _on_every_task(gains, side)
        where = "where they have none" if clauses else f"where the test RNAs have {have} in training"
        if ran and alone:
            sometimes = any(is_ahead(gain.test) for gain in gains if relatives(gain.board) == side)
            beats = "beats" if winners else "sometimes beats" if sometimes else "does not beat"
            clauses.append(f"and {beats} it {where}" if clauses else f"The language model {beats} {control} {where}")
        elif ran and clauses:
            clauses.append(f"and {len(winners) or 'none'} of {ran} on every task {where}")
        elif ran:
            count = f"{len(winners) or 'None'} of {counted(ran, 'language model')}"
            clauses.append(f"{count} {'beat' if winners[1:] else 'beats'} {control} on every task {where}")
    return ", ".join(clauses) + "." if clauses else ""


def _table(gains: list[Gain], caption: str) -> Table:
    rows: dict[str, dict[str, Any]] = {}
    columns: dict[Board, Column] = {}
    for board, result, control, test in gains:
        parts = "gain", "ci_low", "ci_high", "p", "scores", "mark"
        key, low, high, p, scores, mark = (f"{board.name} {part}" for part in parts)
        heading: dict[str, Any] = {"heading_key": board.name, "heading_link": task_path(board)}
        heading["subheading"] = f"gain in {board.headline.metric.short}"
        column = Column(key, board.label, "signed", interval=(low, high), p=p, note=scores, mark=mark, **heading)
        row = rows.setdefault(result.model.name, {"model": result.model.name, "title": result.model.label})
        row |= columns.setdefault(board, column).of_test(test.difference, test.corrected_p)
        row[mark] = training.mark(board, result)
        row[scores] = " vs ".join(number(one.headline().value) for one in (result, control))
    notes = ["Each gain has its 95 % interval, and the p of a paired t-test that is Holm-corrected down its column."]
    if in_these_runs((gain.board, gain.result) for gain in gains):
        notes.append("Where the spread between training runs is not known, a test speaks of these runs alone.")
    notes += [training.MARK_NOTE] * any(training.mark(gain.board, gain.result) for gain in gains)
    model = Column("model", "Model", "model", title="title")
    return Table.of(rows.values(), [model, *columns.values()], caption, notes=notes)


def _plots(gains: list[Gain], tasks: Sequence[Board]) -> dict[Board, RowPlot]:
    """For a task of seen families and its counterpart, two plots on one scale."""
    rows = {board: [_plot_row(*gain) for gain in gains if gain.board is board] for board in tasks}
    marks = {board: {"baseline": one.headline().value} for board in tasks if (one := board.with_role("baseline"))}
    ends = [end for some in rows.values() for row in some for end in row.ends]
    ends += [mark["baseline"] for mark in marks.values()]
    plots = {}
    for board, some in rows.items():
        name, axis = f"{board.name}-language-models", Axis.around(ends, marks.get(board))
        key = ["Bars: the gain’s 95 % interval", *mark_key(row.mark for row in some)]
        plots[board] = RowPlot(name, some, axis, board.headline.label, "Language model", "One-hot input", "gain", key)
    return plots


def _plot_row(board: Board, result: Result, control: Result, test: Comparison) -> PlotRow:
    start, difference = control.headline().value, test.difference
    low, high = (None if end is None else start + end for end in (difference.low, difference.high))
    mark, note = training.mark(board, result), signed(difference.mean, 2)
    return PlotRow(result.model.label, result.headline().value, low, high, start, mark=mark, note=note)
