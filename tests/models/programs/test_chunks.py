"""Batches: in chunks, at once, resumed, and with bad RNAs among them."""

import json
from pathlib import Path

import pytest
from helpers import TOY_TASK, bench, result, run_config, start, wait_for, write
from making import model

from bench.errors import UserError
from bench.models.base import Context, NoPrediction
from bench.structure import Prediction, Query

# Pairs the two ends of each RNA, and meets an R in the way that its argument says.
PICKY = """
echo call >> calls
while read header && read sequence; do
    structure="($(echo $sequence | cut -c3- | tr A-Z .))"
    case $sequence/$0 in
        *R*/fails) exit 1;;
        *R*/stops) exit 0;;
        *R*/skips) continue;;
        *R*/garbles) structure="((((";;
    esac
    printf '%s\\n' $header $sequence $structure
done
"""


def queries(count, bad=()):
    return [Query(str(n), "G" + ("R" if n in bad else "A") * (4 + n) + "C") for n in range(count)]


def batch(script, *arguments, **table):
    return model(kind="command", command=["sh", "-c", script, *arguments], batch=True, **table)


def calls():
    return len(Path("calls").read_text().split())


@pytest.mark.parametrize("manner", ["fails", "stops", "skips", "garbles"])
def test_a_bad_rna_costs_no_other(manner):
    answers = list(batch(PICKY, manner, chunk_size=4).predict(queries(9, bad={2, 8}), Context()))
    assert [n for n, answer in enumerate(answers) if isinstance(answer, NoPrediction)] == [2, 8]
    assert all(answers[n].pairs.tolist() == [[0, n + 5]] for n in (0, 1, 3, 4, 5, 6, 7))


def test_pairs_that_count_from_zero_fail_the_job_and_do_so_from_the_cache_too():
    write("rows.csv", "id,base_pairs\n" + "".join(f'rna{n},"[[1, 10], [2, 9]]"\n' for n in range(1, 9)))
    write(
        "toy.csv",
        "id,sequence,structure\n" + "".join(f"{n},AGCAAAAAAGCA{'A' * n},{'.' * (12 + n)}\n" for n in range(8)),
    )
    table = '[models.m]\nkind = "command"\nrevision = "1"\nbatch = true\ncommand = ["cat", "rows.csv"]\n'
    for _ in range(2):
        assert "seem to count from 0" in run_config(TOY_TASK + table, code=1).err


def test_answers_come_as_each_chunk_ends():
    answers = batch(PICKY, chunk_size=4).predict(queries(10), Context())
    next(answers)
    assert calls() == 1
    assert len(list(answers)) == 9
    assert calls() == 3


def test_chunks_run_at_once_and_share_the_threads():
    meet = "echo $0 > started.$$; until test $(ls started.* | wc -l) = 2; do sleep 0.05; done\n"
    command = batch(meet + PICKY, "{threads}", timeout=60)
    answers = list(command.predict(queries(4), Context(threads=4, slots=2)))
    assert [answer.pairs.tolist() for answer in answers] == [[[0, n + 5]] for n in range(4)]
    assert [path.read_text() for path in Path().glob("started.*")] == ["2\n", "2\n"]


def test_a_program_that_never_works_is_given_up_early():
    with pytest.raises(UserError, match="status 3: no licence"):
        list(batch("echo call >> calls; echo no licence; exit 3").predict(queries(500), Context()))
    assert calls() < 60


def test_many_rejected_rnas_in_a_row_do_not_prove_a_program_broken():
    answers = list(batch(PICKY, "fails", chunk_size=1).predict(queries(27, bad=range(26)), Context()))
    assert isinstance(answers[-1], Prediction)


def test_an_interrupted_batch_resumes(toy):
    script = """tee -a asked | sed '/>/!{p;s/././g}'
        if test $(grep -c '>' asked) = 8; then touch waiting; sleep 600; fi"""
    table = f'[models.m]\nkind = "command"\nbatch = true\nchunk_size = 4\ncommand = ["sh", "-c", {json.dumps(script)}]'
    write("bench.toml", TOY_TASK + table)
    with start("run-all") as running:
        wait_for(Path("waiting").exists)
        running.kill()
    bench("run-all", "--resume")
    assert result("m")["coverage"]["predicted"] == 12
    assert Path("asked").read_text().count(">") == 12 + 4  # only the chunk that was cut short is asked twice
