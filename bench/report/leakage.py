"""Reading an audit."""

from statistics import median

from bench.report.downloads import Rows
from bench.results.records import Audit, Nearest
from bench.results.schema import Result

CLOSE_IDENTITY = 0.8


def nearest_for(audit: Audit, result: Result) -> Nearest:
    """Against the RNAs this model trained on; for one that trains on none, against the task's."""
    return audit.against.get(result.training_set or "task", audit.against["task"])


def audit_summary(audit: Audit) -> dict[str, str]:
    nearest, trees = audit.against["task"], [value for value in audit.tree_distance if value is not None]

    def among_known(flags: list[bool | None]) -> str:
        known = [flag for flag in flags if flag is not None]
        return f"{sum(known):,} of {len(known):,}" if known else "unknown"

    return {
        "Test RNAs": f"{len(audit.id):,}",
        "Exact duplicates": f"{sum(nearest.duplicate):,}",
        f"At least {CLOSE_IDENTITY:.0%} identical": f"{sum(value >= CLOSE_IDENTITY for value in nearest.identity):,}",
        "Median identity": f"{median(nearest.identity):.3f}",
        "Median bracket distance": f"{median(audit.bracket_distance):.3f}",
        "Median tree distance": f"{median(trees):.3f}" if trees else "unknown",
        "Family in training": among_known(nearest.family_seen),
        "Clan in training": among_known(nearest.clan_seen),
    }


def audit_rows(audit: Audit) -> Rows:
    columns = audit.model_dump(exclude={"format_version", "against"}) | audit.against["task"].model_dump()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
