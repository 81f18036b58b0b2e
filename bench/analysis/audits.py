"""A task's audit, in numbers and in words."""

from statistics import median
from typing import Any

from bench.analysis.exposure import nearest_in
from bench.results.records import Audit
from bench.results.schema import TrainingSet

CLOSE_IDENTITY = 0.8
CLOSE = f"At least {CLOSE_IDENTITY:.0%} identical"


def closeness(audit: Audit, training_set: TrainingSet = "task") -> dict[str, Any]:
    """Counts of test RNAs, and medians over them, against one training set. None where it was not measured."""
    nearest = nearest_in(audit, training_set)
    found: dict[str, Any] = {
        "test_rnas": len(audit.id),
        "duplicates": sum(nearest.duplicate),
        "close": sum(value >= CLOSE_IDENTITY for value in nearest.identity),
        "leaked": None if nearest.leaked is None else sum(nearest.leaked),
        "identity": median(nearest.identity),
    }
    for level, flags in (("family", nearest.family_seen), ("clan", nearest.clan_seen)):
        seen = [flag for flag in flags if flag is not None]
        found |= {f"with_{level}": len(seen), f"{level}_seen": sum(seen) if seen else None}
    for name in ("bracket_distance", "tree_distance"):  # these are against the task's own set alone
        distances = [value for value in getattr(audit, name) if value is not None]
        found[name] = median(distances) if distances and nearest is audit.against["task"] else None
    return found


def audit_rows(audit: Audit) -> list[dict[str, Any]]:
    """One for each test RNA, against the task's training set."""
    columns = audit.model_dump(exclude={"format_version", "against"}) | audit.against["task"].model_dump()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def audit_summary(audit: Audit) -> dict[str, str]:
    found = closeness(audit)

    def among(count: int | None, known: int) -> str:
        return "unknown" if count is None else f"{count:,} of {known:,}"

    def distance(value: float | None) -> str:
        return "unknown" if value is None else f"{value:.3f}"

    return {
        "Test RNAs": f"{found['test_rnas']:,}",
        "Exact duplicates": f"{found['duplicates']:,}",
        CLOSE: f"{found['close']:,}",
        "Leaked": among(found["leaked"], found["test_rnas"]),
        "Median identity": distance(found["identity"]),
        "Median bracket distance": distance(found["bracket_distance"]),
        "Median tree distance": distance(found["tree_distance"]),
        "Family in training": among(found["family_seen"], found["with_family"]),
        "Clan in training": among(found["clan_seen"], found["with_clan"]),
    }
