"""Settling ids: what a record takes from its file, and what becomes of an id that is there twice."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from bench.errors import UserError
from bench.reading.file import File
from bench.reading.reactivities.profile import Profile, are_one_reagent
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
                folders = file.path.parts[:-1]
                record.folders = tuple(folder for folder in folders if not split_name(folder))
                splits = map(split_name, (file.path.stem, *reversed(folders)))
                record.split = record.split or next(filter(None, splits), None)


def split_name(text: str) -> str | None:
    """`train`, `valid` or `test`, from any of their usual spellings, such as `Training` or `val_set`."""
    return _SPLIT_NAMES.get(re.sub(r"[ _.-]?(?:set|data|dataset|split)$", "", text.lower()))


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


def number_repeats(profiles: Sequence[Profile], numbers: Iterable[object]) -> None:
    """Several measurements of one RNA with one reagent each count, as `x:1`, `x:2` and so on."""
    counts = Counter((profile.id, profile.reagent) for profile in profiles)
    for profile, number in zip(profiles, numbers, strict=True):
        if counts[profile.id, profile.reagent] > 1:
            profile.id += f":{number}"


def join_copies(profiles: Sequence[Profile]) -> None:
    """Of the files that hold one RNA's profile, one may have its sequence and another say its reagent."""
    sequences = {one.id: one.sequence for one in profiles if one.sequence}
    reagents = {(one.id, one.values.tobytes()): one.reagent for one in profiles if one.reagent}
    for one in profiles:
        one.sequence = one.sequence or sequences.get(one.id)
        one.reagent = one.reagent or reagents.get((one.id, one.values.tobytes()))


def name_reagents(profiles: Sequence[Profile], stated: str | None) -> None:
    """An RNA that was probed with several reagents counts once for each, and their scales are never pooled."""
    of_rna: defaultdict[str, set[str | None]] = defaultdict(set)
    of_family: defaultdict[str | None, set[str | None]] = defaultdict(set)
    spellings: dict[str, str] = {}
    for profile in profiles:
        if profile.reagent:
            typed = unicodedata.normalize("NFKC", profile.reagent).rstrip(".")
            profile.reagent = spellings.setdefault(typed.lower(), typed)
        if stated and profile.reagent and not are_one_reagent(stated, profile.reagent):
            raise UserError(
                f"{profile.where}: its reagent is {profile.reagent}, not {stated}; "
                f'drop the key reagent, and keep one reagent\'s rows with select, as in {{ modifier = "{stated}" }}'
            )
        profile.reagent = profile.reagent or stated
        of_rna[profile.id].add(profile.reagent)
        of_family[profile.family].add(profile.reagent)
    for profile in profiles:
        if profile.reagent and len(of_rna[profile.id]) > 1:
            profile.id += f":{profile.reagent}"
        if profile.reagent and profile.family and len(of_family[profile.family]) > 1:
            profile.family += f":{profile.reagent}"
