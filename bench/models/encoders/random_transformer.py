"""An untrained encoder: a small control that needs no checkpoint."""

from collections.abc import Iterator, Sequence

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from bench.models.base import Context
from bench.models.baselines.one_hot import one_hot
from bench.models.encoders.hardware import torch_map
from bench.models.encoders.language_model import WithBases
from bench.structure import Floats, Query

HEAD_WIDTH = 32


class RandomTransformer(WithBases):
    layers: PositiveInt = 4  # how deep it is
    heads: PositiveInt = 4  # of attention; each makes it 32 wider
    seed: NonNegativeInt = 0  # of its weights

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        import torch

        width, random = self.heads * HEAD_WIDTH, np.random.RandomState(self.seed)
        bases = random.normal(size=(4, width))
        layer = torch.nn.TransformerEncoderLayer(width, self.heads, 4 * width, 0, "gelu", batch_first=True)
        encoder = torch.nn.TransformerEncoder(layer, self.layers, enable_nested_tensor=False).eval()
        for name, parameter in encoder.requires_grad_(False).named_parameters():
            if parameter.ndim == 2:  # Glorot's normal initialisation
                parameter.copy_(torch.from_numpy(random.normal(0, (2 / sum(parameter.shape)) ** 0.5, parameter.shape)))
            elif name.endswith("bias"):
                parameter.zero_()

        def encode(query: Query) -> Floats:
            angles = np.arange(len(query.sequence))[:, None] / 10_000 ** (np.arange(0, width, 2) / width)
            tokens = one_hot(query.sequence) @ bases + np.hstack([np.sin(angles), np.cos(angles)])
            hidden: torch.Tensor = encoder(torch.from_numpy(tokens).float()[None])
            return hidden[0].numpy()

        return torch_map(encode, queries, context.threads)
