import hashlib
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import TOY_TASK, bench, result, run_config, toy_rnas, write, write_table

from bench.data import own
from bench.data.families import UNNAMED, describe_family
from bench.data.sources import Sources
from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.data.tasks import load_task
from bench.errors import UserError
from bench.reading.options import ReadOptions
from bench.structure import writers
from bench.structure.pairs import NO_PAIRS
from bench.study.audit import audit, tree_distance


def task(data="toy.csv", **settings):
    return load_task("toy", TaskSettings(data=data, **settings), Sources())


def many_families():
    """Families of uneven size, some in clans, and RNAs with no family."""
    dice, rnas = random.Random(0), []
    for rna in toy_rnas(60):
        number = int(dice.random() ** 2 * 50)
        family, clan = (f"f{number}", f"c{number % 7}" if number % 3 else None) if number != 9 else (None, None)
        rnas.append(replace(rna, family=family, clan=clan))
    return rnas


@pytest.mark.parametrize("validation", ["rnas", "families"])
@pytest.mark.parametrize("folds", [None, 3])
@pytest.mark.parametrize("split", ["kfold", "family", "clan"])
def test_no_rna_family_or_clan_is_on_both_sides_of_its_fold(split, folds, validation):
    write_table("toy.csv", rnas := many_families())
    loaded = task(split=split, folds=folds, validation=validation)
    assert [rna.id for rna in loaded.test] == sorted(rna.id for rna in rnas) and len(loaded.folds) == (folds or 5)

    def shared(field, first, second):
        return ({getattr(rna, field) for rna in first} & {getattr(rna, field) for rna in second}) - {None}

    for fold in loaded.folds:
        train, held = loaded.training(fold, probe=False)
        assert len(train) + len(held) + len(fold.test) == len(rnas)
        assert not shared("id", train + held, fold.test) and not shared("id", train, held)
        assert bool(shared("family", train + held, fold.test)) == (split == "kfold")
        assert not (split == "clan" and shared("clan", train + held, fold.test))
        assert bool(shared("family", train, held)) == (validation == "rnas")


def test_few_families_get_a_fold_each_and_a_clan_joins_them(toy):
    assert [fold.name for fold in task(split="family").folds] == ["bulged", "hairpin", "knotted", "twins"]
    assert [fold.name for fold in task(split="clan").folds] == ["knotted", "stems", "twins"]


def test_folds_do_not_depend_on_the_order_of_the_rows(toy):
    write_table("reversed.csv", toy[::-1])
    assert task(split="kfold").folds_hash == task("reversed.csv", split="kfold").folds_hash


def test_validation_is_the_first_tenth_by_its_own_rank(toy):
    loaded = task()
    order = sorted(
        (rna.id for rna in loaded.folds[0].train),
        key=lambda name: hashlib.sha256(f"20261006|validation|{name}".encode()).hexdigest(),
    )
    assert {rna.id for rna in loaded.training(loaded.folds[0], probe=True)[1]} == set(order[:3])


def test_folders_give_splits_and_families(toy):
    for index, rna in enumerate(toy):
        write(f"set/{'train' if index % 4 else 'test'}/{rna.family}/{rna.id}.ct", writers.ct(rna))
    assert task("set").subset_hash == task().subset_hash
    assert len(task("set", split="family").folds) == 4


@pytest.mark.parametrize("split", [None, "given", "kfold"])
def test_family_folders_count_inside_train_and_test(toy, split):
    for index, rna in enumerate(toy):
        write(f"set/all/{'train' if index % 4 else 'test'}/{rna.family}/{rna.id}.ct", writers.ct(rna))
    assert all(rna.id.startswith(f"{rna.family}-") for rna in task("set", split=split).test)


def test_a_folder_that_holds_everything_is_no_family(toy):
    for index, rna in enumerate(toy):
        write(f"set/all/{'train' if index % 4 else 'test'}/ct/{rna.id}.ct", writers.ct(rna))
    assert {rna.family for rna in task("set").test} == {None}


@pytest.mark.parametrize(
    "names",
    [
        ("tRNA", "RF00005"),
        ("5S rRNA", "RF00001", "5s", "5S_rRNA"),
        ("SRP", "RF00017", "Plant_SRP"),
        ("my family", "My_Family"),
    ],
)
def test_a_family_under_several_names_is_held_out_whole(toy, names):
    renamed = [replace(rna, family=names[index % len(names)], clan=None) for index, rna in enumerate(toy[:12])]
    write_table("toy.csv", renamed + toy[12:])
    folds = task(split="family").folds
    assert len(folds) == 4 and [rna.id for rna in toy[:12]] in [[rna.id for rna in fold.test] for fold in folds]


@pytest.mark.parametrize("names", [("RF00010", "RF00011"), ("tRNA", "tmRNA"), ("23S rRNA", "RF00002")])
def test_families_of_one_clan_stay_apart_in_a_family_split(toy, names):
    write_table("toy.csv", [replace(rna, family=names[index % 2], clan=None) for index, rna in enumerate(toy)])
    assert {fold.name for fold in task(split="family").folds} == set(names)


def test_given_validation_rnas_obey_the_training_rules_and_are_audited():
    rows = [
        ("train1", "GGAAACC", "((...))", "train"),
        ("good", "GCAAAGC", "((...))", "valid"),
        ("copy", "CCAAAGG", "((...))", "valid"),
        ("long", "GGGGAAAACCCC", "((((....))))", "valid"),
        ("tested", "CCAAAGG", "((...))", "test"),
    ]
    write("toy.csv", "id,sequence,structure,split\n" + "".join(",".join(row) + "\n" for row in rows))
    strict = task(validation="given", drop_test_sequences=True, max_length=10, probe_train_size=1)
    parts = strict.training(strict.folds[0], probe=True)
    assert [[rna.id for rna in part] for part in parts] == [["train1"], ["good"]]
    found = audit(task(validation="given"))
    assert found.against["task"].duplicate == [True] and found.nearest_sequence == ["copy"]
    assert audit(task()).against["task"].duplicate == [False]


def test_a_fold_is_never_named_after_an_rna(toy):
    write_table("toy.csv", [replace(toy[0], family=None, clan=None), *toy[12:]])
    assert [fold.name for fold in task(split="family").folds] == ["bulged", "knotted", "twins", "unlabelled-1"]


def ids(loaded):
    (fold,) = loaded.folds
    return [sorted(rna.id for rna in part) for part in (*loaded.training(fold, probe=False), fold.test)]


def write_parts(**paths):
    for name, path in paths.items():
        write(path, f">{name}\nGGAAACC\n((...))\n")


def test_folders_called_train_set_and_the_like_are_splits():
    write_parts(a="set/train_set/a.dbn", b="set/valid_set/b.dbn", c="set/test_set/c.dbn")
    loaded = task("set", validation="given")
    assert ids(loaded) == [["a"], ["b"], ["c"]] and loaded.test[0].family is None


def test_a_file_for_each_split():
    write_parts(a="TR0/a.dbn", a2="TR0/a2.dbn", b="second.dbn", c="dev.dbn")
    parts = {"train": "TR0", "validation": "second.dbn", "test": "dev.dbn"}
    assert ids(task(parts)) == [["a", "a2"], ["b"], ["c"]]
    assert "b" not in ids(task(parts, validation="rnas"))[1]
    write("bench.toml", '[tasks.toy]\ndata = { train = "TR0", test = "dev.dbn" }\n[models.copy-nearest]\n')
    bench("run-all")
    assert result("copy-nearest")["task"]["settings"]["data"] == {"train": "TR0", "test": "dev.dbn"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"train": "a.dbn", "test": "a.dbn"}, "'a' appears twice with a different split"),
        ({"train": "a.dbn", "test": "toy.csv"}, "toy.csv: given as the test RNAs, it has splits of its own"),
        ({"train": "a.dbn", "test": "x.map"}, "mixes files of structures and of reactivities"),
    ],
)
def test_files_for_each_split_that_contradict_it(toy, data, message):
    write_parts(a="a.dbn")
    write("x.map", "1 0.1 0 G\n2 0.9 0 A\n3 0.2 0 C\n")
    with pytest.raises(UserError, match=message):
        task(data)


@pytest.fixture
def own_split_names():
    splits = {"a": "Train", "b": "Validation", "c": "Test", "d": "GenC", "e": "GenF"}
    rows = "".join(f"{name},GGAAACC,((...)),{split}\n" for name, split in splits.items())
    write("toy.csv", "id,sequence,structure,split\n" + rows)


def test_a_split_column_with_names_of_its_own(own_split_names):
    with pytest.raises(UserError, match=r"'d' has the split 'GenC'.*split_names"):
        task()
    assert ids(task(split_names={"validation": "Test", "test": ["GenC", "GenF"]})) == [["a"], ["c"], ["d", "e"]]
    assert ids(task(split_names={"train": "GenC", "test": "GenF"}, validation="given")) == [["d"], ["b"], ["e"]]


@pytest.mark.parametrize(
    ("names", "message"),
    [({"test": "GenX"}, "unknown value 'GenX'"), ({"train": "GenF", "test": "GenF"}, "'GenF' twice")],
)
def test_split_names_that_do_not_fit_the_data(own_split_names, names, message):
    with pytest.raises(UserError, match=message):
        task(split_names=names)


BAD_ROWS = "id,sequence,structure\ngood,GAAAC,(...)\nopen,GAAAC,((..)\nshort,GAAAC,(..)\n"


def test_invalid_records_are_left_out_only_on_request_and_the_result_lists_them():
    write("toy.csv", BAD_ROWS)
    assert "skip_invalid" in run_config(TOY_TASK + "[models.rnafold]\n", code=2).err
    run_config(TOY_TASK + "skip_invalid = true\n[models.rnafold]\n")
    stored = result("rnafold")["task"]
    assert (stored["size"], stored["left_out"]) == (1, ["open", "short"])


def test_invalid_reactivities_are_left_out_too():
    write("toy.csv", 'id,sequence,reactivity\ngood,GAC,"[0.1, 0.9, 0.2]"\nlong,GAC,"[0.1, 0.9, 0.2, 0.3]"\n')
    with pytest.raises(UserError, match="skip_invalid"):
        task()
    assert task(skip_invalid=True).left_out == ["long"]


def test_a_large_file_that_is_remembered_still_lists_and_refuses_its_invalid_records():
    write("toy.csv", BAD_ROWS + "".join(f"r{number},GAAAC,(...)\n" for number in range(2000)))
    assert [task(skip_invalid=True).left_out for _ in range(2)] == [["open", "short"]] * 2
    with pytest.raises(UserError, match="skip_invalid"):
        task()


def test_a_large_file_is_parsed_once_and_again_when_it_changes(toy, monkeypatch):
    parsed, read = [], own.read
    monkeypatch.setattr(own, "WORTH_REMEMBERING", 1)
    monkeypatch.setattr(own, "read", lambda *given, **named: parsed.append(1) or read(*given, **named))

    def contents(**options):
        records = own.read_records(Path("data"), ReadOptions(**options), None)
        return [vars(record) | {"pairs": (record.pairs.dtype, record.pairs.tolist())} for record in records]

    Path("data/inner").mkdir(parents=True)
    write_table("data/inner/toy.csv", [replace(toy[0], pairs=NO_PAIRS), *toy[1:]])
    first = contents()
    assert contents() == first and len(parsed) == 1
    assert len(contents(select={"family": "twins"})) == 12
    write_table("data/inner/toy.csv", toy)
    assert contents()[0] != first[0] and len(parsed) == 3


@pytest.fixture
def hub(monkeypatch, tmp_path):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hub-cache")
    return {"hub": str(tmp_path / "repo")}


def test_a_hub_table_keeps_its_ids_as_text(hub):
    write("repo/train.csv", "id,sequence,structure\n1.10,GGAAACC,((...))\n2,GGAAACC,.......\n")
    write("repo/test.csv", "id,sequence,structure\n007,GAAAC,(...)\nNA,CAAAG,(...)\n")
    loaded = task(hub)
    assert [rna.id for rna in loaded.test] == ["007", "NA"]
    assert {rna.id for rna in loaded.folds[0].train} == {"1.10", "2"}


def test_a_hub_tables_invalid_rows_are_treated_as_a_files_are(hub):
    write("repo/train.csv", BAD_ROWS)
    with pytest.raises(UserError, match="skip_invalid"):
        task(hub)
    assert task(hub, skip_invalid=True).left_out == ["open", "short"]


def test_a_hub_table_of_structures_and_reactivities_asks_which_are_the_truth_as_a_file_does(hub):
    write("repo/train.csv", 'id,sequence,structure,reactivity\nx,GAAAC,(...),"[0.1, 0.9, 0.8, 0.7, 0.2]"\n')
    for data in (hub, "repo/train.csv"):
        with pytest.raises(UserError, match="say which are the truth"):
            task(data)
        assert task(data, format="reactivities").test[0].reactivity.tolist() == [0.1, 0.9, 0.8, 0.7, 0.2]
        assert task(data, columns={"structure": "structure"}).test[0].pairs.tolist() == [[0, 4]]


def test_a_hub_tables_lists_of_pairs_and_its_own_names_for_splits(hub):
    for split, name in (("train", "a"), ("test", "b"), ("validation", "c")):
        row = {"id": name, "sequence": "GGAAACC", "pairs": [[1, 7], [2, 6]], "split": f"Gen{name.upper()}"}
        write(f"repo/{split}.jsonl", json.dumps(row) + "\n")
    loaded = task(hub, split_names={"train": "GenA", "validation": "GenB", "test": "GenC"})
    assert ids(loaded) == [["a"], ["b"], ["c"]] and loaded.test[0].pairs.tolist() == [[0, 6], [1, 5]]


def test_a_hub_tables_pairs_are_checked_for_their_index_base_as_a_files_are(hub):
    from_0 = [[1 + step, 16 - step] for step in range(6)]
    write("repo/train.csv", f'id,sequence,base_pairs\nx,AGCUAGCAAAAGCUAGCAA,"{from_0}"\n')
    with pytest.raises(UserError, match="seem to count from 0"):
        task(hub)
    assert task(hub, index_base=0).test[0].pairs.tolist() == from_0


@pytest.mark.parametrize(
    ("table", "split", "message"),
    [
        ("id,seq,structure\na,GAAAC,(...)\nb,GAAAC,(...)\n", "family", "needs a family column"),
        ("id,seq,structure,family\na,GAAAC,(...),f\nb,GAAAC,(...),f\n", "family", "only one fold"),
        ("id,seq,structure,split\na,GAAAC,(...),test\nb,GAAAC,(...),TR0\n", "given", "'b' has the split 'TR0'"),
        ("id,seq,structure,family,clan\na,GAAAC,(...),f,c\nb,GAAAC,(...),f,d\n", "clan", "not all in one clan"),
        ("id,structure\na,(...)\n", "none", "needs its sequence"),
    ],
)
def test_a_split_that_cannot_be_made(table, split, message):
    write("toy.csv", table)
    with pytest.raises(UserError, match=f"toy.csv.*{message}"):
        task(split=split)


def test_a_config_that_had_a_new_built_in_tasks_name_first_keeps_it(toy):
    write("bench.toml", '[tasks.pdb]\ndata = "toy.csv"\n[models.rnafold]\n[models.published-rinalmo]\n')
    assert "Skipped pdb / published-rinalmo: no predictions were published" in bench("run-all").out
    stored = result("rnafold", "pdb")
    assert (stored["task"]["size"], stored["non_standard"]) == (12, {})
    assert not {"built_in", "title", "caveats"} & set(stored["task"])


def test_the_starter_task():
    starter = load_task("starter", TaskSettings(**BUILT_IN_TASKS["starter"]), Sources())
    train = starter.folds[0].train
    assert (len(train), len(starter.test), len({rna.family for rna in starter.test})) == (197, 70, 6)
    assert not {rna.sequence for rna in train} & {rna.sequence for rna in starter.test}


def test_the_audit_finds_a_planted_duplicate_and_a_near_one(toy):
    source = toy[0]
    planted = [
        replace(source, id="copy", family="other", clan=None),
        replace(source, id="mutant", sequence="N" + source.sequence[1:], family="other", clan="stems"),
    ]
    write_table("toy.csv", toy + planted)
    found = audit(task(split="family"))
    nearest, copy, mutant = found.against["task"], found.id.index("copy"), found.id.index("mutant")
    assert [name for name, flag in zip(found.id, nearest.duplicate, strict=True) if flag] == ["copy", source.id]
    assert (found.nearest_sequence[copy], nearest.identity[copy], found.tree_distance[copy]) == (source.id, 1, 0)
    assert nearest.identity[mutant] == round(1 - 1 / len(source.sequence), 4)
    assert not any(nearest.family_seen) and (nearest.clan_seen[copy], nearest.clan_seen[mutant]) == (False, True)
    write("bench.toml", '[tasks.toy]\ndata = "toy.csv"\nsplit = "family"\n')
    assert "Exact duplicates 2" in " ".join(bench("audit", "toy", "--out", "audit.csv").out.split())


def test_the_audit_also_measures_against_a_probes_smaller_training_set(toy):
    found = audit(task(split="kfold", probe_train_size=4)).against
    assert sum(found["probe"].identity) < sum(found["task"].identity)


def test_tree_distance_by_hand():
    assert tree_distance("((...))", "(...)") == round(2 / 12, 4)  # deleting a pair costs its two bases


def test_a_family_whose_name_is_unconfirmed_has_none():
    assert describe_family("RF02391").label == UNNAMED
