"""Numbers in place of the ids of a private task's RNAs, since an id may be a sequence, or say what an RNA is.

An RNA's number is its place in the test set. So the numbers sort as the ids do, and the task's references, which git
ignores, turn them back into ids.
"""

from collections.abc import Sequence

from bench.results.schema import Result, TaskInfo

PREFIX = "private-"


def numbers(count: int) -> list[str]:
    return [f"{PREFIX}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def shows_private_ids(task: TaskInfo) -> bool:
    return task.has_own_data and not task.publish_structures and not task.numbered


def with_numbers(result: Result, ids: Sequence[str]) -> Result:
    """`ids` are those of the whole test set, in order."""
    left_out = [f"{PREFIX}record"] * len(result.task.left_out)
    return _renamed(result, ids, numbers(len(ids)), numbered=True, left_out=left_out)


def with_ids(result: Result, ids: Sequence[str]) -> Result:
    return _renamed(result, numbers(len(ids)), ids, numbered=False)


def _renamed(result: Result, old: Sequence[str], new: Sequence[str], **task: object) -> Result:
    names = dict(zip(old, new, strict=True))

    def renamed(ids: list[str]) -> list[str]:
        return [names.get(name, f"{PREFIX}unknown") for name in ids]  # `bench verify` reports one that is unknown

    rnas, leakage = result.rnas.model_copy(update={"id": renamed(result.rnas.id)}), result.leakage
    if leakage:
        leakage = leakage.model_copy(
            update={"leaked": renamed(leakage.leaked), "identical": renamed(leakage.identical)}
        )
    return result.model_copy(update={"rnas": rnas, "leakage": leakage, "task": result.task.model_copy(update=task)})
