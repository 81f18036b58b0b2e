"""Two ways to evaluate the head on one RNA: PyTorch, and the C kernel in kernel/.

Both take the weights as one vector, in PairHead's order. After `load`, their other methods may be called from many
threads at once, and ctypes releases the GIL.
"""

import threading
from ctypes import c_double, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from bench.probe.builds import choose_backend, library
from bench.probe.head import DILATIONS, PairHead, summed_loss
from bench.scoring.probabilities import MIN_SPAN
from bench.structure import Floats, Pairs

_CACHE_LINE = 64


@dataclass(frozen=True)
class TrainingExample:
    features: Floats
    pairs: Pairs

    @property
    def candidates(self) -> int:
        """The number of (i, j) that enter the loss."""
        rows = max(0, len(self.features) - MIN_SPAN)
        return rows * (rows + 1) // 2

    def paired(self) -> NDArray[np.uint8]:
        target = np.zeros((len(self.features),) * 2, dtype=np.uint8)
        target[self.pairs[:, 0], self.pairs[:, 1]] = 1
        return target


def initial_weights(seed: int) -> Floats:
    return parameters_to_vector(PairHead(seed).parameters()).detach().numpy()


class TorchBackend:
    name = "torch"

    def __init__(self) -> None:
        self.head = PairHead()

    def load(self, weights: Floats) -> None:
        vector_to_parameters(torch.tensor(weights), self.head.parameters())

    def logits(self, features: Floats) -> Floats:
        with torch.no_grad():
            logits: torch.Tensor = self.head(torch.from_numpy(features))
        return logits.numpy()

    def loss(self, example: TrainingExample) -> float:
        with torch.no_grad():
            return self._loss(example).item()

    def loss_and_gradient(self, example: TrainingExample) -> tuple[float, Floats]:
        loss = self._loss(example)
        gradients = torch.autograd.grad(loss, list(self.head.parameters()))
        return loss.item(), torch.cat([gradient.reshape(-1) for gradient in gradients]).numpy()

    def _loss(self, example: TrainingExample) -> torch.Tensor:
        return summed_loss(self.head(torch.from_numpy(example.features)), torch.from_numpy(example.paired()))


class NativeBackend:
    def __init__(self, build: str) -> None:
        kernel = library(build)
        assert kernel is not None, "choose_backend offers only installed builds"
        kernel.loss.restype = c_double
        kernel.memory_needed.restype = kernel.weight_count.restype = c_size_t
        self.name, self.kernel = build, kernel
        self.order, self.size = _kernel_order()
        assert kernel.weight_count() == len(self.order), "the kernel was built from other source; reinstall"
        self.weights = _aligned(len(self.order))
        self.per_thread = threading.local()

    def load(self, weights: Floats) -> None:
        self.weights[:] = weights[self.order]

    def logits(self, features: Floats) -> Floats:
        logits = np.empty((len(features),) * 2, dtype=np.float32)
        self.kernel.logits(*self._arguments(features), _pointer(logits))
        return logits

    def loss(self, example: TrainingExample) -> float:
        return float(self.kernel.loss(*self._arguments(example.features), _pointer(example.paired()), None))

    def loss_and_gradient(self, example: TrainingExample) -> tuple[float, Floats]:
        packed, gradient = _aligned(len(self.order)), np.zeros(self.size, dtype=np.float32)
        loss = self.kernel.loss(*self._arguments(example.features), _pointer(example.paired()), _pointer(packed))
        gradient[self.order] = packed
        return loss, gradient

    def _arguments(self, features: Floats) -> tuple[c_void_p, c_void_p, int, c_void_p]:
        needed = self.kernel.memory_needed(len(features))
        if len(getattr(self.per_thread, "memory", ())) < needed:
            self.per_thread.memory = _aligned(needed)
        features = np.ascontiguousarray(features, dtype=np.float32)
        return _pointer(self.weights), _pointer(features), len(features), _pointer(self.per_thread.memory)


Backend = TorchBackend | NativeBackend


def make_backend(wanted: str) -> Backend:
    name = choose_backend(wanted)
    return TorchBackend() if name == "torch" else NativeBackend(name)


def _kernel_order() -> tuple[NDArray[np.intp], int]:
    """Where each of head.c's Weights stands in PairHead's vector, and that vector's length."""
    places, total = {}, 0
    for name, parameter in PairHead().named_parameters():
        index = np.arange(total, total + parameter.numel()).reshape(parameter.shape)
        places[name] = index.transpose(2, 3, 1, 0) if index.ndim == 4 else index.T
        total += parameter.numel()
    block = ("norm.weight", "norm.bias", "narrow.weight", "narrow.bias", "spatial.weight", "widen.weight")
    names = ["project.weight", "project.bias", "stem.weight"]
    names += [f"blocks.{number}.{name}" for number in range(len(DILATIONS)) for name in block]
    names += ["norm.weight", "norm.bias", "output.weight", "output.bias"]
    return np.concatenate([places[name].ravel() for name in names]), total


def _aligned(size: int) -> Floats:
    """Floats that start on a cache line."""
    memory = np.empty(size + _CACHE_LINE // 4, dtype=np.float32)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + size]


def _pointer(array: NDArray[Any]) -> c_void_p:
    return array.ctypes.data_as(c_void_p)
