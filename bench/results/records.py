"""The files beside the results: finished jobs, structures and audits."""

from bench.results.schema import FORMAT_VERSION, Environment, Stored, Training, TrainingSet

Structure = str | list[list[int]]  # brackets, or 1-based pairs where brackets cannot hold them


class JobRecord(Stored):
    """One finished job. Lists follow the fold's test RNAs in order of id."""

    format_version: int = FORMAT_VERSION
    fold: str
    seed: int
    inputs: dict[str, str]  # what the job's key is a hash of
    structures: list[Structure | None]
    reasons: dict[str, int]
    auc: list[float | None] | None = None
    notes: dict[str, int]
    training: Training | None = None
    # Percent probabilities of being paired, by validation RNA, for the grid search.
    validation_paired: dict[str, list[int]] | None = None
    environment: Environment


class References(Stored):
    format_version: int = FORMAT_VERSION
    id: list[str]
    sequence: list[str]
    structure: list[Structure]


class PredictedStructures(Stored):
    format_version: int = FORMAT_VERSION
    jobs: list[str]  # ties these structures to one result
    structure: list[Structure | None]


class Nearest(Stored):
    """Columns over the test RNAs in order of id, against one training set. None where it is unknown."""

    identity: list[float]
    duplicate: list[bool]
    family_seen: list[bool | None]
    clan_seen: list[bool | None]


class Audit(Stored):
    format_version: int = FORMAT_VERSION
    key: str
    id: list[str]
    nearest_sequence: list[str]
    nearest_structure: list[str]
    bracket_distance: list[float]
    tree_distance: list[float]
    against: dict[TrainingSet, Nearest]
