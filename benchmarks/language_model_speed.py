"""The processor time of each way to read a PyTorch model, from the command line and from Python.

    python benchmarks/language_model_speed.py [RNAS [FEATURE ...]]

The model is tiny and times itself, so the rest is bench's: starting, the passes, scoring, and one epoch of each probe.
Each run is a new process with an empty cache, on random RNAs of 40 to 120 nt, of which a quarter are tested.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import RNA
import tomli_w

MODEL = """
import time, torch

class Tiny(torch.nn.Module):
    def __init__(self, checkpoint=None):
        super().__init__()
        self.table, self.head = torch.nn.Embedding(4, 64), torch.nn.Linear(64, 4)
        self.layers = torch.nn.ModuleList(torch.nn.Conv1d(64, 64, 5, padding=2) for _ in range(3))

    def states(self, sequences):
        start = time.process_time()
        rows = [torch.tensor(list(map("ACGU".index, one))) for one in sequences]
        states = [self.table(torch.nn.utils.rnn.pad_sequence(rows, True))]
        for layer in self.layers:
            states.append(layer(states[-1].mT).mT.tanh())
        states = torch.stack(states, 1)
        print(time.process_time() - start, file=open("seconds", "a"))
        return states

    def embed(self, sequence):
        return self.states([sequence])[0]

    def logits_batch(self, sequences):
        return self.head(self.states(sequences)[:, -1])

class Batched(Tiny):
    def embed_batch(self, sequences):
        return [layers[:, : len(one)] for layers, one in zip(self.states(sequences), sequences)]
"""
FEATURES = {  # the class, and its keys
    "plain": ("Tiny", {}),
    "batches": ("Batched", {}),
    "layers": ("Batched", {"layer": "all"}),
    "with_bases": ("Batched", {"with_bases": True}),
    "checkpoints": ("Batched", {"checkpoints": "step-*"}),
    "map": ("Batched", {"readout": "dependency", "threshold": 0.1}),
}


def table_of_rnas(count: int) -> str:
    dice = random.Random(0)
    sequences = ["".join(dice.choices("ACGU", k=dice.randint(40, 120))) for _ in range(count)]
    splits = ["train", "train", "validation", "test"]
    rows = (f"{number},{one},{RNA.fold(one)[0]},{splits[number % 4]}\n" for number, one in enumerate(sequences))
    return "id,sequence,structure,split\n" + "".join(rows)


def timed(arguments: list[str], files: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        variables = os.environ | {"BENCH_CACHE_DIR": f"{folder}/cache"}
        subprocess.run([sys.executable, *arguments], cwd=folder, env=variables, check=True, capture_output=True)
        total = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        own = sum(map(float, Path(folder, "seconds").read_text().split()))
    return f"bench {total - own:5.1f} s, model {own:5.2f} s"


def main() -> None:
    files = {"tiny.py": MODEL, "rnas.csv": table_of_rnas(int(sys.argv[1]) if sys.argv[1:] else 40), "seconds": ""}
    files |= {f"step-{step}": str(step) for step in (1, 2, 3)}
    print(f"{'import torch':12}", timed(["-c", "import torch"], files))
    for feature in sys.argv[2:] or FEATURES:
        name, keys = FEATURES[feature]
        config = {"tasks": {"random": {"data": "rnas.csv"}}, "probe": {"max_epochs": 1}}
        table = {"kind": "python", "object": f"tiny:{name}"} | keys
        files["bench.toml"] = tomli_w.dumps(config | {"models": {"m": table}})
        print(f"{feature:12} run-all:", timed(["-m", "bench", "run-all"], files), flush=True)
        if "checkpoints" not in keys:  # a live object is one checkpoint
            script = f"import bench, tiny; bench.evaluate(tiny.{name}(), 'random', name='m', **{keys})"
            print(f"{feature:12} evaluate:", timed(["-c", script], files | {"bench.toml": tomli_w.dumps(config)}))


if __name__ == "__main__":
    main()
