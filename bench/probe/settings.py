"""The [probe] table. Its defaults are the protocol."""

from typing import Any, Literal

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from bench.settings import Settings

COMPONENTS = 32


class ProbeSettings(Settings):
    max_epochs: PositiveInt = 30  # passes over the training RNAs, at most
    patience: PositiveInt = 4  # training stops after so many epochs without an improvement
    min_improvement: NonNegativeFloat = 1e-4  # the fall in validation loss that counts as one
    batch_size: PositiveInt = 8  # RNAs for each step of the optimiser
    learning_rate: PositiveFloat = 3e-3  # AdamW's
    weight_decay: NonNegativeFloat = 0.01  # AdamW's
    backend: Literal["auto", "torch", "avx512", "avx2", "portable"] = "auto"  # a build of the C kernel, or PyTorch

    def departures(self) -> dict[str, Any]:
        return self.changed(exclude={"backend"})
