"""A user's own dataset: files, or a table on the hub."""

import io
import logging
import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bench.atomic import write_atomically
from bench.cache import ArrayCache, cache_dir, program_key
from bench.data.datasets import Dataset
from bench.data.families import clan_of_name, one_name_each
from bench.data.splits import content_hash
from bench.data.task_settings import DataBySplit, HubTable, SplitNames, TaskSettings
from bench.errors import UserError, failing, located, unknown
from bench.hashing import digest, digest_stream, slug
from bench.reading.naming import split_name, without_repeats
from bench.reading.options import ReadOptions
from bench.reading.parsing import holds_reactivities
from bench.reading.reader import read, read_measured
from bench.reading.record import Record
from bench.reading.walking import is_pipe, walk
from bench.structure import Rna

WORTH_REMEMBERING = 2000  # records


def own_dataset(data: Path | HubTable | DataBySplit, settings: TaskSettings) -> Dataset:
    invalid: list[Record] | None = [] if settings.skip_invalid else None
    if isinstance(data, HubTable):
        name, records = data.hub, _read_hub(data, settings, invalid)
    elif isinstance(data, DataBySplit):
        name, records = data.test.name, _read_by_split(data, settings, invalid)
    else:
        name, records = data.name, read_records(data, settings, invalid)
    if invalid:
        logging.getLogger(__name__).warning(
            f"skip_invalid left out {len(invalid):,} of the records, first {invalid[0].fault}"
        )
    splits = {record.id: split_name(record.split) or record.split for record in records if record.split}
    if settings.split_names:
        meaning = _meaning_of_splits(settings.split_names, {record.split for record in records if record.split}, name)
        splits = {record.id: meaning[record.split] for record in records if record.split in meaning}
        records = [record for record in records if record.id in splits]
    rnas = [record.rna() for record in records]
    if (splits or settings.split not in (None, "none")) and not any(rna.family for rna in rnas):
        rnas = [replace(rna, family=folder) for rna, folder in zip(rnas, _family_folders(records), strict=True)]
    rnas = [_with_clan(rna) for rna in one_name_each(rnas)]
    folds = {record.id: record.fold for record in records if record.fold}
    pinned = f"{data.hub}@{data.revision}" if isinstance(data, HubTable) and data.revision else None
    return Dataset(
        rnas,
        name,
        pinned or content_hash(sorted(rnas, key=lambda rna: rna.id)),
        splits=splits,
        given_folds=lambda: folds,
        found_in=(Path(name).stem, name),
        headline="rna" if rnas[0].reactivity is None else "family",  # a family's reactivities are pooled
        left_out=tuple(record.id for record in invalid or ()),
    )


def read_records(path: Path, options: ReadOptions, invalid: list[Record] | None) -> Sequence[Record]:
    """Large files of valid structures are parsed once: hashing their bytes again costs a small part of that."""
    if holds_reactivities(path, options):
        return read_measured(path, options, invalid)
    if is_pipe(path):  # it can be read only once
        return read(path, options, left_out=invalid)
    contents = [(file.label, digest_stream(file.open)) for file in walk(path)]
    cache, key = ArrayCache("records"), digest([program_key(), options.model_dump_json(), contents])
    if stored := cache.load(key):
        return list(pickle.loads(stored["records"].tobytes()))
    records = read(path, options, left_out=invalid)
    if len(records) >= WORTH_REMEMBERING and not invalid:
        cache.save(key, {"records": np.frombuffer(pickle.dumps(records), np.uint8)})
    return records


def _read_by_split(data: DataBySplit, options: ReadOptions, invalid: list[Record] | None) -> list[Record]:
    records: list[Record] = []
    for split, path in data:
        part = read_records(path, options, invalid) if path else []
        if len({split_name(record.split or "") for record in part} - {None}) > 1:
            raise UserError(f"{path}: given as the {split} RNAs, it has splits of its own; give it alone as data")
        records += [replace(record, split=split) for record in part]
    if len(set(map(type, records))) > 1:
        raise UserError("data mixes files of structures and of reactivities; to train on structures, use train_on")
    return without_repeats(records)


def _meaning_of_splits(names: SplitNames, found: set[str], label: str) -> dict[str, str]:
    """For each value in `found` that is used: train, valid or test."""
    if not found:
        raise UserError(f'{label}: split_names needs a split column; name it, as in columns = {{ split = "set" }}')
    meaning: dict[str, str] = {}
    for key, values in names:
        for value in values:
            if value not in found:
                raise UserError(f"{label}: split_names has an {unknown('value', value, found)}")
            if value in meaning:
                raise UserError(f"split_names has {value!r} twice")
            meaning[value] = str(split_name(key))
    by_usual_name = {value: split_name(value) for value in found}
    return {value: split for value, split in by_usual_name.items() if split and split not in meaning.values()} | meaning


def _family_folders(records: Sequence[Record]) -> list[str | None]:
    """Each record's innermost folder. One that holds every record, such as an archive's own, is no family."""
    shared = set.intersection(*(set(record.folders) for record in records))
    own = ([folder for folder in record.folders if folder not in shared] for record in records)
    return [folders[-1] if folders else None for folders in own]


def _with_clan(rna: Rna) -> Rna:
    """A clan stands in for a missing family, and a family that Rfam knows brings its clan."""
    if rna.family:
        return replace(rna, clan=rna.clan or clan_of_name(rna.family))
    return replace(rna, family=rna.clan)


def _read_hub(table: HubTable, options: ReadOptions, invalid: list[Record] | None) -> Sequence[Record]:
    """Each of its splits is saved as a Parquet file, and read as any file is."""
    with failing(f"{table.hub}: cannot load the hub dataset", Exception):  # its errors have no common base
        parts = _load(table)
    records = []
    for split, part in parts.items():
        part.to_parquet(content := io.BytesIO())
        path = cache_dir() / "hub-tables" / digest(table.changed()) / f"{slug(split)}.parquet"
        write_atomically(path, content.getvalue(), durable=False)
        default = str(split) if len(parts) > 1 else None  # a table without splits is delivered as a lone "train"
        with located(table.hub):
            records += [replace(one, split=one.split or default) for one in read_records(path, options, invalid)]
    return without_repeats(records)


def _load(table: HubTable) -> Any:
    import datasets

    datasets.disable_progress_bars()
    where = {"path": table.hub, "name": table.config, "revision": table.revision}
    parts = datasets.load_dataset(**where)
    first = next(iter(parts.values()))
    if first.info.builder_name != "csv":
        return parts
    # The CSV loader guesses types, which would turn the ids 007 and NA into 7 and nothing.
    text = datasets.Features({column: datasets.Value("string") for column in first.column_names})
    return datasets.load_dataset(**where, features=text, keep_default_na=False)
