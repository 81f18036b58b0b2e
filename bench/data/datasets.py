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
from pathlib import PurePosixPath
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

_DECLARED = tomllib.loads(files("bench.data").joinpath("datasets.toml").read_text(encoding="utf-8"))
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


DATASETS: dict[str, Callable[[Sources], Dataset]] = {}


def _built_in(read_rnas: Callable[[Sources, str], Dataset]) -> Callable[[Sources], Dataset]:
    """Register the dataset of this function's name. It is given its repository, and the TOML adds the rest."""
    name = read_rnas.__name__.replace("_", "-")
    about = dict(_DECLARED[name])
    repository, trains_on_tr0 = about.pop("repository", ""), about.pop("trains_on_tr0", False)
    about |= {"revision": pinned(repository)} if repository else {}
    about.pop("sizes", None)

    @cache
    def load(sources: Sources) -> Dataset:
        dataset = replace(read_rnas(sources, repository), name=name, **about)
        return _with_tr0(dataset, bprna(sources)) if trains_on_tr0 else dataset

    DATASETS[name] = load
    return load


def _with_tr0(test: Dataset, lender: Dataset) -> Dataset:
    train = [rna for rna in lender.rnas if lender.splits[rna.id] == "train"]
    return replace(
        test,
        rnas=train + test.rnas,
        revision=f"{lender.revision}; {test.revision}",
        credit=f"{test.credit}; training RNAs from {lender.credit}",
        splits=_splits(train, test.rnas),
    )


def _splits(train: list[Rna], test: list[Rna]) -> dict[str, str]:
    return {rna.id: "train" for rna in train} | {rna.id: "test" for rna in test}


def _check_sizes(name: str, found: Counter[str], label: str) -> None:
    for part, size in _DECLARED[name]["sizes"].items():
        if found[part] != size:
            raise UserError(f"{label}: expected {size:,} RNAs in {part!r} but found {found[part]:,}")


def _below(path: PurePosixPath, folder: str) -> bool:
    return folder in (part.lower() for part in path.parts[:-1]) and path.suffix in (".st", ".bpseq", ".ct")


def _lines(sources: Sources, name: str) -> list[str]:
    return sources.upstream(name).data.decode().splitlines()


@_built_in
def starter(sources: Sources, repository: str) -> Dataset:
    with as_file(files("bench.data").joinpath("starter.csv")) as path:
        records, revision = read(path), digest_path(path)
    splits = {record.id: record.split or "" for record in records}
    return Dataset([with_clan(record.rna()) for record in records], revision=revision, splits=splits)


@_built_in
def bprna(sources: Sources, repository: str) -> Dataset:
    archive = sources.hub_archive()
    records = read(archive, keep=lambda path: _below(path, "bprna"))
    splits = {record.id: record.split or "" for record in records}
    _check_sizes("bprna", Counter(splits.values()), f"{archive}, bpRNA")
    return Dataset([with_family(record.rna()) for record in records], revision=_HUB, splits=splits)


@_built_in
def bprna_new(sources: Sources, repository: str) -> Dataset:
    rnas = []
    for name, sequence, *partners in csv.reader(_lines(sources, f"{repository}/datasets/bprna_new.csv")):
        pairs = as_pairs([(i, j) for i, j in enumerate(map(int, partners)) if i != j], len(sequence))
        rnas.append(with_family(Rna(name.removesuffix(".bpseq"), clean_sequence(sequence), pairs)))
    return Dataset(rnas)


@_built_in
def archiveii(sources: Sources, repository: str) -> Dataset:
    # Each family's train and valid folders repeat the other families.
    archive, families = sources.hub_archive(), _DECLARED["archiveii"]["sizes"]
    members = walk(archive, keep=lambda path: _below(path, "archiveii") and "test" in path.parts)
    rnas = [
        with_clan(replace(record.rna(), family=next(filter(families.get, record.folders), None)))
        for record in read_files(members, str(archive))
    ]
    _check_sizes("archiveii", Counter(rna.family or "" for rna in rnas), f"{archive}, ArchiveII")

    def published_folds() -> dict[str, str]:
        rows = csv.DictReader(_lines(sources, "sinc-lab/rna-llm-folding/data/ArchiveII_kfold_splits.csv"))
        return {rna.id: "0" for rna in rnas} | {row["id"]: row["fold"] for row in rows if row["partition"] == "test"}

    return Dataset(rnas, revision=_HUB, given_folds=published_folds)


@_built_in
def pdb(sources: Sources, repository: str) -> Dataset:
    table = sources.upstream(f"{repository}/data/PDB-RNA.csv")
    rows = csv.DictReader(_lines(sources, f"{repository}/data/PDB-RNA_splits.csv"))
    splits = {row["id"]: row["partition"] for row in rows}
    rnas = [record.rna() for record in read_files([table], table.label) if record.id in splits]
    _check_sizes("pdb", Counter(splits[rna.id] for rna in rnas), table.label)
    return Dataset(rnas, splits=splits)


@_built_in
def pdb_spot(sources: Sources, repository: str) -> Dataset:
    def texts(pattern: str, names: Sequence[str]) -> list[str]:
        paths = (f"{repository}/datasets/{pattern.format(name)}" for name in names)
        return [file.data.decode() for file in sources.upstream_files(paths)]

    ids = " ".join(texts("{}_ids", ["TS1", "TS2", "TS3"])).split()
    fastas, pair_lists = texts("all_sequences/{}", ids), texts("ss_base_pairs_labels/{}.bps", ids)
    rnas = []
    for name, fasta, pair_list in zip(ids, fastas, pair_lists, strict=True):
        sequence = clean_sequence(fasta.split()[1])
        rnas.append(Rna(name, sequence, as_pairs(np.array(pair_list.split(), int).reshape(-1, 2), len(sequence))))
    return Dataset(rnas)


@_built_in
def pseudobase(sources: Sources, repository: str) -> Dataset:
    rows = csv.DictReader(_lines(sources, f"{repository}/structure/pseudoknot_analysis/pseudobase_prediction.csv"))
    valid = (row for row in rows if row["Pseudobase_name"] != "PKB373")  # its structure is shorter than its sequence
    return Dataset(
        [Rna(row["Pseudobase_name"], row["sequence"], from_brackets(row["secondary_structure"])) for row in valid]
    )


def _efold_test_set(file: File) -> Dataset:
    """RNAs that share a sequence, as NORAD's parts at three temperatures do, are one family."""
    entries = json.loads(file.data)
    copies = Counter(entry["sequence"] for entry in entries.values())
    rnas = []
    for name, entry in entries.items():
        family = name.rpartition("_")[0] if copies[entry["sequence"]] > 1 else None
        rnas.append(Rna(name, entry["sequence"], as_pairs(entry["structure"], len(entry["sequence"])), family))
    return Dataset(rnas)


@_built_in
def viral(sources: Sources, repository: str) -> Dataset:
    return _efold_test_set(sources.upstream(f"{repository}/tests/data/viral_fragments/data.json"))


@_built_in
def lncrna(sources: Sources, repository: str) -> Dataset:
    return _efold_test_set(sources.upstream(f"{repository}/tests/data/lncRNA_nonFiltered/data.json"))


@_built_in
def hajdin(sources: Sources, repository: str) -> Dataset:
    """Each RNA goes by the name of its SHAPE file, which starts with its place in the file of structures."""
    shape = list(sources.upstream_files(pinned_files(f"{repository}/datasets/S01Ali/shape1.5_unaligned/*")))
    alignments = list(sources.upstream_files(pinned_files(f"{repository}/datasets/S01AliUngapclean/sto/*")))
    ids = sorted((file.path.stem for file in shape), key=lambda name: int(name.partition("_")[0]))
    lines = _lines(sources, f"{repository}/datasets/S01clean.fas")
    rnas = [
        Rna(name, clean_sequence(sequence), from_brackets(structure))
        for name, sequence, structure in zip(ids, lines[1::3], lines[2::3], strict=True)
    ]
    return Dataset(rnas, inputs={"reactivity": shape, "alignment": alignments})


@_built_in
def eternabench(sources: Sources, repository: str) -> Dataset:
    """Each RNA's round of experiments is its family."""
    file = sources.upstream(f"{repository}/data/EternaBench_ChemMapping_Test60Filt_25Jan2022.json.zip")
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        columns = json.loads(archive.read(archive.namelist()[0]))
    rnas = []
    for row, name in columns["ID"].items():
        sequence = clean_sequence(columns["sequence"][row])
        # Rows are padded with zeros to one length in each round, which takes some past the RNA's end.
        measured = dict(zip(columns["seqpos"][row], columns["reactivity"][row], strict=True))
        reactivity = np.array([measured.get(base, np.nan) for base in range(len(sequence))])
        rnas.append(Rna(name, sequence, NO_PAIRS, columns["Dataset"][row], reactivity=reactivity))
    return Dataset(rnas)


@_built_in
def synthetic(sources: Sources, repository: str) -> Dataset:
    import RNA

    train = random_sequences.folded(random_sequences.TRAINING)
    test = [rna for group in random_sequences.TESTED for rna in random_sequences.folded(group)]
    return Dataset(train + test, revision=f"ViennaRNA {RNA.__version__}", splits=_splits(train, test))
