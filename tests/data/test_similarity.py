import random
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import result, rna, run_config, write_table
from relatives import related_rnas

from bench.data import similarity
from bench.data.sources import Sources
from bench.data.splits import by_family
from bench.data.task_settings import TaskSettings
from bench.data.tasks import load_task
from bench.errors import UserError


def drawn(length, seed):
    return "".join(random.Random(seed).choices("ACGU", k=length))


def hairpin(flank, name):
    """One helix, between flanks of one letter."""
    return rna("." * 20 + "((((((....))))))" + "." * 24, flank * 20 + "GGGGGGAAAACCCCCC" + flank * 24, name)


def strangers(count):
    return [rna("." * 60, drawn(60, f"stranger {number}"), f"stranger-{number}") for number in range(count)]


def groups(rnas, link_f1=0.5):
    found = by_family(similarity.with_groups(rnas, link_f1)).values()
    return sorted(sorted(one.id for one in members) for members in found if len(members) > 1)


def changed(sequence, count):
    return "".join("N" if index % 5 == 0 and index < 5 * count else base for index, base in enumerate(sequence))


def test_sequences_link_from_80_percent_identity_and_links_chain():
    first = drawn(60, 0)
    second = changed(first, 12)
    third = second[:1] + changed(second[1:], 12)
    apart = drawn(60, 1)
    sequences = {"a": first, "b": second, "c": third, "d": apart, "e": apart[:23] + "N" * 13 + apart[36:]}
    rnas = [rna("." * 60, sequence, name) for name, sequence in sequences.items()]
    assert groups(rnas + strangers(6)) == [["a", "b", "c"]]


def test_a_structure_that_copies_links_unlike_sequences_but_having_no_pairs_does_not():
    alike = [hairpin("A", "a"), hairpin("U", "b")]
    assert groups(alike + strangers(4)) == [["a", "b"]]


def test_link_f1_is_the_least_score_that_links():
    whole = hairpin("A", "a")
    half = rna("." * 23 + "(((....)))" + "." * 27, hairpin("U", "b").sequence, "b")  # F1 2/3
    assert groups([whole, half, *strangers(4)], 0.66) and not groups([whole, half, *strangers(4)], 0.67)


def test_close_relatives_link_though_copies_fill_their_candidates():
    sequences = [drawn(60, 0)] * 12 + [changed(drawn(60, 0), 12)] * 12
    rnas = [rna("." * 60, sequence, f"copy-{number}") for number, sequence in enumerate(sequences)]
    assert list(map(len, groups(rnas + strangers(30)))) == [24]


def test_a_group_of_over_half_is_refused_with_the_sizes():
    alike = [hairpin(flank, flank) for flank in "AURY"]
    assert groups(alike + strangers(4))
    with pytest.raises(UserError, match=r"7 RNAs into 4 groups .largest: 4, 1, 1, 1;.*over half.*raise link_f1"):
        groups(alike + strangers(3))


@pytest.fixture
def unlabelled():
    """Eight families of four."""
    rnas = []
    for family in range(8):
        sequence = drawn(60, family)
        rnas += [rna("." * 60, changed(sequence, member), f"f{family}-{member}") for member in range(4)]
    write_table("toy.csv", rnas)


def load(**settings):
    return load_task("toy", TaskSettings(data=Path("toy.csv"), split="similarity", **settings), Sources())


def test_groups_are_dealt_whole_into_five_folds_and_found_only_once(unlabelled, monkeypatch, caplog):
    task = load()
    assert (len(task.folds), task.headline) == (5, "family")
    assert "32 RNAs into 8 groups (largest: 4, 4, 4, 4, 4; median: 4; RNAs on their own: 0)" in caplog.text
    for fold in task.folds:
        assert not {one.id[:2] for one in fold.test} & {one.id[:2] for one in fold.pool}
        assert not {one.family for one in fold.test} & {one.family for one in fold.pool}
    monkeypatch.delattr(similarity, "_linked")
    assert load().folds_hash == task.folds_hash and len(load(folds=3).folds) == 3


def test_a_run_has_the_groups_as_its_families(unlabelled):
    config = '[models.copy-nearest]\n[tasks.toy]\ndata = "toy.csv"\n'
    run_config(config + 'split = "similarity"\n')
    stored = result("copy-nearest")
    assert stored["task"]["split"] == "similarity"
    assert sorted(stored["families"]["name"]) == [f"group-{number}" for number in range(1, 9)]
    assert 'needs split = "similarity"' in run_config(config + "link_f1 = 0.7\n", code=2).err
    assert 'use split = "similarity"' in run_config(config + 'split = "family"\n', code=2).err


def test_an_rna_links_to_one_that_contains_it_though_its_copies_are_nearer():
    rnas = []
    for number in range(20):
        inner = drawn(60 + 3 * number, f"inner {number}")
        host = drawn(200, f"before {number}") + changed(inner, 10) + drawn(150, f"after {number}")
        rnas.append(rna("." * len(host), host, f"{number:02}-host"))
        rnas += [rna("." * len(inner), changed(inner, copy % 3), f"{number:02}-{copy}") for copy in range(14)]
    assert [{name[:2] for name in group} for group in groups(rnas)] == [{f"{number:02}"} for number in range(20)]
    assert set(map(len, groups(rnas))) == {15}


def test_groups_and_their_names_do_not_depend_on_the_order_of_the_rows():
    """Equally near RNAs compete for the ten candidates, and equally large groups for the names."""
    rnas = related_rnas(families=12, size=14)

    def names(ordered):
        numbered = [replace(one, id=f"row-{number}") for number, one in enumerate(ordered)]
        return {one.sequence: one.family for one in similarity.with_groups(numbered, 1.0)}

    assert names(rnas) == names(rnas[::-1]) == names(random.Random(0).sample(rnas, len(rnas)))


def test_a_short_rna_links_to_its_host_only_if_that_is_no_chance():
    inner = drawn(30, "short")
    for edits, expected in ((3, [["host", "short"]]), (5, [])):
        host = drawn(100, "before") + changed(inner, edits) + drawn(100, "after")
        assert groups([rna("." * 30, inner, "short"), rna("." * 230, host, "host"), *strangers(4)]) == expected
