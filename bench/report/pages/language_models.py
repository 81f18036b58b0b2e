"""The page on language models: each against a control that has the same network and only the bases for input."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from bench.analysis.board import Board, by_name
from bench.analysis.gaps import counterparts
from bench.analysis.recommendations import Relatives, relatives
from bench.analysis.views import Comparison
from bench.report import links
from bench.report.figures.drawn import PlotRow, RowPlot, mark_key
from bench.report.links import paragraph, to_model
from bench.report.sections.findings import in_these_runs
from bench.report.sections.readings import side_by_side
from bench.report.writer import Writer
from bench.results.reference import SUFFIX
from bench.results.schema import Result
from bench.tables import Column, Table
from bench.tables.axis import Axis
from bench.wording import training
from bench.wording.numbers import counted, listing, number, signed


class Gain(NamedTuple):
    """A model minus its control."""

    result: Result
    control: Result
    test: Comparison

    @property
    def real(self) -> bool:
        return self.test.significant and self.test.difference.mean > 0


Gains = dict[Board, list[Gain]]


def _one_hot(board: Board, result: Result) -> Result | None:
    named, name = by_name(board.complete), result.model.one_hot_control
    return (named.get(name + SUFFIX) if result.model.built_in else None) or named.get(name)


def _floor(board: Board, result: Result) -> Result | None:
    is_probed = result.model.protocol == "probe" and result.model.readout != "dependency"
    return board.with_role("floor") if is_probed and result.model.role != "floor" else None


def _gains(boards: Sequence[Board], control_of: Callable[[Board, Result], Result | None]) -> Gains:
    """Tasks of seen families come first, then those of unseen ones. Each task's tests are corrected together."""
    found = {}
    for board in sorted(boards, key=lambda board: ["seen", "unseen", None].index(relatives(board))):
        if pairs := [(one, control) for one in board.ranked if (control := control_of(board, one))]:
            tests = board.compare_pairs(pairs, board.headline)
            found[board] = [Gain(*pair, test) for pair, test in zip(pairs, tests, strict=True)]
    return found


def _on_every_task(gains: Gains, side: Relatives) -> tuple[list[Result], int]:
    """The models that significantly beat their control on each of their tasks of that side, and how many ran there."""
    by_model = defaultdict(list)
    for gain in (gain for board, some in gains.items() if relatives(board) == side for gain in some):
        by_model[gain.result.model.table].append(gain)
    return [some[0].result for some in by_model.values() if all(gain.real for gain in some)], len(by_model)


def _is_pretrained(result: Result) -> bool:
    encoder = result.model.encoder
    return not encoder.untrained if encoder else result.model.kind in ("python", "embeddings")


def _one_for_each_model(gains: Gains) -> Gains:
    """Of the pretrained models: the standard probe, and of a series the best on validation RNAs or else the last."""

    def counts(board: Board, result: Result) -> bool:
        series = board.series_of(result)
        stands_for_it = series is None or result is (series.best or series.results[-1])
        return stands_for_it and _is_pretrained(result) and not result.model.readout

    return {board: [gain for gain in some if counts(board, gain.result)] for board, some in gains.items()}


def _tally(gains: Gains, control: str) -> str:
    """How many models beat their control on seen families, and how many on unseen ones."""
    clauses: list[str] = []
    sides: dict[Relatives, str] = {"seen": "relatives", "unseen": "no relatives"}
    for side, have in sides.items():
        winners, ran = _on_every_task(gains, side)
        beat = "beat" if len(winners) > 1 else "beats"
        if ran and clauses:
            clauses.append(f"and {len(winners) or 'none'} of {ran} on every task where they have none")
        elif ran:
            count = f"{len(winners) or 'None'} of {counted(ran, 'language model')}"
            clauses.append(f"{count} {beat} {control} on every task where the test RNAs have {have} in training")
    return ", ".join(clauses) + "." if clauses else ""


def conclusion(boards: Sequence[Board]) -> Markup:
    """From the published heads, or else from bench's own probe. Empty if no language model has a control."""
    gains = _gains(boards, _one_hot) or _one_for_each_model(_gains(boards, _floor))
    if not (tally := _tally(gains, "the bare sequence")):
        return Markup()
    sentences = [tally]
    versus = [
        (board, baseline, board.over_baseline(board.headline)[gain.result.model.name])
        for board, some in gains.items()
        if relatives(board) == "unseen" and (baseline := board.with_role("baseline"))
        for gain in some
        if not gain.result.model.inputs
    ]
    if versus and not any(test.significant and test.difference.mean > 0 for *_, test in versus):
        sentences.append(f"There, none on this board beats {to_model(*versus[0][:2])}.")
    every = [(board, gain.result) for board, some in gains.items() for gain in some]
    return paragraph([*sentences, f"Only a lead that is more than chance counts{in_these_runs(every)}."])


def _table(gains: Gains, caption: str) -> Table:
    rows: dict[str, dict[str, Any]] = {}
    columns = [Column("model", "Model", "model", title="title")]
    for board, some in gains.items():
        parts = "gain", "ci_low", "ci_high", "p", "scores", "mark"
        key, low, high, p, scores, mark = (f"{board.name} {part}" for part in parts)
        heading: dict[str, Any] = {"heading_key": board.name, "heading_link": links.task_path(board)}
        heading["subheading"] = f"gain in {board.headline.metric.short}"
        column = Column(key, board.label, "signed", interval=(low, high), p=p, note=scores, mark=mark, **heading)
        columns.append(column)
        for gain in some:
            model = gain.result.model
            row = rows.setdefault(model.name, {"model": model.name, "title": model.label})
            row |= column.of_test(gain.test.difference, gain.test.corrected_p)
            row[scores] = " against ".join(number(one.headline().value) for one in (gain.result, gain.control))
            row[mark] = training.mark(board, gain.result)
    notes = ["Each gain has its 95 % interval, and the p of a paired t-test that is Holm-corrected down its column."]
    every = [(board, gain.result) for board, some in gains.items() for gain in some]
    if in_these_runs(every):
        notes.append("Where the spread between training runs is not known, a test speaks of these runs alone.")
    notes += [training.MARK_NOTE] * any(training.mark(*one) for one in every)
    return Table.of(rows.values(), columns, caption, notes=notes)


def _plots(gains: Gains, tasks: Sequence[Board]) -> dict[Board, RowPlot]:
    """For a task of seen families and its counterpart, two plots on one scale."""
    rows = {board: [_plot_row(board, gain) for gain in gains[board]] for board in tasks}
    marks = {board: {"baseline": one.headline().value} for board in tasks if (one := board.with_role("baseline"))}
    ends = [end for some in rows.values() for row in some for end in row.ends]
    ends += [mark["baseline"] for mark in marks.values()]
    plots = {}
    for board, some in rows.items():
        name, axis = f"{board.name}-language-models", Axis.around(ends, marks.get(board))
        key = ["Bars: the gain’s 95 % interval", *mark_key(row.mark for row in some)]
        plots[board] = RowPlot(name, some, axis, board.headline.label, "Language model", "One-hot input", "gain", key)
    return plots


def _plot_row(board: Board, gain: Gain) -> PlotRow:
    start, difference = gain.control.headline().value, gain.test.difference
    low, high = (None if end is None else start + end for end in (difference.low, difference.high))
    mark, note = training.mark(board, gain.result), signed(difference.mean, 2)
    return PlotRow(gain.result.model.label, gain.result.headline().value, low, high, start, mark=mark, note=note)


def write(site: Writer) -> None:
    published, probed = _gains(site.boards, _one_hot), _gains(site.boards, _floor)
    winners, _ = _on_every_task(published, "unseen")
    readings = side_by_side((board, one) for board in site.boards for one in board.ranked if _is_pretrained(one))
    site.page(
        "language-models.html",
        "language_models.html",
        conclusion=conclusion(site.boards),
        winners=listing([one.model.label for one in winners]),
        plots=[_plots(published, pair) for pair in counterparts(list(published))],
        published=published and site.downloads("tables/language-models", _table(published, "The gain over one-hot")),
        probed=probed and site.downloads("tables/probes", _table(probed, "The gain over the floor")),
        probed_any=any(_is_pretrained(gain.result) for some in probed.values() for gain in some),
        probe_finding=_tally(_one_for_each_model(probed), "the floor"),
        readings=readings,
    )
