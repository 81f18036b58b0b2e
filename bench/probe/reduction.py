"""Standardise, then whitened PCA. Only sums are kept, so memory is D x D whatever the number of RNAs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from bench.models.base import Floats
from bench.probe.settings import COMPONENTS

DEGENERATE = 1e-8  # of the largest variance; float32 rounding is far below, one N among a million bases above
BLOCK_ROWS = 4096


@dataclass(frozen=True)
class Reduction:
    mean: Floats
    matrix: Floats  # D x 32; a degenerate component's column is zero

    def __call__(self, embedding: Floats) -> Floats:
        return ((embedding - self.mean) @ self.matrix).astype(np.float32)


def fit_reduction(embeddings: Iterable[Floats]) -> Reduction:
    mean, covariance = _moments(embeddings)
    deviation = np.sqrt(np.maximum(np.diag(covariance), 0))
    deviation[deviation == 0] = 1
    variances, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
    variances, axes = variances[::-1][:COMPONENTS], axes[:, ::-1][:, :COMPONENTS]
    kept = int((variances > DEGENERATE * variances[0]).sum())
    signs = np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(variances))])  # an axis has no sign of its own
    matrix = np.zeros((len(mean), COMPONENTS))
    matrix[:, :kept] = (axes * signs)[:, :kept] / np.sqrt(variances[:kept]) / deviation[:, None]
    return Reduction(mean, matrix)


def _moments(embeddings: Iterable[Floats]) -> tuple[Floats, Floats]:
    count = 0
    for block in _blocks(embeddings):
        if not count:  # measuring from the first row keeps a constant column's variance at exactly zero
            origin, total, products = block[0].copy(), np.zeros(block.shape[1]), np.zeros((block.shape[1],) * 2)
        block -= origin
        count += len(block)
        total += block.sum(axis=0)
        products += block.T @ block
    return origin + total / count, products / count - np.outer(total, total) / count**2


def _blocks(embeddings: Iterable[Floats]) -> Iterator[Floats]:
    waiting, rows = [], 0
    for embedding in embeddings:
        waiting.append(embedding)
        rows += len(embedding)
        if rows >= BLOCK_ROWS:
            yield np.concatenate(waiting, dtype=np.float64)
            waiting, rows = [], 0
    if waiting:
        yield np.concatenate(waiting, dtype=np.float64)
