"""A frozen encoder from the Hugging Face hub or a folder."""

import copy
import json
import threading
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import PositiveInt, PrivateAttr, ValidationInfo, model_validator

from bench.data.sources import Sources
from bench.errors import UserError
from bench.hashing import digest_path
from bench.models.base import PROBE_MAX_LENGTH, Context, Floats, Model
from bench.models.threads import torch_map
from bench.models.tokens import Tokens, tokenise
from bench.structure import Query
from bench.structure.record import located

SPECIAL_TOKENS = 2
_SORT_WINDOW = 512  # RNAs among which equal lengths are gathered into batches


class HuggingFace(Model):
    unkeyed = frozenset({"batch_size", "device"})

    id: str
    revision: str | None = None
    layer: int | list[int] = -1
    batch_size: PositiveInt = 1
    device: str = "cpu"
    alphabet: Literal["rna", "dna"] = "rna"
    separator: str = ""
    trust_remote_code: bool = False

    _folder: Path | None = PrivateAttr(None)
    _commit: str | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _find_folder(self, info: ValidationInfo) -> Self:
        folder = Path(info.context or ".", Path(self.id).expanduser())
        self._folder = folder.absolute() if folder.is_dir() else None
        return self

    def variants(self, name: str) -> dict[str, Model]:
        if isinstance(self.layer, int):
            return {name: self}
        if not self.layer:
            raise UserError("the list of layers is empty")
        return {f"{name}-layer{layer}": self.model_copy(update={"layer": layer}) for layer in self.layer}

    def for_task(self, task: str, sources: Sources) -> Model:
        """Pinned to one commit, with the checkpoint's own length limit unless the config sets one."""
        if not find_spec("transformers"):
            raise UserError('this model needs the lm extra: pip install ".[lm]" in a clone of bench')
        config = self._file("config.json")
        if config is None:
            raise UserError(f"{self.id}: no config.json, so it is not a transformers checkpoint")
        model = self.model_copy()
        model._commit = None if self._folder else config.parent.name
        if "max_length" not in self.model_fields_set:
            limits = _read(config).get("max_position_embeddings"), self._tokenizer_config().get("model_max_length")
            model.max_length = int(min([PROBE_MAX_LENGTH, *(limit - SPECIAL_TOKENS for limit in limits if limit)]))
        return model

    def fingerprint(self) -> str:
        return f"files {digest_path(self._folder)}" if self._folder else f"{self.id}@{self._commit}"

    def inspect(self, queries: Sequence[Query]) -> dict[str, int]:
        tokenizer = self._load("AutoTokenizer")
        return {"unknown_tokens": sum(self._tokenise(tokenizer, query).unknown for query in queries)}

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        tokenizer, encoder = self._load("AutoTokenizer"), self._encoder()
        per_thread = threading.local()

        def run(batch: list[tuple[int, Tokens]]) -> list[tuple[int, Floats]]:
            if not hasattr(per_thread, "encoder"):  # rotary layers keep state, so threads share only the weights
                per_thread.encoder = copy.deepcopy(encoder, {id(weight): weight for weight in encoder.parameters()})
            hidden = self._hidden(per_thread.encoder, [tokens.ids for _, tokens in batch])
            return [(index, rows[tokens.of_base]) for (index, tokens), rows in zip(batch, hidden, strict=True)]

        # A batch holds sequences of one length, so no padding can reach an embedding.
        window = _SORT_WINDOW if self.batch_size > 1 else 4 * context.threads
        for start in range(0, len(queries), window):
            tokenised = [self._tokenise(tokenizer, query) for query in queries[start : start + window]]
            by_length = sorted(enumerate(tokenised), key=lambda item: len(item[1].ids))
            groups = [list(group) for _, group in groupby(by_length, key=lambda item: len(item[1].ids))]
            size = self.batch_size
            batches = [group[first : first + size] for group in groups for first in range(0, len(group), size)]
            done = torch_map(run, batches, context.threads if self.device == "cpu" else 1)
            embeddings = dict(item for batch in done for item in batch)
            yield from (embeddings[index] for index in range(len(tokenised)))

    def _tokenise(self, tokenizer: Any, query: Query) -> Tokens:
        sequence = query.sequence.replace("U", "T") if self.alphabet == "dna" else query.sequence
        with located(f"{self.id}, id {query.id!r}"):
            return tokenise(tokenizer, sequence, self.separator)

    def _hidden(self, encoder: Any, ids: list[list[int]]) -> Floats:
        import torch

        tokens = torch.tensor(ids, device=self.device)
        with torch.no_grad():
            output = encoder(input_ids=tokens, attention_mask=torch.ones_like(tokens), output_hidden_states=True)
        layers = [*output.hidden_states[:-1], output.last_hidden_state]  # some store the last before its norm
        assert isinstance(self.layer, int)
        if not -len(layers) <= self.layer < len(layers):
            raise UserError(f"{self.id}: no layer {self.layer}; its layers are 0 (the embeddings) to {len(layers) - 1}")
        hidden: torch.Tensor = layers[self.layer]
        if hidden.ndim == 4:  # an alignment model, given alignments of one sequence
            hidden = hidden[:, 0]
        if hidden.shape[:2] != tokens.shape:
            raise UserError(f"{self.id}: its hidden states are not one vector per token")
        return hidden.float().cpu().numpy()

    def _encoder(self) -> Any:
        import torch

        encoder, loading = self._load("AutoModel", dtype=torch.float32, output_loading_info=True)
        if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise UserError(f"{self.id}: the checkpoint lacks {len(missing)} encoder weights, such as {missing[0]}")
        try:
            return encoder.eval().to(self.device)
        except (RuntimeError, AssertionError) as error:
            raise UserError(f"device = {self.device!r} cannot be used: {error}") from None

    def _load(self, auto_class: str, **options: Any) -> Any:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        config = _read(self._file("config.json"))
        unknown_type = config.get("model_type") not in transformers.CONFIG_MAPPING
        if unknown_type and config.get("auto_map") and not self.trust_remote_code:
            raise UserError(f"{self.id} brings its own code; to run it, set trust_remote_code = true")
        if unknown_type and not config.get("auto_map"):
            if not find_spec("multimolecule"):
                raise UserError(
                    f"{self.id}: transformers does not know the model type {config.get('model_type')!r}; "
                    'RNA models need the multimolecule extra: pip install ".[multimolecule]" in a clone of bench'
                )
            import multimolecule  # noqa: F401 (registers its models; it reseeds torch, whose global seed we never use)
        try:
            return getattr(transformers, auto_class).from_pretrained(
                self._folder or self.id, revision=self._commit, trust_remote_code=self.trust_remote_code, **options
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise UserError(f"{self.id}: cannot load it ({' '.join(str(error).split())[:400]})") from None

    def _tokenizer_config(self) -> dict[str, Any]:
        return _read(self._file("tokenizer_config.json"))

    def _file(self, name: str) -> Path | None:
        if self._folder:
            return self._folder / name if (self._folder / name).is_file() else None
        import huggingface_hub as hub
        from huggingface_hub.errors import RemoteEntryNotFoundError

        try:
            return Path(hub.hf_hub_download(self.id, name, revision=self._commit or self.revision))
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub client's errors have no common base
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise UserError(f"{self.id} is not a folder, and the hub did not give it ({cause})") from None


def _read(path: Path | None) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path else {}
    except ValueError as error:
        raise UserError(f"{path}: not valid JSON ({error})") from None
