"""How well split = "similarity" keeps relatives apart, and what it costs.

python benchmarks/similarity_split.py {sample,families,speed} [DATA_DIR] [--link-f1 F ...]

sample    copy-nearest on the first 1,000 RNAs of ArchiveII and of TR0, in folds by chance, by group and by family
families  the groups of all of ArchiveII against its families
speed     time and memory for 20,000 RNAs of bpRNA, bpRNA-new and ArchiveII

The cache starts empty. A further link_f1 finds the candidates there, as it would for a user.
"""

import argparse
import os
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from audit_memory import peak_gigabytes
from copying_speed import f1_by_rna

from bench.data import splits
from bench.data.datasets import load_dataset
from bench.data.families import one_name_each
from bench.data.similarity import with_groups
from bench.data.sources import Sources
from bench.data.task_settings import TaskSettings
from bench.errors import UserError
from bench.structure import Rna

DEFAULTS = TaskSettings(dataset="archiveii")


def copying_f1(rnas: Sequence[Rna], *, by_family: bool) -> float:
    """copy-nearest's mean over RNAs, in five folds."""
    fold_of = splits.group_folds(rnas, splits.family_of, 5, DEFAULTS.seed) if by_family else splits.kfold(rnas, 5)
    scores = []
    for fold in set(fold_of.values()):
        train, test = ([rna for rna in rnas if (fold_of[rna.id] == fold) == tested] for tested in (False, True))
        scores += f1_by_rna("copy-nearest", train, test)
    return sum(scores) / len(scores)


def compare_folds(name: str, rnas: list[Rna], grouped: list[Rna]) -> None:
    print(
        f"{name}: copy-nearest scores {copying_f1(rnas, by_family=False):.3f} in folds by chance, "
        f"{copying_f1(grouped, by_family=True):.3f} by group and {copying_f1(rnas, by_family=True):.3f} by family"
    )


def sample(sources: Sources, link_f1: float) -> None:
    whole = load_dataset("bprna", sources)
    short = [rna for rna in whole.rnas if whole.splits[rna.id] == "train" and len(rna.sequence) <= 200]
    for name, rnas in (
        ("ArchiveII", load_dataset("archiveii", sources).rnas),
        ("TR0, at most 200 nt", one_name_each(short)),
    ):
        first = splits.ranked(rnas, DEFAULTS.seed)[:1000]
        compare_folds(name, first, with_groups(first, link_f1))


def families(sources: Sources, link_f1: float) -> None:
    rnas = splits.ranked(load_dataset("archiveii", sources).rnas, DEFAULTS.seed)
    grouped = with_groups(rnas, link_f1)
    shared = Counter((rna.family, member.family) for rna, member in zip(rnas, grouped, strict=True))
    for family, size in Counter(rna.family for rna in rnas).most_common():
        parts = [(group, count) for (own, group), count in shared.most_common() if own == family]
        print(f"{family}: {size:,} RNAs in {len(parts)} groups, {parts[0][1]:,} of them in {parts[0][0]}")
    for group in dict.fromkeys(group for _, group in shared):
        if len(held := {family: count for (family, own), count in shared.most_common() if own == group}) > 1:
            print(f"{group} mixes families: {held}")
    compare_folds("ArchiveII", rnas, grouped)


def speed(sources: Sources, link_f1: float) -> None:
    every = {rna.id: rna for name in ("bprna", "bprna-new", "archiveii") for rna in load_dataset(name, sources).rnas}
    rnas = splits.ranked(every.values(), DEFAULTS.seed)[:20_000]
    before, started = peak_gigabytes(), time.process_time()
    try:
        with_groups(rnas, link_f1)
    except UserError as refusal:
        print(refusal)
    print(
        f"{len(rnas):,} RNAs of {sum(len(rna.sequence) for rna in rnas) / len(rnas):.0f} nt on average: "
        f"{time.process_time() - started:.0f} s of processor time; "
        f"peak {peak_gigabytes():.2f} GB, and {before:.2f} GB before it began"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sample, families, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data_dir", type=Path, nargs="?")
    parser.add_argument("--link-f1", type=float, nargs="+", default=[DEFAULTS.link_f1])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["BENCH_CACHE_DIR"] = cache
        for link_f1 in arguments.link_f1:
            print(f"link_f1 = {link_f1:g}", flush=True)
            parts[arguments.part](Sources(arguments.data_dir), link_f1)
