"""Reading the built-in datasets. datasets.toml says where each is from, and whom to credit."""

import csv
import io
import json
import tomllib
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.resources import as_file, files
from pathlib import Path, PurePosixPath
from typing import Literal

import numpy as np

from bench.data import random_sequences
from bench.data.families import with_clan, with_family
from bench.data.sources import HUB_DATASET, HUB_REVISION, Sources, pinned, pinned_files
from bench.errors import UserError
from bench.hashing import digest_path
from bench.reading.file import File
from bench.reading.reader import read, read_files
from bench.reading.walking import walk
from bench.structure import Rna, as_pairs, from_brackets
from bench.structure.pairs import NO_PAIRS
from bench.structure.residues import clean_sequence
from bench.structure.rna import Input

DATASETS = tomllib.loads(files("bench.data").joinpath("datasets.toml").read_text(encoding="utf-8"))
_HUB = f"{HUB_DATASET}@{HUB_REVISION}"


@dataclass(frozen=True)
class Dataset:
    rnas: list[Rna]
    name: str = ""
    revision: str = ""
    credit: str = ""
    licence: str = ""
    splits: Mapping[str, str] = field(default_factory=dict)  # id -> train, valid or test
    given_folds: Callable[[], Mapping[str, str]] = dict  # id -> fold; a function, since it may need a download
    found_in: Sequence[str] = ()  # collections that hold test RNAs, to set against a model's training data
    headline: Literal["rna", "family"] = "rna"  # "family" where a few large families would decide a mean over RNAs
    demonstration: bool = False
    inputs: Mapping[Input, list[File]] = field(default_factory=dict)  # what a model may be given, for its test RNAs
    left_out: tuple[str, ...] = ()  # the ids of records that could not be read


@cache
def load_dataset(name: str, sources: Sources) -> Dataset:
    """A built-in dataset: the RNAs that its reader finds, and what datasets.toml says of them."""
    declared = DATASETS[name]
    repository = declared.get("repository")
    dataset = _READERS[name](sources, f"{repository}/{declared.get('path')}")
    about = {key: value for key, value in declared.items() if key in vars(dataset)}
    dataset = replace(dataset, name=name, revision=pinned(repository) if repository else dataset.revision, **about)
    if not declared.get("trains_on_tr0"):
        return dataset
    lender = load_dataset("bprna", sources)
    train = [rna for rna in lender.rnas if lender.splits[rna.id] == "train"]
    return replace(
        dataset,
        rnas=train + dataset.rnas,
        revision=f"{lender.revision}; {dataset.revision}",
        credit=f"{dataset.credit}; training RNAs from {lender.credit}",
        splits=_splits(train, dataset.rnas),
    )


def _splits(train: list[Rna], test: list[Rna]) -> dict[str, str]:
    return {rna.id: "train" for rna in train} | {rna.id: "test" for rna in test}


def _check_sizes(name: str, found: Counter[str], archive: Path) -> None:
    """For the hub's archive, which no hash pins."""
    for part, size in DATASETS[name]["sizes"].items():
        if found[part] != size:
            raise UserError(f"{archive}, {name}: expected {size:,} RNAs in {part!r} but found {found[part]:,}")


def _below(path: PurePosixPath, folder: str) -> bool:
    return folder in (part.lower() for part in path.parts[:-1]) and path.suffix in (".st", ".bpseq", ".ct")


def _lines(sources: Sources, name: str) -> list[str]:
    return sources.upstream(name).data.decode().splitlines()


def _starter(sources: Sources, path: str) -> Dataset:
    with as_file(files("bench.data").joinpath("starter.csv")) as table:
        records, revision = read(table), digest_path(table)
    splits = {record.id: record.split or "" for record in records}
    return Dataset([with_clan(record.rna()) for record in records], revision=revision, splits=splits)


def _bprna(sources: Sources, path: str) -> Dataset:
    archive = sources.hub_archive()
    records = read(archive, keep=lambda member: _below(member, "bprna"))
    splits = {record.id: record.split or "" for record in records}
    _check_sizes("bprna", Counter(splits.values()), archive)
    return Dataset([with_family(record.rna()) for record in records], revision=_HUB, splits=splits)


def _bprna_new(sources: Sources, path: str) -> Dataset:
    rnas = []
    for name, sequence, *partners in csv.reader(_lines(sources, path)):
        pairs = as_pairs([(i, j) for i, j in enumerate(map(int, partners)) if i != j], len(sequence))
        rnas.append(with_family(Rna(name.removesuffix(".bpseq"), clean_sequence(sequence), pairs)))
    return Dataset(rnas)


def _archiveii(sources: Sources, path: str) -> Dataset:
    # Each family's train and valid folders repeat the other families.
    archive, families = sources.hub_archive(), DATASETS["archiveii"]["sizes"]
    members = walk(archive, keep=lambda member: _below(member, "archiveii") and "test" in member.parts)
    rnas = [
        with_clan(replace(record.rna(), family=next(filter(families.get, record.folders), None)))
        for record in read_files(members, str(archive))
    ]
    _check_sizes("archiveii", Counter(rna.family or "" for rna in rnas), archive)

    def published_folds() -> dict[str, str]:
        rows = csv.DictReader(_lines(sources, "sinc-lab/rna-llm-folding/data/ArchiveII_kfold_splits.csv"))
        return {rna.id: "0" for rna in rnas} | {row["id"]: row["fold"] for row in rows if row["partition"] == "test"}

    return Dataset(rnas, revision=_HUB, given_folds=published_folds)


def _pdb(sources: Sources, path: str) -> Dataset:
    table = sources.upstream(f"{path}/PDB-RNA.csv")
    splits = {row["id"]: row["partition"] for row in csv.DictReader(_lines(sources, f"{path}/PDB-RNA_splits.csv"))}
    return Dataset([record.rna() for record in read_files([table], table.label) if record.id in splits], splits=splits)


def _pdb_spot(sources: Sources, path: str) -> Dataset:
    def texts(pattern: str, names: Sequence[str]) -> list[str]:
        return [file.data.decode() for file in sources.upstream_files(f"{path}/{pattern.format(one)}" for one in names)]

    ids = " ".join(texts("{}_ids", ["TS1", "TS2", "TS3"])).split()
    fastas, pair_lists = texts("all_sequences/{}", ids), texts("ss_base_pairs_labels/{}.bps", ids)
    rnas = []
    for name, fasta, pair_list in zip(ids, fastas, pair_lists, strict=True):
        sequence = clean_sequence(fasta.split()[1])
        rnas.append(Rna(name, sequence, as_pairs(np.array(pair_list.split(), int).reshape(-1, 2), len(sequence))))
    return Dataset(rnas)


def _pseudobase(sources: Sources, path: str) -> Dataset:
    rows = csv.DictReader(_lines(sources, path))
    valid = (row for row in rows if row["Pseudobase_name"] != "PKB373")  # its structure is shorter than its sequence
    return Dataset(
        [Rna(row["Pseudobase_name"], row["sequence"], from_brackets(row["secondary_structure"])) for row in valid]
    )


def _efold_test_set(sources: Sources, path: str) -> Dataset:
    """RNAs that share a sequence, as NORAD's parts at three temperatures do, are one family."""
    entries = json.loads(sources.upstream(path).data)
    copies = Counter(entry["sequence"] for entry in entries.values())
    rnas = []
    for name, entry in entries.items():
        family = name.rpartition("_")[0] if copies[entry["sequence"]] > 1 else None
        rnas.append(Rna(name, entry["sequence"], as_pairs(entry["structure"], len(entry["sequence"])), family))
    return Dataset(rnas)


def _hajdin(sources: Sources, path: str) -> Dataset:
    """Each RNA goes by the name of its SHAPE file, which starts with its place in the file of structures."""
    shape = list(sources.upstream_files(pinned_files(f"{path}/S01Ali/shape1.5_unaligned/*")))
    alignments = list(sources.upstream_files(pinned_files(f"{path}/S01AliUngapclean/sto/*")))
    ids = sorted((file.path.stem for file in shape), key=lambda name: int(name.partition("_")[0]))
    lines = _lines(sources, f"{path}/S01clean.fas")
    rnas = [
        Rna(name, clean_sequence(sequence), from_brackets(structure))
        for name, sequence, structure in zip(ids, lines[1::3], lines[2::3], strict=True)
    ]
    return Dataset(rnas, inputs={"reactivity": shape, "alignment": alignments})


def _eternabench(sources: Sources, path: str) -> Dataset:
    """Each RNA's round of experiments is its family."""
    with zipfile.ZipFile(io.BytesIO(sources.upstream(path).data)) as archive:
        columns = json.loads(archive.read(archive.namelist()[0]))
    rnas = []
    for row, name in columns["ID"].items():
        sequence = clean_sequence(columns["sequence"][row])
        # Rows are padded with zeros to one length in each round, which takes some past the RNA's end.
        measured = dict(zip(columns["seqpos"][row], columns["reactivity"][row], strict=True))
        reactivity = np.array([measured.get(base, np.nan) for base in range(len(sequence))])
        rnas.append(Rna(name, sequence, NO_PAIRS, columns["Dataset"][row], reactivity=reactivity))
    return Dataset(rnas)


def _synthetic(sources: Sources, path: str) -> Dataset:
    import RNA

    train = random_sequences.folded(random_sequences.TRAINING)
    test = [rna for group in random_sequences.TESTED for rna in random_sequences.folded(group)]
    return Dataset(train + test, revision=f"ViennaRNA {RNA.__version__}", splits=_splits(train, test))


# Each is given the `path` that datasets.toml names, behind its repository.
_READERS: dict[str, Callable[[Sources, str], Dataset]] = {
    "starter": _starter,
    "bprna": _bprna,
    "bprna-new": _bprna_new,
    "archiveii": _archiveii,
    "pdb": _pdb,
    "pdb-spot": _pdb_spot,
    "pseudobase": _pseudobase,
    "viral": _efold_test_set,
    "lncrna": _efold_test_set,
    "hajdin": _hajdin,
    "eternabench": _eternabench,
    "synthetic": _synthetic,
}
