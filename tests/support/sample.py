"""Results folders with everything the site can show, and names that try to be markup."""

import csv
import json
import random
import re
import shutil
from contextlib import chdir
from dataclasses import replace
from html import unescape

import numpy as np
from helpers import QUICK, run_config, toy_rnas, write, write_table

from bench.structure import Rna, from_brackets, to_brackets

NASTY_ID = "</script><img src=x onerror=alert(1)>&amp;"
NASTY_FAMILY = '=1+1 <b>"50%"</b> _$\\'
NASTY_MODEL = "<i>guess<b> & co"
LONG = "(" * 60 + "." * 20 + "[" * 10 + "." * 100 + ")" * 60 + "." * 12 + "]" * 10 + "((((((((....))))))))" * 12


def words(markup):
    """A page's text."""
    return " ".join(unescape(re.sub(r"<[^>]+>", "", markup)).split())


def make_sample(folder):
    rnas = [replace(rna, family=NASTY_FAMILY) if rna.family == "twins" else rna for rna in toy_rnas()]
    rnas[0], rnas[1] = replace(rnas[0], id=NASTY_ID), replace(rnas[1], id="007")
    rnas.append(Rna("long", LONG.translate(str.maketrans("().[]", "GCACG")), from_brackets(LONG), "knotted"))
    with chdir(folder):
        write_table("toy.csv", rnas)
        with open("guess.csv", "w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["id", "pairs"])
            for rna in rnas[:2] + rnas[3:]:  # most pairs slip, one base has two partners, and one RNA is missing
                pairs = [[i + 1, j + 1 - (number > 0)] for number, (i, j) in enumerate(rna.pairs.tolist()[:-1])]
                table.writerow([rna.id, json.dumps([*pairs, [pairs[0][0], pairs[0][0] + 4]])])
        write("oracle.csv", (folder / "toy.csv").read_bytes())
        tasks = "".join(
            f'[tasks.{name}]\ndata = "toy.csv"\nsplit = "{split}"\n'
            for name, split in (("unseen", "family"), ("seen", "kfold"))
        )
        models = """folds = 2
            [models.rnafold]
            [models.one-hot-3]
            max_length = 100
            [models.guess]
            kind = "predictions"
            path = "guess.csv"
            training_data = ["toy"]
            citation = "<u>cited</u>"
            [models.oracle]
            kind = "predictions"
            path = "oracle.csv"
            """
        run_config(tasks + models + QUICK)
        run_config(tasks + "folds = 2\n[models.rnafold-mea]\n", "--task", "unseen", "--fold", "bulged")
        # A submitted result need not have passed through a config's check of names.
        stored = json.loads((folder / "results/seen/guess.json").read_text())
        stored["model"]["name"] = NASTY_MODEL
        write(f"results/seen/{NASTY_MODEL}.json", json.dumps(stored))
        (jobs,) = (folder / "results/seen").rglob("folds/guess")
        shutil.copytree(jobs, jobs.with_name(NASTY_MODEL))
    return folder / "results"


CAVEAT = "Its references were <b>guessed</b>."
LONG_TITLE = "A model with a title far too long for any heading, trained on 5′ ends at β = 0.1 & 50 % dropout"
LEAKED = 20  # the first RNAs, which `leaky` trained on


def crowded_rnas():
    """Two RNAs from each of 36 Rfam families. Every fourth RNA has a pseudoknot."""
    dice, rnas = random.Random(1), []
    for number in range(72):
        structure = "((((((..[[[[...))))))....]]]]" if number % 4 == 0 else "((((((((((.......))))))))))"
        structure += "." * dice.randrange(25, 50)
        bases = dice.choices("ACGU", k=len(structure))
        for i, j in from_brackets(structure):
            bases[i], bases[j] = dice.choice(["GC", "CG", "AU", "UA"])
        rnas.append(Rna(f"rna-{number:02}", "".join(bases), from_brackets(structure), f"RF{number // 2 + 1:05}"))
    return rnas


def _write_structures(path, rnas, pairs_of, **columns):
    with open(path, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "sequence", "structure", *columns])
        for one in rnas:
            structure = to_brackets(pairs_of(one), len(one.sequence))
            table.writerow([one.id, one.sequence, structure, *(value(one) for value in columns.values())])


def make_crowded_sample(folder):
    """Many families and models, with titles, a tie for first, pair probabilities and leaked RNAs."""
    rnas = crowded_rnas()
    predictions = {
        "exact": lambda one: one.pairs,
        "exact-but-one": lambda one: one.pairs[1:] if one is rnas[0] else one.pairs,
        "nested": lambda one: one.pairs[:6],
    }
    predictions |= {f"cut-{kept}": lambda one, kept=kept: one.pairs[-kept:] for kept in range(1, 10)}
    with chdir(folder):
        _write_structures("own.csv", rnas, lambda one: one.pairs, family=lambda one: one.family, split=lambda _: "test")
        config = f"""
            [tasks.own]
            data = "own.csv"
            title = "Our own RNAs"
            caveats = ["{CAVEAT}"]
            [tasks.computed]
            data = "own.csv"
            references_from = "ViennaRNA"
            [models.rnafold]
            [models.leaky]
            kind = "predictions"
            path = "matrices"
            title = "{LONG_TITLE}"
            threshold = 0.3
            training_sequences = "train.fa"
            """
        for name, pairs_of in predictions.items():
            _write_structures(f"{name}.csv", rnas, pairs_of)
            config += f'[models.{name}]\nkind = "predictions"\npath = "{name}.csv"\ntraining_data = ["elsewhere"]\n'
        write("train.fa", "".join(f">{one.id}\n{one.sequence}\n" for one in rnas[:LEAKED]))
        (folder / "matrices").mkdir()
        for number, one in enumerate(rnas):
            matrix = np.zeros((len(one.sequence),) * 2)
            matrix[tuple(one.pairs.T)] = 0.9 if number < LEAKED else 0.2
            matrix[0, one.pairs[0, 1]] = 0.9
            np.save(f"matrices/{one.id}.npy", matrix)
        run_config(config)
    return folder / "results"


RUNS = ("run-0.csv", "run-1.csv", "run-2.csv")
ODD_PAIR = "odd-pair"  # an RNA whose outermost pair is A with G


def _cut(seed):
    """A model that drops some of each RNA's outer pairs."""
    return lambda one: one.pairs[random.Random(f"{seed}{one.id}").randrange(6) :]


def mapped_rnas():
    """Three rounds of six RNAs. Unpaired bases react more, and the first base of each is not measured.

    One RNA has no measured base and one has a single one, so neither has a correlation of its own.
    """
    dice = np.random.default_rng(0)
    for number, one in enumerate(crowded_rnas()[:18]):
        reactivity = dice.exponential(0.8, len(one.sequence))
        reactivity[one.pairs.ravel()] *= 0.15
        reactivity[{7: 0, 8: 2}.get(number, len(reactivity)) :] = np.nan
        yield replace(one, family=f"round {number % 3}"), [np.nan, *reactivity[1:].round(3).tolist()]


def make_varied_sample(folder):
    """A task of unequal families with a model of several runs and two that leak other RNAs, and one of reactivities."""
    rnas = [replace(one, family=f"RF{max(1, number // 4 - 2):05}") for number, one in enumerate(crowded_rnas()[:30])]
    rnas[3] = replace(rnas[3], id="X1.1_5-60", family=None)
    rnas[4] = replace(rnas[4], family="RF00050")  # a riboswitch
    rnas.append(Rna(ODD_PAIR, "AGGGGAAAACCCCGAA", from_brackets("(((((....))))).."), "RF00001"))
    mapped = list(mapped_rnas())
    with chdir(folder):
        _write_structures("uneven.csv", rnas, lambda one: one.pairs, family=lambda one: one.family)
        for path in (*RUNS, "first.csv", "second.csv"):
            _write_structures(path, rnas[2:] if path == "second.csv" else rnas, _cut(path))
        _write_structures("whole.csv", rnas, lambda one: one.pairs)
        for name, leaked in (("first", rnas[:5]), ("second", rnas[9:13])):
            write(f"{name}.fa", "".join(f">{one.id}\n{one.sequence}\n" for one in leaked))
        models = f'[models.runs]\nkind = "predictions"\npath = {json.dumps(RUNS)}\n'
        models += '[models.whole]\nkind = "predictions"\npath = "whole.csv"\ntraining_data = ["uneven"]\n'
        for name in ("first", "second"):
            models += f'[models.{name}]\nkind = "predictions"\npath = "{name}.csv"\ntraining_sequences = "{name}.fa"\n'
        run_config('[tasks.uneven]\ndata = "uneven.csv"\nsplit = "none"\n[models.rnafold]\n' + models)

        with open("mapped.csv", "w", newline="") as file:
            rows = [(one.id, one.sequence, one.family, json.dumps(values)) for one, values in mapped]
            csv.writer(file).writerows([("id", "sequence", "family", "reactivity"), *rows])
        for path in RUNS[:2]:
            _write_structures(f"mapped-{path}", [one for one, _ in mapped[:-1]], _cut(path))
        run_config("""
            [tasks.mapped]
            data = "mapped.csv"
            split = "none"
            [models.rnafold]
            [models.rnafold-mea]
            [models.folds]
            kind = "predictions"
            path = ["mapped-run-0.csv", "mapped-run-1.csv"]
            training_sequences = "first.fa"
            """)
    return folder / "results"
