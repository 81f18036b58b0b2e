"""The generalisation page: what the tasks show together, then the evidence."""

from bench.report.figures.sweep_plots import sweep_section
from bench.report.sections import findings
from bench.report.sections.gaps import SCORINGS, contrasts, drops
from bench.report.sections.trends import audit_table, leakage_section, trend_section
from bench.report.writer import Writer
from bench.tables.task import exposure_table
from bench.wording.training import leaks, marked, training_set


def write(site: Writer) -> None:
    boards = site.boards
    audited = [board for board in boards if board.audits]
    exposures = exposure_table(boards)
    site.page(
        "generalisation.html",
        "generalisation.html",
        over_the_baseline=findings.over_the_baseline(boards),
        copying=findings.copying(boards),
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
