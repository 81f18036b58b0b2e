"""The built-in datasets. Each is checked against its published counts."""

import csv
import io
import json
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

BPRNA_SIZES = {"train": 10_814, "valid": 1_300, "test": 1_305}
ARCHIVEII_SIZES = {
    "5s": 1_283,
    "srp": 918,
    "tRNA": 557,
    "tmRNA": 462,
    "RNaseP": 454,
    "grp1": 74,
    "16s": 67,
    "telomerase": 35,
    "23s": 15,
}
_BPRNA_NEW_REPOSITORY = "mehdi1902/RNA-secondary-structure-prediction-using-CNN"
PDB_SIZES = {"train": 141, "test": 62}
_LLM_REPOSITORY = "sinc-lab/rna-llm-folding"
_KFOLD_FILE = f"{_LLM_REPOSITORY}/data/ArchiveII_kfold_splits.csv"
_SPOT_REPOSITORY = "jaswindersingh2/SPOT-RNA-2D"
_ETERNABENCH_REPOSITORY = "eternagame/EternaBench"
_ETERNABENCH_FILE = f"{_ETERNABENCH_REPOSITORY}/data/EternaBench_ChemMapping_Test60Filt_25Jan2022.json.zip"
_RNAGYM_REPOSITORY = "MarksLab-DasLab/RNAGym"
_EFOLD_REPOSITORY = "rouskinlab/eFold"
_HAJDIN_REPOSITORY = "febos/SQUARNA-data"
_HUB = f"{HUB_DATASET}@{HUB_REVISION}"
_BPRNA_CREDIT = "bpRNA-1m (Danaee et al. 2018), split as in SPOT-RNA (Singh et al. 2019)"


@dataclass(frozen=True)
class Dataset:
    name: str
    rnas: list[Rna]
    revision: str
    credit: str = ""
    licence: str = ""
    splits: Mapping[str, str] = field(default_factory=dict)  # id -> train, valid or test
    given_folds: Callable[[], Mapping[str, str]] = dict  # id -> fold; a function, since it may need a download
    found_in: tuple[str, ...] = ()  # collections that hold test RNAs, to set against a model's training data
    headline: Literal["rna", "family"] = "rna"  # "family" where a few large families would decide a mean over RNAs
    demonstration: bool = False
    inputs: Mapping[Input, list[File]] = field(default_factory=dict)  # what a model may be given, for its test RNAs
    left_out: tuple[str, ...] = ()  # the ids of records that could not be read


def _check_counts(found: Counter[str], expected: dict[str, int], what: str) -> None:
    for part, size in expected.items():
        if found[part] != size:
            raise UserError(f"{what}: expected {size:,} RNAs in {part!r} but found {found[part]:,}")


def _below(path: PurePosixPath, folder: str) -> bool:
    return folder in (part.lower() for part in path.parts[:-1]) and path.suffix in (".st", ".bpseq", ".ct")


@cache
def bprna(sources: Sources) -> Dataset:
    archive = sources.hub_archive()
    records = read(archive, keep=lambda path: _below(path, "bprna"))
    splits = {record.id: record.split or "" for record in records}
    _check_counts(Counter(splits.values()), BPRNA_SIZES, f"{archive}, bpRNA")
    rnas = [with_family(record.rna()) for record in records]
    found_in = ("bpRNA", "bpRNA-1m", "TS0", "bpRNA TS0", "Rfam", "RNAcentral", "S-Processed")
    return Dataset("bprna", rnas, _HUB, _BPRNA_CREDIT, "Apache-2.0 (hub copy)", splits, found_in=found_in)


def _after_tr0(sources: Sources, test: Dataset) -> Dataset:
    """A set of test RNAs, with TR0 to train on."""
    old = bprna(sources)
    train = [rna for rna in old.rnas if old.splits[rna.id] == "train"]
    return replace(
        test,
        rnas=train + test.rnas,
        revision=f"{_HUB}; {test.revision}",
        credit=f"{test.credit}; training RNAs from {_BPRNA_CREDIT}",
        splits={rna.id: "train" for rna in train} | {rna.id: "test" for rna in test.rnas},
    )


@cache
def bprna_new(sources: Sources) -> Dataset:
    rows = csv.reader(sources.upstream(f"{_BPRNA_NEW_REPOSITORY}/datasets/bprna_new.csv").data.decode().splitlines())
    rnas = []
    for name, sequence, *partners in rows:
        pairs = as_pairs([(i, j) for i, j in enumerate(map(int, partners)) if i != j], len(sequence))
        rnas.append(with_family(Rna(name.removesuffix(".bpseq"), clean_sequence(sequence), pairs)))
    test = Dataset(
        "bprna-new",
        rnas,
        pinned(_BPRNA_NEW_REPOSITORY),
        "bpRNA-new (Sato et al. 2021)",
        "MIT (the repository's copy)",
        found_in=("bpRNA-new", "Rfam", "RNAcentral"),
        headline="family",
    )
    return _after_tr0(sources, test)


@cache
def pdb_spot(sources: Sources) -> Dataset:
    def texts(pattern: str, names: Sequence[str]) -> list[str]:
        paths = (f"{_SPOT_REPOSITORY}/datasets/{pattern.format(name)}" for name in names)
        return [file.data.decode() for file in sources.upstream_files(paths)]

    ids = " ".join(texts("{}_ids", ["TS1", "TS2", "TS3"])).split()
    fastas, pair_lists = texts("all_sequences/{}", ids), texts("ss_base_pairs_labels/{}.bps", ids)
    rnas = []
    for name, fasta, pair_list in zip(ids, fastas, pair_lists, strict=True):
        sequence = clean_sequence(fasta.split()[1])
        rnas.append(Rna(name, sequence, as_pairs(np.array(pair_list.split(), int).reshape(-1, 2), len(sequence))))
    test = Dataset(
        "pdb-spot",
        rnas,
        pinned(_SPOT_REPOSITORY),
        "TS1, TS2 and TS3 of SPOT-RNA-2D (Singh et al. 2022), from structures in the Protein Data Bank",
        "MIT",
        found_in=("PDB", "PDB-RNA", "bpRNA-1m", "RNAcentral", "S-Processed"),
    )
    return _after_tr0(sources, test)


@cache
def eternabench(sources: Sources) -> Dataset:
    """Each RNA's round of experiments is its family."""
    with zipfile.ZipFile(io.BytesIO(sources.upstream(_ETERNABENCH_FILE).data)) as archive:
        columns = json.loads(archive.read(archive.namelist()[0]))
    rnas = []
    for row, name in columns["ID"].items():
        sequence = clean_sequence(columns["sequence"][row])
        # Rows are padded with zeros to one length in each round, which takes some past the RNA's end.
        measured = dict(zip(columns["seqpos"][row], columns["reactivity"][row], strict=True))
        reactivity = np.array([measured.get(base, np.nan) for base in range(len(sequence))])
        rnas.append(Rna(name, sequence, NO_PAIRS, columns["Dataset"][row], reactivity=reactivity))
    test = Dataset(
        "eternabench",
        rnas,
        pinned(_ETERNABENCH_REPOSITORY),
        "EternaBench (Wayment-Steele et al. 2022), from designs by Eterna's players",
        "MIT",
        found_in=("EternaBench", "Eterna", "Ribonanza"),
        headline="family",
    )
    return _after_tr0(sources, test)


@cache
def pseudobase(sources: Sources) -> Dataset:
    table = sources.upstream(f"{_RNAGYM_REPOSITORY}/structure/pseudoknot_analysis/pseudobase_prediction.csv")
    rnas = [
        Rna(row["Pseudobase_name"], row["sequence"], from_brackets(row["secondary_structure"]))
        for row in csv.DictReader(table.data.decode().splitlines())
        if row["Pseudobase_name"] != "PKB373"  # its structure is shorter than its sequence
    ]
    credit = "PseudoBase (van Batenburg et al.), as the RNAGym authors keep it"
    found_in = "PseudoBase", "Ribonanza", "PDB", "bpRNA-1m", "Rfam", "RNAcentral"
    test = Dataset("pseudobase", rnas, pinned(_RNAGYM_REPOSITORY), credit, "MIT", found_in=found_in)
    return _after_tr0(sources, test)


def _efold_test_set(name: str, folder: str, found_in: tuple[str, ...], sources: Sources) -> Dataset:
    """RNAs that share a sequence, as NORAD's parts at three temperatures do, are one family."""
    entries = json.loads(sources.upstream(f"{_EFOLD_REPOSITORY}/tests/data/{folder}/data.json").data)
    copies = Counter(entry["sequence"] for entry in entries.values())
    rnas = []
    for id, entry in entries.items():
        family = id.rpartition("_")[0] if copies[entry["sequence"]] > 1 else None
        rnas.append(Rna(id, entry["sequence"], as_pairs(entry["structure"], len(entry["sequence"])), family))
    credit = "A test set of eFold (de Lajarte et al. 2024)"
    return _after_tr0(sources, Dataset(name, rnas, pinned(_EFOLD_REPOSITORY), credit, "MIT", found_in=found_in))


@cache
def viral(sources: Sources) -> Dataset:
    return _efold_test_set("viral", "viral_fragments", ("NCBI nt",), sources)


@cache
def lncrna(sources: Sources) -> Dataset:
    return _efold_test_set("lncrna", "lncRNA_nonFiltered", ("RNAcentral", "Ensembl", "NCBI nt"), sources)


@cache
def hajdin(sources: Sources) -> Dataset:
    """Each RNA goes by the name of its SHAPE file, which starts with its place in the file of structures."""
    folder = f"{_HAJDIN_REPOSITORY}/datasets"
    shape = list(sources.upstream_files(pinned_files(f"{folder}/S01Ali/shape1.5_unaligned/*")))
    alignments = list(sources.upstream_files(pinned_files(f"{folder}/S01AliUngapclean/sto/*")))
    ids = sorted((file.path.stem for file in shape), key=lambda id: int(id.partition("_")[0]))
    lines = sources.upstream(f"{folder}/S01clean.fas").data.decode().splitlines()
    rnas = [
        Rna(id, clean_sequence(sequence), from_brackets(structure))
        for id, sequence, structure in zip(ids, lines[1::3], lines[2::3], strict=True)
    ]
    test = Dataset(
        "hajdin",
        rnas,
        pinned(_HAJDIN_REPOSITORY),
        "RNAs and SHAPE data of Hajdin et al. 2013, with alignments, as the SQUARNA authors keep them",
        "Apache-2.0",
        found_in=("Hajdin's training RNAs", "PDB", "PDB-RNA", "ArchiveII", "bpRNA-1m", "Rfam", "RNAcentral"),
        inputs={"reactivity": shape, "alignment": alignments},
    )
    return _after_tr0(sources, test)


@cache
def archiveii(sources: Sources) -> Dataset:
    # Each family's train and valid folders repeat the other families.
    archive = sources.hub_archive()
    members = walk(archive, keep=lambda path: _below(path, "archiveii") and "test" in path.parts)
    rnas = [
        with_clan(replace(record.rna(), family=next(filter(ARCHIVEII_SIZES.get, record.folders), None)))
        for record in read_files(members, str(archive))
    ]
    _check_counts(Counter(rna.family or "" for rna in rnas), ARCHIVEII_SIZES, f"{archive}, ArchiveII")

    def published_folds() -> dict[str, str]:
        rows = csv.DictReader(sources.upstream(_KFOLD_FILE).data.decode().splitlines())
        return {rna.id: "0" for rna in rnas} | {row["id"]: row["fold"] for row in rows if row["partition"] == "test"}

    return Dataset(
        "archiveii",
        rnas,
        _HUB,
        "ArchiveII (Sloma and Mathews 2016)",
        "Apache-2.0 (hub copy)",
        given_folds=published_folds,
        found_in=("ArchiveII", "RNAStrAlign", "bpRNA-1m", "Rfam", "RNAcentral", "S-Processed"),
        headline="family",
    )


@cache
def pdb(sources: Sources) -> Dataset:
    table = sources.upstream(f"{_LLM_REPOSITORY}/data/PDB-RNA.csv")
    rows = csv.DictReader(sources.upstream(f"{_LLM_REPOSITORY}/data/PDB-RNA_splits.csv").data.decode().splitlines())
    splits = {row["id"]: row["partition"] for row in rows}
    rnas = [record.rna() for record in read_files([table], table.label) if record.id in splits]
    _check_counts(Counter(splits[rna.id] for rna in rnas), PDB_SIZES, table.label)
    return Dataset(
        "pdb",
        rnas,
        pinned(_LLM_REPOSITORY),
        "PDB-RNA (Zablocki et al. 2025), from structures in the Protein Data Bank",
        "none stated",
        splits,
        found_in=("PDB", "PDB-RNA", "SRtrain150", "bpRNA-1m", "RNAcentral", "S-Processed"),
    )


@cache
def synthetic(sources: Sources) -> Dataset:
    import RNA

    train = random_sequences.folded(random_sequences.TRAINING)
    test = [rna for group in random_sequences.TESTED for rna in random_sequences.folded(group)]
    splits = {rna.id: "train" for rna in train} | {rna.id: "test" for rna in test}
    credit = "Drawn by bench after Flamm et al. 2021, and folded with ViennaRNA (Lorenz et al. 2011)"
    return Dataset("synthetic", train + test, f"ViennaRNA {RNA.__version__}", credit, "MIT", splits)


@cache
def starter(sources: Sources) -> Dataset:
    with as_file(files("bench.data").joinpath("starter.csv")) as path:
        records, revision = read(path), digest_path(path)
    rnas = [with_clan(record.rna()) for record in records]
    splits = {record.id: record.split or "" for record in records}
    credit = "Rfam seed alignments, by the Rfam curators, as distributed with Infernal"
    found_in = "Rfam", "RNAcentral"
    return Dataset("starter", rnas, revision, credit, "CC0", splits, found_in=found_in, demonstration=True)


DATASETS = {
    "starter": starter,
    "bprna": bprna,
    "bprna-new": bprna_new,
    "archiveii": archiveii,
    "pdb": pdb,
    "pdb-spot": pdb_spot,
    "eternabench": eternabench,
    "synthetic": synthetic,
    "pseudobase": pseudobase,
    "viral": viral,
    "lncrna": lncrna,
    "hajdin": hajdin,
}
