"""Running a transformers network over tokenised RNAs, in batches that change none of its outputs."""

import copy
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch

from bench.errors import UserError, failing
from bench.models.encoders.hardware import Batches, is_out_of_memory, torch_map
from bench.models.encoders.tokens import Tokens

_POSITION_OFFSET = 2  # some encoders count their positions from here
_SAME_IN_FLOAT32 = 1e-4  # the relative difference that rounding alone stays well below

Outputs = Callable[[Any, dict[str, torch.Tensor]], list[torch.Tensor]]  # calls a network, and keeps what is wanted


def on_device(network: Any, device: str) -> Any:
    def in_the_layers_dtype(layer: Any, inputs: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor, ...]:
        """Tables that are not weights stay in float32, and ERNIE-RNA feeds its tables straight to such layers."""
        return tuple(tensor.to(layer.weight.dtype) for tensor in inputs)

    for layer in network.modules():
        weight = layer.weight if isinstance(layer, torch.nn.Linear | torch.nn.LayerNorm) else None
        if weight is not None and weight.dtype != torch.float32:
            layer.register_forward_pre_hook(in_the_layers_dtype)
    with failing(f"device = {device!r} cannot be used", RuntimeError, AssertionError, ImportError):
        return network.to(device)


class Encoder:
    """Gives each RNA a tensor for each of `outputs`, with a row for each base. They stay on the device."""

    def __init__(self, network: Any, outputs: Outputs, device: str, batch_size: int | None) -> None:
        self.network, self.outputs, self.device = network, outputs, device
        self.batches: Batches[Tokens] = Batches(lambda rna: len(rna.ids), batch_size, device, ragged=False)
        self.padding_id = 0
        self._per_thread = threading.local()

    def pad_if_harmless(self, padding_id: int | None, short: Tokens, long: Tokens) -> None:
        """Pad from now on if that leaves a short RNA unchanged. Some architectures let padding past the mask."""
        if padding_id is None or len(short.ids) >= len(long.ids):
            return
        self.padding_id = padding_id
        (alone,) = self.batches.run(self._encode, [short])
        (padded,) = self.batches.run(partial(self._encode, pad_to=len(long.ids)), [short])
        tolerance = max(_SAME_IN_FLOAT32, 2 * torch.finfo(self.network.dtype).eps)
        both = ((one.float(), other.float()) for one, other in zip(alone, padded, strict=True))
        self.batches.ragged = all((one - other).norm() <= tolerance * one.norm() for one, other in both)

    def stream(self, rnas: Iterable[Tokens], threads: int) -> Iterator[list[torch.Tensor]]:
        """In order. The next batches are encoded while the caller uses this one; a GPU has room for only one more."""
        encode, batches = partial(self.batches.run, self._encode), self.batches.split(rnas)
        done = torch_map(encode, batches, threads) if self.device == "cpu" else torch_map(encode, batches, 1, ahead=1)
        return chain.from_iterable(done)

    def _encode(self, batch: list[Tokens], pad_to: int = 0) -> list[list[torch.Tensor]]:
        lengths = np.array([len(rna.ids) for rna in batch])
        width = max(pad_to, lengths.max())
        mask, ids = np.arange(width) < lengths[:, None], np.full((len(batch), width), self.padding_id)
        ids[mask] = np.concatenate([rna.ids for rna in batch])
        rows = np.concatenate([np.add(rna.of_base, place * width) for place, rna in enumerate(batch)])
        bases, *inputs = (torch.tensor(array, dtype=torch.int64, device=self.device) for array in (rows, ids, mask))
        sizes = [len(rna.of_base) for rna in batch]
        outputs = [_by_token(output, ids.shape)[bases].split(sizes) for output in self._call(*inputs)]
        return [list(of_one_rna) for of_one_rna in zip(*outputs, strict=True)]

    def _call(self, ids: torch.Tensor, mask: torch.Tensor) -> list[torch.Tensor]:
        if not hasattr(self._per_thread, "network"):  # rotary layers keep state, so threads share only the weights
            weights = {id(weight): weight for weight in self.network.parameters()}
            self._per_thread.network = copy.deepcopy(self.network, weights)
        try:
            with torch.no_grad():
                return self.outputs(self._per_thread.network, {"input_ids": ids, "attention_mask": mask})
        except (IndexError, RuntimeError) as error:
            if is_out_of_memory(error):
                raise
            positions = getattr(self.network.config, "max_position_embeddings", None) or math.inf
            hint = "; is max_length too high?" if ids.shape[1] + _POSITION_OFFSET > positions else ""
            raise UserError(f"the encoder fails on {ids.shape[1]:,} tokens{hint} ({error})") from None


def _by_token(output: torch.Tensor, batch_shape: tuple[int, ...]) -> torch.Tensor:
    if output.ndim == 4:  # an alignment model, given alignments of one sequence
        output = output[:, 0]
    if output.shape[:2] != batch_shape:
        raise UserError("its outputs are not one vector per token")
    return output.flatten(0, 1)
