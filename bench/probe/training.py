"""The training loop. RNAs run on separate threads and are summed in batch order, so threads change no digit."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar

import numpy as np
import torch
from torch.optim.adamw import adamw

from bench.errors import UserError
from bench.models.base import Context, Fit
from bench.models.encoders.hardware import torch_pool
from bench.probe.backend import Backend, TrainingExample, initial_weights
from bench.probe.settings import ProbeSettings
from bench.structure import Floats

Value = TypeVar("Value")

_ADAMWS_DEFAULTS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}


def _longest_first(
    pool: Executor, function: Callable[[TrainingExample], Value], examples: Sequence[TrainingExample]
) -> list[Value]:
    order = sorted(range(len(examples)), key=lambda index: -examples[index].candidates)
    futures = {index: pool.submit(function, examples[index]) for index in order}
    return [futures[index].result() for index in range(len(examples))]


def train_head(
    backend: Backend,
    train: Sequence[TrainingExample],
    validation: Sequence[TrainingExample],
    settings: ProbeSettings,
    context: Context,
) -> tuple[Floats, Fit]:
    """The weights of the epoch with the lowest validation loss."""
    train = [example for example in train if example.candidates]
    validation = [example for example in validation if example.candidates]
    if not train or not validation:
        raise UserError("the probe needs training and validation RNAs from 5 nt up to the model's max_length")
    weights = torch.from_numpy(initial_weights(context.seed))
    # torch.optim.AdamW's own step. The class itself would import the compiler, which takes longer than a small probe.
    moments = {"exp_avgs": [torch.zeros_like(weights)], "exp_avg_sqs": [torch.zeros_like(weights)]}
    rates = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    options: dict[str, Any] = {**_ADAMWS_DEFAULTS, **rates, **moments, "state_steps": [torch.tensor(0.0)]}
    backend.load(weights.numpy())
    train_losses: list[float] = []
    validation_losses: list[float] = []
    to_beat, stale, start = math.inf, 0, time.perf_counter()
    with torch_pool(context.threads) as pool:
        for epoch in range(settings.max_epochs):
            order = np.random.RandomState([context.seed, epoch]).permutation(len(train))
            total = 0.0
            for first in range(0, len(order), settings.batch_size):
                batch = [train[index] for index in order[first : first + settings.batch_size]]
                losses, gradients = zip(*_longest_first(pool, backend.loss_and_gradient, batch), strict=True)
                gradient = torch.from_numpy(np.sum(gradients, axis=0) / _candidates(batch))
                adamw([weights], [gradient], max_exp_avg_sqs=[], **options)
                backend.load(weights.numpy())
                total += sum(losses)
            loss = sum(_longest_first(pool, backend.loss, validation)) / _candidates(validation)
            if not math.isfinite(loss):
                raise UserError(f"the probe's loss is not finite in epoch {epoch + 1}")
            if loss < min(validation_losses, default=math.inf):
                best, best_epoch = weights.numpy().copy(), epoch + 1
            train_losses.append(total / _candidates(train))
            validation_losses.append(loss)
            context.progress(f"epoch {epoch + 1}, validation loss {loss:.5f}", epoch + 1, settings.max_epochs)
            if loss < to_beat - settings.min_improvement:
                to_beat, stale = loss, 0
            else:
                stale += 1
            if stale == settings.patience:
                break
    curves = {"train_loss": train_losses, "validation_loss": validation_losses}
    return best, Fit(backend.name, time.perf_counter() - start, len(train_losses), best_epoch, "float32", curves)


def _candidates(examples: Sequence[TrainingExample]) -> int:
    return sum(example.candidates for example in examples)
