"""One training epoch on the plain PyTorch definition and on each kernel, in one run.

    python benchmarks/probe_speed.py --data-dir DIR

Every path trains on the first RNAs of a task's training set. Paths take turns, and each one's best round counts.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import torch

from bench.data.sources import Sources
from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.data.tasks import load_task
from bench.machine import cpu_name
from bench.models.base import Context
from bench.models.baselines.one_hot import OneHot
from bench.probe.backend import TrainingExample, make_backend
from bench.probe.builds import usable_builds
from bench.probe.fitting import prepare_probe
from bench.probe.head import PairHead, summed_loss
from bench.probe.settings import ProbeSettings
from bench.probe.training import train_head
from bench.workers import cores


def plain_epoch(train: list[TrainingExample], validation: list[TrainingExample], threads: int) -> float:
    """The definition as anyone would train it: autograd, with PyTorch's own threads."""
    torch.set_num_threads(threads)
    head = PairHead()
    optimiser = torch.optim.AdamW(head.parameters(), lr=3e-3, weight_decay=0.01)

    def loss(example: TrainingExample) -> torch.Tensor:
        return summed_loss(head(torch.from_numpy(example.features)), torch.from_numpy(example.paired()))

    start = time.perf_counter()
    for first in range(0, len(train), 8):
        batch = train[first : first + 8]
        optimiser.zero_grad()
        for example in batch:
            (loss(example) / sum(one.candidates for one in batch)).backward()
        optimiser.step()
    with torch.no_grad():
        sum(map(loss, validation))
    return time.perf_counter() - start


def bench_epoch(train: list[TrainingExample], validation: list[TrainingExample], backend: str, threads: int) -> float:
    torch.set_num_threads(1)
    _, fit = train_head(make_backend(backend), train, validation, ProbeSettings(max_epochs=1), Context(threads))
    return fit.seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path)
    parser.add_argument("--task", default="atlas")
    parser.add_argument("--rnas", type=int, default=320)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    task = load_task(options.task, TaskSettings(**BUILT_IN_TASKS[options.task]), Sources(options.data_dir))
    train, validation = task.training(task.folds[0], probe=True)
    inputs = {"protocol": "1", "revision": "", "training RNAs": ""}
    features = prepare_probe(OneHot(kind="one-hot", window=3), train, validation, [], inputs, Context())
    parts = [
        [TrainingExample(features[rna.query()], rna.pairs) for rna in rnas]
        for rnas in (train[: options.rnas], validation[: options.rnas // 9])
    ]
    plain = {
        f"plain PyTorch, {threads} threads": partial(plain_epoch, *parts, threads) for threads in sorted({1, cores()})
    }
    ours = {
        f"backend {name}, {cores()} threads": partial(bench_epoch, *parts, name, cores())
        for name in ["torch", *usable_builds()]
    }
    rounds = [{name: run() for name, run in (plain | ours).items()} for _ in range(options.rounds)]
    best = {name: min(times[name] for times in rounds) for name in plain | ours}
    cells = sum(len(example.features) ** 2 for example in parts[0])
    print(f"{cpu_name()}, {cores()} cores, torch {torch.__version__}, {cells / 1e6:.1f} M training cells")
    for name, seconds in best.items():
        print(f"{name:32} {seconds / cells * 1e6:6.2f} us a cell {min(best[one] for one in plain) / seconds:6.1f}x")


if __name__ == "__main__":
    main()
