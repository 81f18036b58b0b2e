"""Training the shadow network, on one thread so that the thread count changes no digit."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from bench.errors import UserError, failing
from bench.models.base import Context, Fit
from bench.models.encoders.hardware import choose_device
from bench.models.shadow_cnn.network import LENGTH, ShadowNetwork, encode
from bench.scoring.probabilities import roc_auc
from bench.structure import Floats, Query, Rna
from bench.structure.pairs import shadow

BATCH_SIZE = 256
PATIENCE = 5


def has_bfloat16(device: str) -> bool:
    if device.startswith("cuda"):
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported()
    info = Path("/proc/cpuinfo")
    return device == "cpu" and info.exists() and "avx512_bf16" in info.read_text()


class ShadowLearner:
    def __init__(self, seed: int, precision: str, device: str, filters: int, hidden: int) -> None:
        torch.set_num_threads(1)
        self.seed = seed
        self.device = device = choose_device(device)
        if precision == "auto":
            precision = "bfloat16" if has_bfloat16(device) else "float32"
        self.precision = precision
        with failing(f"device = {device!r} cannot be used", RuntimeError, AssertionError):
            self.network = ShadowNetwork(torch.Generator().manual_seed(seed), filters, hidden).to(device)

    def fit(self, train: Sequence[Rna], validation: Sequence[Rna], max_epochs: int, context: Context) -> Fit:
        optimiser = torch.optim.Adam(self.network.parameters(), lr=1e-3, betas=(0.9, 0.999), eps=1e-8, fused=True)
        curves: defaultdict[str, list[float]] = defaultdict(list)
        best = {name: weight.clone() for name, weight in self.network.state_dict().items()}
        best_loss, best_epoch = math.inf, 0
        start = time.perf_counter()
        for epoch in range(1, max_epochs + 1):
            order = np.random.RandomState([self.seed, epoch]).permutation(len(train))
            shuffled = [train[index] for index in order]
            outputs = []
            self.network.train()
            for first in range(0, len(train), BATCH_SIZE):
                batch = shuffled[first : first + BATCH_SIZE]
                logits = self._logits([rna.sequence for rna in batch])
                binary_cross_entropy_with_logits(logits, _targets(batch).to(self.device)).backward()
                optimiser.step()
                optimiser.zero_grad(set_to_none=False)  # allocating 270 MB anew costs more than clearing it
                outputs.append(logits.detach().cpu())
            checked = self._evaluate([rna.sequence for rna in validation])
            for name, rnas, logits in (("train", shuffled, torch.cat(outputs)), ("validation", validation, checked)):
                curves[f"{name}_loss"].append(binary_cross_entropy_with_logits(logits, _targets(rnas)).item())
                curves[f"{name}_auc"].append(mean_auc(rnas, logits.numpy()))
            context.observe(self.paired)
            loss = curves["validation_loss"][-1]
            if not math.isfinite(loss):
                raise UserError(f"the loss is not finite in epoch {epoch}")
            context.progress(f"epoch {epoch}, validation loss {loss:.5f}", epoch, max_epochs)
            if loss < best_loss:
                best_loss, best_epoch = loss, epoch
                for name, weight in self.network.state_dict().items():
                    best[name].copy_(weight)
            elif epoch - best_epoch == PATIENCE:
                break
        self.network.load_state_dict(best)
        seconds = time.perf_counter() - start
        return Fit(f"torch-{self.device}", seconds, epoch, best_epoch, self.precision, dict(curves))

    def paired(self, queries: Sequence[Query]) -> list[Floats]:
        """Each base's probability of being paired."""
        if not queries:
            return []
        rows = self._evaluate([query.sequence for query in queries]).sigmoid().numpy()
        return [row[: len(query.sequence)].copy() for query, row in zip(queries, rows, strict=True)]

    def _evaluate(self, sequences: Sequence[str]) -> torch.Tensor:
        self.network.eval()
        with torch.no_grad():
            starts = range(0, len(sequences), 2 * BATCH_SIZE)
            return torch.cat([self._logits(sequences[first : first + 2 * BATCH_SIZE]).cpu() for first in starts])

    def _logits(self, sequences: Sequence[str]) -> torch.Tensor:
        order = np.argsort([-len(sequence) for sequence in sequences], kind="stable")
        longest_first = [sequences[index] for index in order]
        bases = encode(longest_first).to(self.device)
        lengths = [len(sequence) for sequence in longest_first]
        logits: torch.Tensor = self.network(bases, lengths, getattr(torch, self.precision))
        return logits[torch.from_numpy(np.argsort(order))]


def _targets(rnas: Sequence[Rna]) -> torch.Tensor:
    return torch.from_numpy(np.stack([shadow(rna.pairs, LENGTH) for rna in rnas])).float()


def mean_auc(rnas: Sequence[Rna], scores: Floats | Sequence[Floats]) -> float:
    """Over the RNAs that have both paired and unpaired bases, leaving out the padding. 0.5 if there is none."""
    values = []
    for rna, row in zip(rnas, scores, strict=True):
        length = len(rna.sequence)
        if not np.isnan(value := roc_auc(shadow(rna.pairs, length), row[:length])):
            values.append(value)
    return float(np.mean(values)) if values else 0.5
