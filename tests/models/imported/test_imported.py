"""The `predictions` and `embeddings` kinds: which files they read, and when their keys change."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from helpers import write

from bench.data.sources import Sources
from bench.errors import Unavailable, UserError
from bench.models.base import Context
from bench.models.imported import predictions
from bench.models.imported.embeddings import Embeddings
from bench.models.imported.predictions import Predictions
from bench.reading import file
from bench.reading.reader import read
from bench.settings import parse_settings
from bench.structure import Query

A, B = ">a\nGAAAC\n(...)\n", ">b\nGAAAAC\n......\n"


def model(path, task="task"):
    table = {"kind": "predictions", "path": path}
    return parse_settings(Predictions, table, Path.cwd()).for_task(task, Sources())


def fingerprint(path):
    return model(str(path)).fingerprint()


def test_a_path_for_each_task():
    paths = {"seen": str(write("seen.dbn", A)), "unseen": str(write("unseen.dbn", A.replace("(...)", ".....")))}
    for task, pairs in (("seen", [[0, 4]]), ("unseen", [])):
        (answer,) = model(paths, task).predict([Query("a", "GAAAC")], Context())
        assert answer.pairs.tolist() == pairs
        assert model(paths, task).identity() == model(paths[task]).identity()
    with pytest.raises(Unavailable, match="only for seen, unseen"):
        model(paths, "other")


def test_whatever_changes_the_answer_changes_the_fingerprint():
    twin = A.replace(">a", ">z").replace("(...)", ".....")
    texts = [A + B, A, A.replace("(...)", ".....") + B, A.replace("a", "c") + B, A + twin, twin + A]
    texts += [f"rna_id,seq,structure\n{ids[0]},GAAAC,(...)\n{ids[1]},GAAAC,.....\n" for ids in ("ab", "ba")]
    assert len({fingerprint(write("predicted", text)) for text in texts}) == len(texts)


def test_a_folder_or_a_glob_stands_for_its_files_and_their_names_and_none_is_parsed(monkeypatch):
    monkeypatch.setattr(predictions, "read_answers", None)
    seen = []
    for change in (
        lambda: write("out/a.dbn", A),
        lambda: write("out/b.dbn", B),
        lambda: os.rename("out/b.dbn", "out/c.dbn"),
    ):
        change()
        seen.append((fingerprint("out"), fingerprint("out/*.dbn")))
    assert all(len(set(column)) == 3 for column in zip(*seen, strict=True))


def test_embeddings_that_the_fingerprint_would_miss_are_not_read():
    layout = h5py.VirtualLayout((5, 2), "f4")
    layout[:] = h5py.VirtualSource("shard.h5", "a", (5, 2))
    with h5py.File("all.h5", "w") as joined:
        joined.create_virtual_dataset("a", layout)
    np.save(write("folder/.a.npy", ""), np.ones((5, 2)))
    for path, name, message in (("all.h5", "a", "'a' lie in another file"), ("folder", ".a", "no embedding for 1")):
        with pytest.raises(UserError, match=message):
            Embeddings(kind="embeddings", path=path).inspect([Query(name, "GAAAC")])


def test_one_file_has_a_limit_and_a_large_stray_is_passed_over(monkeypatch):
    monkeypatch.setattr(file, "MAX_WHOLE", 10**5)
    write("set/a.dbn", A), write("set/log.txt", "another epoch is done\n" * 10**4)
    assert [record.id for record in read("set")] == ["a"]
    with pytest.raises(UserError, match=r"large\.dbn: .* over the limit of 0\.0001 GB"):
        read(write("large.dbn", A * 10**4))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_a_memory_cap_an_archive_is_streamed_or_refused_in_words():
    with zipfile.ZipFile("set.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.dbn", A)
        archive.writestr("weights.bin", bytes(2 * 10**8))
        archive.writestr("long/long.dbn", b">x\n" + b"." * 2 * 10**8)
    code = """
import resource
from bench.errors import UserError
from bench.reading.reader import read
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 10**8, used + 10**8))
print(len(read("set.zip", keep=lambda path: "long" not in path.parts)))
try:
    read("set.zip")
except UserError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.startswith("1\nset.zip: not enough memory"), done.stderr
