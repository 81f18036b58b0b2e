"""Train one family fold of ArchiveII with another network or seed, and compare with the committed `shadow-cnn`.

The RNAs, the training and the folder stay as they are. Nothing is stored.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from bench.analysis.board import boards, by_name
from bench.data.sources import Sources
from bench.data.task_settings import BUILT_IN_TASKS, TaskSettings
from bench.data.tasks import load_task
from bench.models.base import Context
from bench.models.baselines import vienna
from bench.models.shadow_cnn.fitting import ShadowLearner, mean_auc
from bench.models.shadow_cnn.model import ShadowCnn
from bench.models.shadow_cnn.network import DROPOUT, FILTERS, HIDDEN, LENGTH
from bench.results.store import Store
from bench.scoring.counts import count_pairs
from bench.scoring.metrics import per_rna
from bench.scoring.paired import difference
from bench.wording.numbers import p_value, signed

TASK = "archiveii-family"


class SecondDropoutNetwork(nn.Module):
    """With spatial dropout after both convolutions, and PyTorch's default initialisation."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for channels in (4, FILTERS):
            layers += [nn.Conv2d(channels, FILTERS, (1, 3), padding=(0, 1)), nn.ReLU(), nn.Dropout2d(DROPOUT)]
        self.convolutions = nn.Sequential(*layers)
        self.dense = nn.Sequential(
            nn.Linear(LENGTH * FILTERS, HIDDEN), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(HIDDEN, LENGTH)
        )

    def forward(self, bases: Tensor, lengths: Sequence[int], dtype: torch.dtype) -> Tensor:
        with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
            # As an image one row high with its channels last, which is the fast layout on a CPU.
            features = self.convolutions(bases[:, None].permute(0, 3, 1, 2))
            logits: Tensor = self.dense(features.permute(0, 2, 3, 1).flatten(1))
        return logits.float()


def main() -> None:
    data_dir = os.environ.get("BENCH_DATA_DIR")
    task = load_task(TASK, TaskSettings(**BUILT_IN_TASKS[TASK]), Sources(Path(data_dir) if data_dir else None))
    folds = {fold.name: fold for fold in task.folds}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=list(folds))
    parser.add_argument("--authors-network", action="store_true", help=SecondDropoutNetwork.__doc__)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    fold, defaults = folds[arguments.family], ShadowCnn(kind="shadow-cnn")

    board = next(board for board in boards(Store(Path("results")).results()) if board.task.name == TASK)
    position = {name: index for index, name in enumerate(board.widest.rnas.id)}
    tested = [position[rna.id] for rna in fold.test]

    learner = ShadowLearner(arguments.seed, defaults.precision, defaults.device, defaults.filters, defaults.hidden)
    if arguments.authors_network:
        torch.manual_seed(arguments.seed)
        learner.network = SecondDropoutNetwork()  # type: ignore[assignment]
    context = Context(progress=lambda note, done, total: print(note, flush=True))
    learner.fit(*task.training(fold, probe=False), defaults.max_epochs, context)

    probabilities = learner.paired([rna.query() for rna in fold.test])
    outputs = zip(fold.test, probabilities, strict=True)
    folded = [vienna.fold(rna.sequence, 1 - paired, defaults.slope, defaults.intercept) for rna, paired in outputs]
    f1 = per_rna(count_pairs(fold.test, folded))["bp_f1_slip"]
    print(f"{fold.name}: slip F1 {f1.mean():.3f}, AUC {mean_auc(fold.test, probabilities):.3f}")
    for model in ("shadow-cnn", "rnafold"):
        if gap := difference(f1, board.by_rna(by_name(board.results)[model], "bp_f1_slip")[tested]):
            print(f"minus {model}: {signed(gap.mean, 3)} (p {p_value(gap.p)})")


if __name__ == "__main__":
    main()
