"""What a record takes from its file: its id if it has none, and its split."""

import re
from collections.abc import Iterable, Sequence

from bench.errors import UserError
from bench.reading.file import File
from bench.reading.record import Kept, Record

_SPLIT_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev"), "valid"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def give_ids(entries: Sequence[Sequence[Record]], file: File, *, by_file: bool) -> None:
    """Give each RNA's records an id, and the split that their file's path shows.

    A file's only RNA is called after it, if it has no name or `by_file` is set. Several without names are numbered.
    """
    # An id with a slash in it, as Rfam's have, becomes a folder when it is used as a file's name.
    file_names = (file.path.stem, "/".join([*file.path.parts[-2:-1], file.path.stem]))
    for number, entry in enumerate(entries, 1):
        for record in entry:
            if len(entries) == 1:
                record.aliases = (*record.aliases, record.id, *file_names)
                if by_file or not (record.named and record.id):
                    record.id, record.named = file.path.stem, True
            elif not record.named:
                record.id = f"{file.path.stem}_{number}"
            if file.contained:
                note_folders(record, file)


def split_name(text: str) -> str | None:
    """`train`, `valid` or `test`, from any of their usual spellings, such as `Training` or `val_set`."""
    return _SPLIT_NAMES.get(re.sub(r"[ _.-]?(?:set|data|dataset|split)$", "", text.lower()))


def note_folders(record: Record, file: File) -> None:
    folders = file.path.parts[:-1]
    record.folders = tuple(folder for folder in folders if not split_name(folder))
    if record.split is None and file.contained:
        record.split = next(filter(None, map(split_name, (file.path.stem, *reversed(folders)))), None)


def by_id(records: Iterable[Kept]) -> list[list[Kept]]:
    """The records of each id, which may differ in nothing but their structures."""
    groups: dict[str, list[Kept]] = {}
    for record in records:
        group = groups.setdefault(record.id, [])
        for name in ("sequence", "family", "clan", "split", "fold") if group else ():
            if getattr(group[0], name) != getattr(record, name):
                raise _twice(group[0], record, name)
        group.append(record)
    return list(groups.values())


def without_repeats(records: Iterable[Kept]) -> list[Kept]:
    """For records that have no alternatives."""
    groups = by_id(records)
    for first, *others in groups:
        if other := first.first_unlike(others):
            raise _twice(first, other, "content")
    return [group[0] for group in groups]


def _twice(first: Record, other: Record, what: str) -> UserError:
    return UserError(
        f"{other.where}: id {other.id!r} appears twice with a different {what}; the other is at {first.where}"
    )
