"""A task of unseen families against its counterpart, as sentences, figures and tables. parts/gap.html shows them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

from markupsafe import Markup

from bench.analysis.board import Board, by_name
from bench.analysis.gaps import Gap, counterparts, family_gaps, gaps, same_rnas
from bench.analysis.recommendations import copies
from bench.analysis.views import LEAGUES, league
from bench.report.figures.drawn import Named, NamedPlot, PlotRow, RowPlot, distinct_labels, mark_key
from bench.report.links import slug, to_model, to_task
from bench.report.sections.findings import span
from bench.report.writer import Download, Writer
from bench.scoring.paired import Spread
from bench.tables import Column, Table
from bench.tables.axis import Axis
from bench.tables.leaderboard import BY_LEAGUE, MODEL, model_record
from bench.wording.notes import board_notes
from bench.wording.numbers import interval, number, runs
from bench.wording.training import MARK, MARK_NOTE, leaks, mark

SCORINGS = ("exact", "slip")
_SEEN, _UNSEEN, _EITHER_SIDE = "Relatives seen", "Relatives unseen", ", on one side or both"
_VERDICTS = {"drops": "drops", "holds": "no clear drop", "gains": "gains"}
_OUTCOMES = {
    "drops": "a significant drop of {}",
    "holds": "a drop of {}, which may be noise",
    "gains": "a significant gain, so its drop is {}",
    None: "a drop of {}",
}


def _tested(key: str, heading: str) -> Column:
    return Column(f"{key}_mean", heading, "signed", interval=(f"{key}_low", f"{key}_high"), p=f"{key}_p")


_DROP = Column("drop", "Drop", "signed", term="drop", interval=("ci_low", "ci_high"), p="p")
_OVER_BASELINE = replace(_tested("over", "Unseen − baseline"), key="over_baseline", term="baseline")
_BY_FAMILY = [
    _tested("drop", "Drop"),
    Column("n", "RNAs", "count"),
    Column("seen", _SEEN, "score"),
    Column("unseen", _UNSEEN, "score"),
    _tested("over_baseline", "Unseen − baseline"),
    Column("seen_auc", "AUC, seen", "score", term="shadow_auc"),
    Column("unseen_auc", "AUC, unseen", "score"),
    _tested("auc_drop", "AUC drop"),
]


@dataclass(frozen=True)
class Contrast:
    seen: Board
    unseen: Board
    design: str  # "crossover", other "folds" of the same RNAs, or "new" RNAs
    place: int  # among those of its design, from 1

    @property
    def paired(self) -> bool:
        """Whether both tasks test the same RNAs."""
        return self.design != "new"

    @property
    def anchor(self) -> str:
        return self.design if self.place == 1 else f"{self.design}-{self.place}"

    def marks(self, gap: Gap) -> tuple[str, str]:
        """The model's leak mark on each side."""
        return mark(self.seen, by_name(self.seen.complete)[gap.result.model.name]), mark(self.unseen, gap.result)


def contrasts(boards: list[Board]) -> list[Contrast]:
    """The firmest evidence first."""
    places: Counter[str] = Counter()
    found = []
    for seen, unseen in counterparts(boards):
        paired_design = "crossover" if unseen.task.split == "crossover" else "folds"
        design = paired_design if same_rnas(seen, unseen) else "new"
        places[design] += 1
        found.append(Contrast(seen, unseen, design, places[design]))
    return found


def _who_drops(unseen: Board, trained: list[Gap], where: str) -> Markup:
    """Of the models that were trained for each side."""
    losses = [gap.seen - gap.unseen for gap in trained if gap.seen > gap.unseen]
    if len(trained) == 1:
        subject = to_model(unseen, trained[0].result) + (" scores" if losses else " does not score")
    else:
        count = "All" if len(losses) == len(trained) else f"{len(losses) or 'None'} of the"
        subject = f"{count} {len(trained)} models that use the training set {'score' if losses[1:] else 'scores'}"
    extent = f", by {span(losses)} in F1" if losses else ""
    return Markup(f"{subject} lower {where}{extent}.")


def main_finding(boards: list[Board]) -> dict[str, Any] | None:
    """For the front page: from the tasks that show the most trained models, preferring the same RNAs on both sides."""
    shown = {}
    for contrast in contrasts(boards):
        found = gaps(contrast.seen, contrast.unseen)
        if any(gap.trained for gap in found):
            shown[contrast] = [gap for gap in found if gap.trained or gap.result.model.role == "baseline"]
    if not shown:
        return None
    contrast, lines = max(shown, key=lambda one: (one.paired, len(shown[one]))), []
    for gap, label in zip(shown[contrast], distinct_labels([gap.result for gap in shown[contrast]]), strict=True):
        title, points = f"{number(gap.seen)} to {number(gap.unseen)}", [(0.0, gap.seen), (1.0, gap.unseen)]
        style = "copies" if copies(gap.result) else "" if gap.trained else "untrained"
        lines.append(Named(label, max(contrast.marks(gap)), title, points, style))
    ticks, key = {"Family seen": 0.0, "Family unseen": 1.0}, mark_key((line.mark for line in lines), _EITHER_SIDE)
    name, trained = f"{contrast.unseen.name}-seen-against-unseen", [gap for gap in shown[contrast] if gap.trained]
    return {
        "contrast": contrast,
        "finding": _who_drops(contrast.unseen, trained, "on unseen families than on seen ones"),
        "plot": NamedPlot(name, lines, ticks, "", "F1, each family weighed the same", key),
    }


def drops(site: Writer, contrast: Contrast, scoring: str) -> dict[str, Any]:
    """For the generalisation page: every model's drop under one scoring."""
    seen, unseen = contrast.seen, contrast.unseen
    found = sorted(gaps(seen, unseen, scoring), key=lambda gap: (LEAGUES.index(league(gap.result)), -gap.unseen))
    trained = sorted((gap for gap in found if gap.trained), key=lambda gap: -gap.unseen)
    name = f"{'drop' if scoring == 'exact' else f'{scoring}-drop'}-from-{slug(seen.name)}"
    table = site.downloads(name, _table(contrast, found, scoring), unseen)
    return {
        "finding": trained and _who_drops(unseen, trained, f"on {to_task(unseen)} than on {to_task(seen)}"),
        "plot": trained and _plot(contrast, trained, scoring),
        "table": found and table,
    }


def _bar(value: float, spread: Spread | None) -> tuple[float | None, float | None]:
    return (value - spread.sd, value + spread.sd) if spread else (None, None)


def _plot(contrast: Contrast, trained: list[Gap], scoring: str) -> RowPlot:
    unseen, view, rows = contrast.unseen, contrast.unseen.view(scoring, "family"), []
    for gap, label in zip(trained, distinct_labels([gap.result for gap in trained]), strict=True):
        ends = *_bar(gap.unseen, gap.unseen_spread), gap.seen, *_bar(gap.seen, gap.seen_spread)
        rows.append(PlotRow(label, gap.unseen, *ends, max(contrast.marks(gap)), number(gap.seen - gap.unseen, 2)))
    baseline = unseen.with_role("baseline")
    estimate = unseen.estimate(baseline, view) if baseline else None
    axis = Axis.around((end for row in rows for end in row.ends), {"baseline": estimate.value} if estimate else {})
    key = mark_key((row.mark for row in rows), _EITHER_SIDE)
    key += ["Bars: one SD between training runs"] * any(gap.seen_spread or gap.unseen_spread for gap in trained)
    return RowPlot(f"{unseen.name}-seen-against-unseen-{scoring}", rows, axis, view.label, _UNSEEN, _SEEN, "drop", key)


def _verdict(gap: Gap) -> str:
    if gap.verdict:
        return _VERDICTS[gap.verdict] + (", in these training runs" if gap.of_these_runs else "")
    return "trained elsewhere" if gap.trained == "elsewhere" else "not retrained"


def _row(contrast: Contrast, gap: Gap) -> dict[str, Any]:
    unseen, over, exposure = contrast.unseen, gap.over_baseline, contrast.unseen.exposure(gap.result)
    unknowns = [leaks(unseen, gap.result)] if exposure.undeclared and not exposure.overlap else []
    row = model_record(gap.result, board_notes(unseen, gap.result) + unknowns)
    row["seen_mark"], row["unseen_mark"] = contrast.marks(gap)
    row |= {"seen": gap.seen, "unseen": gap.unseen, "verdict": _verdict(gap)}
    for side, spread in (("seen", gap.seen_spread), ("unseen", gap.unseen_spread)):
        if spread:
            row |= {f"{side}_sd": spread.sd, f"{side}_runs": spread.runs}
    row |= _DROP.of_test(gap.drop, gap.drop.p if gap.drop else None)
    return row | (_OVER_BASELINE.of_test(over.difference, over.corrected_p) if over else {})


def _table(contrast: Contrast, found: list[Gap], scoring: str) -> Table:
    """The drop stands next to the name, where a phone shows it."""
    seen, unseen, paired = contrast.seen, contrast.unseen, contrast.paired

    def side(key: str, heading: str, board: Board, **more: Any) -> Column:
        runs = f"{key}_sd", f"{key}_runs"
        return Column(key, heading, "score", subheading=board.name, mark=f"{key}_mark", runs=runs, **more)

    drop = _DROP if paired else replace(_DROP, p="")
    columns = [MODEL, drop, side("seen", _SEEN, seen, term="unseen"), side("unseen", _UNSEEN, unseen)]
    notes = [f"Scores are family means of {scoring} F1."]
    if paired:
        columns.append(Column("verdict", "Verdict"))
        notes.append(
            "The drop is paired by family, and its p is not corrected. Only a model that bench trained gets a verdict, "
            "and one set of predictions for both tasks shows no drop, whatever its model remembers."
        )
    else:
        notes.append("The drop’s interval is across each test set’s families. Nothing is paired, so it has no test.")
    if scopes := list(dict.fromkeys(gap.over_baseline.scope for gap in found if gap.over_baseline)):
        columns.append(_OVER_BASELINE)
        notes.append(f"Against the baseline, p is Holm-corrected over {', or '.join(scopes)}.")
    caption = f"{seen.label} against {unseen.label}: {scoring} F1"
    rows = [_row(contrast, gap) for gap in found]
    if any(row["seen_mark"] or row["unseen_mark"] for row in rows):
        notes.append(MARK_NOTE)
    return Table.of(rows, columns, caption, notes=notes, **BY_LEAGUE)


def model_gaps(site: Writer) -> dict[str, list[dict[str, Any]]]:
    """For each model's page: what it loses on unseen families, in all and family by family."""
    found = defaultdict(list)
    for contrast in contrasts(site.boards):
        # A crossover tests two RNAs of each family, which say nothing one family at a time.
        tables = _family_tables(site, contrast.seen, contrast.unseen) if contrast.design == "folds" else {}
        trained = {gap.result.model.name: gap for gap in gaps(contrast.seen, contrast.unseen) if gap.trained}
        for name in tables.keys() | trained.keys():
            finding, cautions = _in_words(contrast, trained[name]) if name in trained else ("", [])
            by_family = tables.get(name, {})
            found[name].append({"contrast": contrast, "finding": finding, "cautions": cautions, "by_family": by_family})
    return found


def _in_words(contrast: Contrast, gap: Gap) -> tuple[str, list[str]]:
    """A trained model's drop, and the cautions that go with it."""
    assert gap.drop is not None
    outcome = _OUTCOMES[gap.verdict].format(f"{number(gap.drop.mean)} {interval(gap.drop.low, gap.drop.high)}".strip())
    sides = (gap.seen, gap.seen_spread, contrast.seen), (gap.unseen, gap.unseen_spread, contrast.unseen)
    seen, unseen = (
        number(score) + (f" ({runs(spread.sd, spread.runs)})" if spread else "") + f" on “{board.label}”"
        for score, spread, board in sides
    )
    cautions = [] if contrast.paired else ["The test RNAs differ too."]
    if gap.verdict and gap.of_these_runs:
        cautions.append("The spread between training runs is not known, so the verdict speaks of these runs.")
    if marked := list(compress(("seen", "unseen"), contrast.marks(gap))):
        cautions.append(f"It trained on test RNAs ({MARK}) of the {' and the '.join(marked)} families.")
    return f"Its family mean is {seen} and {unseen}: {outcome}.", cautions


def _family_tables(site: Writer, seen: Board, unseen: Board) -> dict[str, dict[str, Download]]:
    """By model, then scoring. Each has the columns that hold something."""
    found: dict[str, dict[str, Download]] = defaultdict(dict)
    stem, tasks, every_row = f"family-drop-from-{slug(seen.name)}", f"{seen.label} against {unseen.label}", []
    columns = [Column("family", "Family"), *(replace(column, optional=True) for column in _BY_FAMILY)]
    for result in unseen.listed:
        for scoring in SCORINGS:
            name, rows = result.model.name, family_gaps(seen, unseen, result, scoring)
            every_row += [{"scoring": scoring, "model": name, **row} for row in rows]
            caption = f"{result.model.label}, {scoring} F1 by family: {tasks}"
            table = Table.of(rows, columns, caption)
            found[name][scoring] = site.downloads(f"{stem}-{slug(name)}-{scoring}", table, unseen)
    site.downloads(stem, Table.plain(every_row, f"{tasks}, by family"), unseen, shown=False)
    return found
