"""Standardise, then whitened PCA. Only sums are kept, so memory is D x D whatever the number of RNAs.

Whatever grows with the number of bases is done where the vectors are, which may be a GPU.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from bench.probe.settings import COMPONENTS
from bench.structure import Floats

DEGENERATE = 1e-8  # of the largest variance; float32 rounding is far below, one N among a million bases above
_PANEL = 256  # columns multiplied at once, so that little more than one triangle of the products is computed


def in_double_precision(vectors: Sequence[torch.Tensor]) -> torch.Tensor:
    """All their rows, in new memory. Single precision would hide DEGENERATE components in its rounding.

    Apple's GPUs have no double precision, but share their memory with the processor.
    """
    rows = torch.cat(list(vectors))
    return (rows.cpu() if rows.is_mps else rows).double()


@dataclass(frozen=True)
class Reduction:
    mean: Floats
    matrix: Floats  # D x 32; a degenerate component's column is zero

    def __call__(self, rows: torch.Tensor) -> Floats:
        """It overwrites `rows`."""
        mean, matrix = (torch.as_tensor(array, device=rows.device) for array in (self.mean, self.matrix))
        return (rows.sub_(mean) @ matrix).float().cpu().numpy()

    def fingerprint(self) -> str:
        return hashlib.sha256(self.mean.tobytes() + self.matrix.tobytes()).hexdigest()[:16]


@dataclass
class Sums:
    """Of the rows so far and of their products, measured from the first row: a constant column then sums to zero."""

    origin: torch.Tensor
    total: torch.Tensor
    products: torch.Tensor  # only the upper triangle counts

    @classmethod
    def starting_at(cls, row: torch.Tensor) -> "Sums":
        return cls(row.clone(), torch.zeros_like(row), row.new_zeros(len(row), len(row)))

    def add(self, rows: torch.Tensor) -> None:
        """It overwrites `rows`."""
        self.origin, self.total, self.products = (one.to(rows.device) for one in vars(self).values())
        self.total += rows.sub_(self.origin).sum(dim=0)
        for start in range(0, rows.shape[1], _PANEL):
            self.products[start : start + _PANEL, start:].addmm_(rows[:, start : start + _PANEL].T, rows[:, start:])

    def reduction(self, count: int) -> Reduction:
        origin, total, upper = (one.cpu().numpy() for one in vars(self).values())
        covariance = (np.triu(upper) + np.triu(upper, 1).T) / count - np.outer(total, total) / count**2
        deviation = np.sqrt(np.maximum(np.diag(covariance), 0))
        deviation[deviation == 0] = 1
        variances, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
        variances, axes = variances[::-1][:COMPONENTS], axes[:, ::-1][:, :COMPONENTS]
        kept = int((variances > DEGENERATE * variances[0]).sum())
        signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(variances))])  # an axis has no sign of its own
        matrix = np.zeros((len(origin), COMPONENTS))
        matrix[:, :kept] = (axes * signs)[:, :kept] / np.sqrt(variances[:kept]) / deviation[:, None]
        return Reduction(origin + total / count, matrix)
