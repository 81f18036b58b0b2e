"""Following a model page's "Reproduce it" gives the result again, and keeps private what was private."""

import os
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, bench, files_in, run_config, save_checkpoint, toy_rnas, write, write_table

import bench as api
from bench.models.registry import KINDS
from bench.report.sections.reproduction import reproduction
from bench.results import reference

TASK = """
    [tasks."toy.v2"]
    data = "toy.csv"
    split = "given"
    seed = 3
    max_length = 30
    title = 'A "toy" 🧬 \\ task'
    publish_structures = false
    [probe]
    max_epochs = 1
    """
MODULE = """
import sys
class OnePair:
    def __init__(self, shape):
        self.span = shape["span"]
    def predict(self, sequence):
        return [(0, self.span)]
if __name__ == "__main__":
    sequence = sys.stdin.read().split()[1]
    print(sequence, "(....)".ljust(len(sequence), "."), sep="\\n")
"""
# Stands in for RNAstructure's Fold, and leaves every base unpaired.
FOLD = """#!/bin/sh
awk '!/^>/ { n = length($0); print n, "rna"
    for (i = 1; i <= n; i++) print i, substr($0, i, 1), i - 1, (i + 1) % (n + 1), 0, i }' \\
    "$1" > "$2"
"""
CONTRAFOLD = """#!/bin/sh
test "$2" = --version && exit
{ echo ">structure"; tail -n 1 "$2" | tr A-Z .; } > "$4"
tail -n 1 "$2" | fold -w 1 | awk '{ print NR, $0 }' > "$7"
"""
LINEARFOLD = "#!/bin/sh\nwhile read -r rna; do echo $rna; echo $rna | tr A-Z .; done\n"
# Each kind, with settings that are not its defaults.
MODELS = {
    "command": f'[models.m]\nkind = "command"\ncommand = ["{Path(sys.executable).name}", "-S", "reproduced.py"]'
    "\npublish_config = true",
    "contrafold": '[models.contrafold]\nprogram = "contrafold"',
    "copy": "[models.copy-or-fold]\nmax_length = 25",
    "eternafold": '[models.eternafold]\nprogram = "contrafold"\nparameters = "train.fa"',
    "linearfold": "[models.linearfold-c]\nmax_length = 25",
    "embeddings": '[models.m]\nkind = "embeddings"\npath = "vectors.npz"\ntrim = [1, 0]',
    "huggingface": '[models.m]\nkind = "huggingface"\nid = "checkpoint"\nlayer = [1]\ntitle = "Mine"',
    "one-hot": "[models.one-hot-3]\nmax_length = 25\npublish_structures = false",
    "predictions": """[models."m.1"]
        kind = "predictions"
        path = "toy.csv"
        columns = { structure = "structure" }
        training_data = ["toy"]
        training_sequences = "train.fa"
        role = "control"
        publish_structures = false""",
    "python": '[models.m]\nkind = "python"\nobject = "reproduced:OnePair"\noptions = { shape = { span = 7 } }'
    "\npublish_config = true",
    "random-transformer": "[models.random-transformer]",
    "rnafold": "[models.rnafold-mea]\nmax_length = 25",
    "rnastructure": "[models.rnastructure]\nmax_length = 25",
    "shadow-cnn": "[models.shadow-cnn]\nfilters = 2\nhidden = 2\nmax_epochs = 1",
    "vienna-features": '[models.m]\nkind = "vienna-features"',
}


@pytest.fixture
def files(monkeypatch):
    rnas = toy_rnas(per_family=4)
    write_table("toy.csv", rnas)
    write("reproduced.py", MODULE)
    write("train.fa", f">seen\n{rnas[0].sequence}\n")
    for name, script in {"Fold": FOLD, "contrafold": CONTRAFOLD, "linearfold_c": LINEARFOLD}.items():
        write(f"bin/{name}", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("bin").absolute()), prepend=os.pathsep)
    dice = np.random.default_rng(0)
    np.savez("vectors.npz", **{rna.id: dice.random((len(rna.sequence) + 1, 3)) for rna in rnas})


def essence(result):
    """Everything but the time that training took, and the packages that a worker happened to load."""
    return result.model_dump(exclude={"training": {"__all__": {"seconds"}}, "provenance": {"environments"}})


def assert_reproduced(*options):
    """Follows the page's instructions for the result in results/, starting from an empty folder of results."""
    originals = api.load_results()
    original = max(originals, key=lambda one: bool(one.model.readout))  # with_bases comes beside the standard probe
    shutil.rmtree("results")
    config, command = reproduction(original)
    write("bench.toml", config)
    bench(*shlex.split(command)[1:], *options)
    assert list(map(essence, api.load_results())) == list(map(essence, originals))


def test_every_kind_is_tried():
    assert set(KINDS) == {*MODELS, "published", "unpaired-adenines"}


@pytest.mark.parametrize("kind", MODELS)
def test_each_kinds_config_reproduces_its_result(files, kind):
    if kind == "huggingface":
        save_checkpoint("checkpoint")
    run_config(TASK + MODELS[kind])
    assert_reproduced()


def test_published_predictions_are_reproduced(data_dir):
    theirs = '[models.theirs]\nkind = "published"\nrepository = "sinc-lab/sincFold"\nmethod = "UFold"'
    run_config(f"[tasks.atlas]\ntest_size = 3\ntrain_size = 20\n{theirs}", "--data-dir", data_dir)
    assert_reproduced("--data-dir", data_dir)


def test_a_task_of_reactivities_is_reproduced():
    write("probed.csv", 'id,sequence,reactivity\na,GGGAAAUCCC,"[0,0.1,0,1,0.8,0.9,0.5,0,0.2,0]"\n')
    run_config('[tasks.probed]\ndata = "probed.csv"\ndrop_nonpositive = true\n[models.m]\nkind = "unpaired-adenines"')
    assert_reproduced()


def test_several_runs_of_predictions_are_reproduced(files):
    write("empty.dbn", "".join(f">{rna.id}\n{rna.sequence}\n{'.' * len(rna.sequence)}\n" for rna in toy_rnas(4)))
    run_config(TASK + '[models.m]\nkind = "predictions"\npath = ["toy.csv", "empty.dbn"]')
    assert_reproduced()


def test_runs_of_one_name_get_a_folder_each(files):
    write("a/probs", Path("toy.csv").read_text())
    write("b/probs", "".join(f">{rna.id}\n{rna.sequence}\n{'.' * len(rna.sequence)}\n" for rna in toy_rnas(4)))
    run_config(TASK + '[models.m]\nkind = "predictions"\npath = ["a/probs", "b/probs"]')
    (stored,) = api.load_results()
    stored.model.settings["path"] = ["probs", "probs"]
    assert tomllib.loads(reproduction(stored)[0])["models"]["m"]["path"] == ["run-1/probs", "run-2/probs"]


@pytest.mark.parametrize("match", ["step-0600.csv", "step-600/answers.csv"])
def test_a_checkpoint_is_reproduced_under_its_own_name(files, match):
    write(match, Path("toy.csv").read_text())
    pattern = re.sub(r"\d+", "*", match)
    run_config(TASK + f'[models.m]\nkind = "predictions"\ncheckpoints = "{pattern}"\ntitle = "Mine"')
    assert_reproduced()


def test_further_inputs_and_what_a_model_depends_on_are_reproduced(files):
    for rna in toy_rnas(4):
        write(f"msa/{rna.id}.fa", f">{rna.id}\n{rna.sequence}\n")
    write("aligned.py", "def fold(sequence, alignment):\n    return [(0, 7)]\n")
    model = '[models.m]\nkind = "python"\nobject = "aligned:fold"\ninputs = ["alignment"]\ndepends_on = ["*.fa"]'
    run_config(TASK.replace("seed = 3", 'inputs = { alignment = "msa" }') + model + '\nsequence_only = "rnafold"')
    assert_reproduced()


@pytest.mark.parametrize("reading", ["with_bases = true", 'readout = "dependency"'])
def test_another_reading_is_reproduced(files, reading):
    from transformers import AutoModelForMaskedLM

    encoder, _ = save_checkpoint("checkpoint")
    AutoModelForMaskedLM.from_config(encoder.config).save_pretrained("checkpoint")
    run_config(TASK + f'[models.m]\nkind = "huggingface"\nid = "checkpoint"\n{reading}')
    assert_reproduced()


def test_a_built_in_task_stays_private_and_off_the_site():
    run_config("[tasks.starter]\ntest_size = 3\npublish_structures = false\n[models.rnafold]")
    assert_reproduced()
    assert not Path("results/starter/folds").exists()
    page = (api.build_site().parent / "models/rnafold.html").read_text()
    assert "publish_structures = false" in page
    assert not any("structures-" in name for name in files_in("site"))


def test_own_data_under_a_built_in_tasks_name_is_not_reproduced_as_that_task(files):
    run_config(TASK.replace("toy.v2", "synthetic") + "[models.rnafold]")
    assert_reproduced()


def test_seeds_and_a_choice_of_folds_are_repeated(files):
    config = TASK.replace('"given"', '"kfold"\nfolds = 2') + "[models.one-hot-3]"
    for options in (["--fold", "1"], ["--seeds", "2"]):
        run_config(config, *options)
        assert_reproduced()


def test_a_live_object_is_reproduced_from_python(files):
    def model(sequence):
        return [(0, 7)]

    write("bench.toml", TASK)
    original = api.evaluate(model, "toy.v2", name="live", config="bench.toml", revision="1", publish_structures=False)
    shutil.rmtree("results")
    config, call = reproduction(original)
    write("bench.toml", config)
    assert essence(eval(call, {"bench": api, "model": model})) == essence(original)


def test_a_reference_models_command_brings_its_diagrams(monkeypatch):
    task = '[tasks.few]\ndataset = "synthetic"\ntest_size = 3\ntrain_size = 8\n'
    run_config(task + "[models.one-hot-3]\n[probe]\nmax_epochs = 1", "--results", "shipped", "--no-audit")
    monkeypatch.setattr(reference, "REFERENCE_FOLDER", Path("shipped").absolute())
    Path("bench.toml").unlink()
    page = api.build_site(with_reference=True).parent / "models/one-hot-3.html"
    assert "no diagrams here" in page.read_text()
    config, command = reproduction(api.load_results(with_reference=True)[0])
    write("bench.toml", config)
    bench(*shlex.split(command)[1:])
    api.build_site(with_reference=True)
    assert "no diagrams here" not in page.read_text()


def test_a_hub_checkpoint_is_pinned_and_a_task_made_private_later_is_private():
    result = api.load_results(ROOT / "tests/fixtures/format-1")[0]
    changes = {"built_in": False, "settings": {"id": "lab/encoder"}, "revision": f"lab/encoder@{'a' * 40}"}
    result.model = result.model.model_copy(update=changes)
    config = tomllib.loads(reproduction(result, withheld=True)[0])
    assert config["models"][result.model.name]["revision"] == "a" * 40
    assert config["tasks"]["toy"]["publish_structures"] is False
