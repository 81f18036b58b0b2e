"""Making a checkpoint's tokenizer and encoder with transformers, and finding their limits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from bench.errors import UserError, failing
from bench.models.base import PROBE_MAX_LENGTH
from bench.models.encoders.checkpoint import Checkpoint
from bench.models.encoders.tokens import InputConventions, Speller

_SPECIAL_TOKENS = 2  # at least this many are allowed for
_AMPLE_ROOM = 16  # more positions than special tokens and an offset take together


@dataclass
class Loader(Checkpoint):
    trust_remote_code: bool = False
    with_head: bool = False  # the masked-LM head, on top of the encoder

    def tokenizer(self) -> Any:
        with self._transformers() as transformers:
            if self.architecture:
                return transformers.TOKENIZER_MAPPING[type(self._config())]()
            return self._from_files(transformers.AutoTokenizer)

    def pretrained(self, dtype: Any) -> Any:
        with self._transformers() as transformers:
            model, loading = self._from_files(self._auto_class(transformers), dtype=dtype, output_loading_info=True)
        if "lm_head.decoder.bias" in loading["missing_keys"] and hasattr(model.lm_head, "bias"):
            model.lm_head.decoder.bias = model.lm_head.bias  # RiNALMo saves it under only one of its two names
            loading["missing_keys"].remove("lm_head.decoder.bias")
        unused = "pooler" if self.with_head else r"pooler|^decoder\."  # no output that we read passes through these
        if missing := sorted(key for key in loading["missing_keys"] if not re.search(unused, key)):
            lacks = f"the checkpoint lacks {len(missing)} {'masked-LM' if self.with_head else 'encoder'} weights"
            raise UserError(f"{self.id}: {lacks}, such as {missing[0]}")
        return self._needed_part(model)

    def untrained(self, seed: int, dtype: Any) -> Any:
        """Initialised as the architecture's own code does before pretraining."""
        import torch

        from bench.models.encoders.seeding import seeded

        config = self._config()  # first, because importing multimolecule reseeds torch
        with self._transformers() as transformers, seeded(seed):
            options = {"dtype": torch.float32, "trust_remote_code": self.trust_remote_code}
            encoder = self._needed_part(self._auto_class(transformers).from_config(config, **options))
        for weight in encoder.parameters():  # the same draw in every dtype; buffers keep their precision
            weight.data = weight.data.to(dtype)
        return encoder

    def outline(self) -> Any:
        """The encoder's modules and the shapes of its weights, which take no memory."""
        import torch

        self._config()  # whatever it imports must not make its constants on the meta device
        with torch.device("meta"):
            return self.untrained(0, torch.float32)

    def last_layer(self) -> int | None:
        """An `architecture` may leave it at the default of its model type."""
        if self.depth is None and self.architecture:
            return getattr(self._config(), "num_hidden_layers", None)
        return self.depth

    def longest_rna(self, conventions: InputConventions) -> int:
        """At most the probe's own limit. transformers is imported only if the checkpoint's might be lower."""
        positions = self.config.get("max_position_embeddings")
        stated = self.tokenizer_config.get("model_max_length")
        limits = [int(limit) for limit in (positions, stated) if limit and limit > 0]
        needed = PROBE_MAX_LENGTH * (2 if conventions.separator else 1) + _AMPLE_ROOM
        if min(limits, default=needed) >= needed:
            return PROBE_MAX_LENGTH
        if positions in limits:
            limits.append(positions - _position_offset(self.outline()))
        speller = Speller(self.tokenizer(), conventions)
        room: int = min(limits) - max(_SPECIAL_TOKENS, speller.tokenizer.num_special_tokens_to_add())
        if speller.has_lone_word_starts():
            room = room // 2 if conventions.separator else room - 1
        return min(room, PROBE_MAX_LENGTH)

    def _auto_class(self, transformers: Any) -> Any:
        if not self.with_head:
            return transformers.AutoModel
        config = self._config()
        is_known = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        if not (is_known or "AutoModelForMaskedLM" in getattr(config, "auto_map", {})):
            raise UserError(f"{self.id} has no masked-LM head, which a dependency map needs")
        return transformers.AutoModelForMaskedLM

    def _needed_part(self, model: Any) -> Any:
        has_both = hasattr(model, "encoder") and hasattr(model, "decoder")
        return (model.encoder if has_both and not self.with_head else model).eval()

    def _config(self) -> Any:
        with self._transformers() as transformers:
            if self.architecture:
                return transformers.AutoConfig.for_model(**self.architecture)
            return self._from_files(transformers.AutoConfig)

    def _from_files(self, auto_class: Any, **options: Any) -> Any:
        options |= {"revision": self.commit, "trust_remote_code": self.trust_remote_code}
        return auto_class.from_pretrained(self.folder or self.id, **options)

    @contextmanager
    def _transformers(self) -> Iterator[Any]:
        """The library, once it knows this model type. Its errors become messages."""
        if not find_spec("transformers"):
            raise UserError('this model needs the lm extra: pip install ".[lm]" in a clone of bench')
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if self.config.get("model_type") not in transformers.CONFIG_MAPPING:
            self._find_code()
        with failing(f"{self.id}: cannot load it", OSError, ValueError, RuntimeError, ImportError):
            yield transformers

    def _find_code(self) -> None:
        """For a model type that transformers lacks: the checkpoint's own code, or else multimolecule's."""
        if self.config.get("auto_map"):
            if not self.trust_remote_code:
                raise UserError(f"{self.id} brings its own code; to run it, set trust_remote_code = true")
        elif find_spec("multimolecule"):
            import multimolecule  # noqa: F401 (registers its models)
        else:
            raise UserError(
                f"{self.id}: transformers does not know the model type {self.config.get('model_type')!r}; "
                'RNA models need the multimolecule extra: pip install ".[multimolecule]" in a clone of bench'
            )


def _position_offset(encoder: Any) -> int:
    """RoBERTa and its kin number their positions from after the padding index, and RNA-FM from 2."""
    table = getattr(getattr(encoder.base_model, "embeddings", None), "position_embeddings", None)
    padding: int | None = getattr(table, "padding_idx", None)
    if table is None or padding is None:
        return 0
    spare: int = table.num_embeddings - encoder.config.max_position_embeddings  # some enlarge the table instead
    return max(0, max(2, padding + 1) - spare)
