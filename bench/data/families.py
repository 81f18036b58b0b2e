"""RNA families: their labels, types and clans in Rfam 14.2, and the several names that one may go by."""

import csv
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from bench.structure import Rna

UNNAMED = "Unnamed family"  # a few of bpRNA's accessions have no seed in Rfam 14.2 to take a name from


@dataclass(frozen=True)
class Family:
    label: str
    type: str | None = None
    clan: str | None = None


# The families that go by a name instead of an accession: ArchiveII's, and bpRNA's other source databases.
_OTHERS = {
    "tRNA": Family("tRNA", "Gene; tRNA", "CL00001"),
    "tmRNA": Family("tmRNA", "Gene", "CL00001"),
    "RNaseP": Family("RNase P", "Gene; ribozyme", "CL00002"),
    "srp": Family("SRP", "Gene", "CL00003"),
    "SRP": Family("SRP", "Gene", "CL00003"),
    "telomerase": Family("telomerase", "Gene", "CL00004"),
    "16s": Family("16S rRNA", "Gene; rRNA", "CL00111"),
    "23s": Family("23S rRNA", "Gene; rRNA", "CL00112"),
    "5s": Family("5S rRNA", "Gene; rRNA", "CL00113"),
    "grp1": Family("group I intron", "Intron"),
}
# Everyday names, in the spelling of `_plain`, that differ from Rfam's name for the family.
_ACCESSIONS = {
    "5s": "RF00001",
    "5.8s rrna": "RF00002",
    "grp1": "RF00028",
    "group i intron": "RF00028",
    "group ii intron": "RF00029",
}
# Everyday names that stand for all the families of a clan.
_CLANS = {
    "rnasep": "CL00002",
    "rnase p": "CL00002",
    "srp": "CL00003",
    "srp rna": "CL00003",
    "telomerase": "CL00004",
    "16s": "CL00111",
    "16s rrna": "CL00111",
    "23s": "CL00112",
    "23s rrna": "CL00112",
}
_NOT_COVERED = {"RF00002", "RF00030"}  # 5.8S rRNA and RNase MRP share a clan with 23S and RNase P, but not a name


@cache
def _tables() -> tuple[dict[str, str], dict[str, Family]]:
    text = gzip.decompress(files("bench.data").joinpath("families.csv.gz").read_bytes()).decode()
    rows = [row for row in csv.DictReader(text.splitlines()) if row["family"]]
    families = {}
    for row in rows:
        label = row["family_name"] or UNNAMED
        families[row["family"]] = Family(label, row["rfam_type"] or None, row["clan"] or None)
    return {row["id"]: row["family"] for row in rows}, families | _OTHERS


@cache
def _clans() -> dict[str, Family]:
    """A clan is named after its largest family, since a crossover shows clans as families."""
    family_of, families = _tables()
    clans: dict[str, Family] = {}
    for name, _ in Counter(family_of.values()).most_common():
        family = families[name]
        if family.clan and name.startswith("RF"):
            clans.setdefault(family.clan, Family(f"{family.label} clan ({family.clan})", family.type, family.clan))
    return clans


def known_families() -> dict[str, Family]:
    return _tables()[1]


def describe_family(name: str) -> Family:
    return known_families().get(name) or _clans().get(name) or Family(name)


def with_family(rna: Rna) -> Rna:
    """A bpRNA or bpRNA-new RNA with its family and clan, where they are known."""
    return with_clan(replace(rna, family=_tables()[0].get(rna.id)))


def with_clan(rna: Rna) -> Rna:
    return replace(rna, clan=describe_family(rna.family).clan) if rna.family and not rna.clan else rna


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


@cache
def _accessions() -> dict[str, str]:
    """By accession, and by any name that only one Rfam family has."""
    rfam = {name: _plain(family.label) for name, family in known_families().items() if name.startswith("RF")}
    uses = Counter(rfam.values())
    by_label = {label: accession for accession, label in rfam.items() if uses[label] == 1}
    return by_label | {_plain(accession): accession for accession in rfam} | _ACCESSIONS


@cache
def clan_of_name(name: str) -> str | None:
    """The Rfam clan of a family, under any of its names."""
    return _CLANS.get(_plain(name)) or describe_family(_accessions().get(_plain(name), name)).clan


def one_name_each(rnas: Sequence[Rna]) -> list[Rna]:
    """Where a family has several names, such as `tRNA` and `RF00005`, it keeps the one that most of its RNAs have."""
    sizes = Counter(rna.family for rna in rnas if rna.family)
    whole_clans = {_CLANS[_plain(name)] for name in sizes if _plain(name) in _CLANS}
    spellings = defaultdict(list)
    for name in sizes:
        family, clan = _accessions().get(_plain(name), _plain(name)), clan_of_name(name)
        covered = clan in whole_clans and family not in _NOT_COVERED
        spellings[clan if covered else family].append(name)
    renamed: dict[str, str] = {}
    for names in spellings.values():
        first, *others = sorted(names, key=lambda name: (_plain(name) not in _CLANS, -sizes[name], name))
        renamed |= dict.fromkeys(others, first)
    return [replace(rna, family=renamed[rna.family]) if rna.family in renamed else rna for rna in rnas]
