"""Which token stands for each nucleotide."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from pydantic import Field, PositiveInt

from bench.errors import UserError, failing
from bench.settings import Settings

TOKENIZER_LIBRARIES = ("transformers", "tokenizers", "sentencepiece", "multimolecule")
WORD_STARTS = "▁Ġ"  # how SentencePiece and byte-level BPE mark the start of a word


@dataclass(frozen=True)
class Tokens:
    ids: list[int]  # special tokens and unmasked padding included
    of_base: list[int]  # for each nucleotide, the position of its token
    unknown: int
    sent_as_n: int = 0


class InputConventions(Settings):
    """How an encoder's makers gave it an RNA, which its tokenizer may not say."""

    alphabet: Literal["rna", "dna"] = "rna"  # "dna" writes T for U
    separator: str = ""  # put between the bases: " " for a tokenizer of words
    other_bases: str | None = Field(None, pattern="^[A-Z]$")  # written for every letter but A, C, G and U
    start_token: bool = True  # whether the tokenizer's special tokens before the first base are kept
    end_token: bool = True  # and those after the last
    pad_to: PositiveInt | None = None  # tokens; no mask hides this padding


class Speller:
    """Writes an RNA as an encoder expects it, and with N for any code that its tokenizer lacks."""

    def __init__(self, tokenizer: Any, conventions: InputConventions) -> None:
        self.tokenizer, self.conventions, self.separator = tokenizer, conventions, conventions.separator
        self.lacks = cache(self._lacks)

    def tokens(self, sequence: str) -> Tokens:
        if self.conventions.other_bases:
            sequence = re.sub("[^ACGU]", self.conventions.other_bases, sequence)
        lacking = [code for code in set(sequence) - set("ACGUN") if self.lacks(code)]
        written = sequence.translate(dict.fromkeys(map(ord, lacking), "N"))
        if self.conventions.alphabet == "dna":
            written = written.replace("U", "T")
        tokens = tokenise(self.tokenizer, written, self.conventions)
        return replace(tokens, ids=self._padded(tokens.ids), sent_as_n=sum(map(sequence.count, lacking)))

    def _padded(self, ids: list[int]) -> list[int]:
        if not self.conventions.pad_to:
            return ids
        if self.tokenizer.pad_token_id is None:
            raise UserError("pad_to needs a tokenizer with a padding token")
        return ids + [self.tokenizer.pad_token_id] * (self.conventions.pad_to - len(ids))

    def _lacks(self, code: str) -> bool:
        ids = _encode(self.tokenizer, self.separator.join(code * 6))["input_ids"]  # enough for a codon or a 6-mer
        return self.tokenizer.unk_token_id in ids

    def has_lone_word_starts(self) -> bool:
        """Whether one base can take two tokens: a mark for the start of a word, and itself."""
        if set(WORD_STARTS).isdisjoint(self.tokenizer.get_vocab()):
            return False
        return any(len(self.tokenizer.tokenize(self.separator + base)) > 1 for base in "ACGUTN")


def tokenise(tokenizer: Any, sequence: str, conventions: InputConventions) -> Tokens:
    """The bases of a multi-base token share its vector. Tokens that overlap or lose bases are refused."""
    separator = conventions.separator
    encoded = _encode(tokenizer, separator.join(sequence))
    ids = list(encoded["input_ids"])
    spelled = {
        position: token.removeprefix("##").lstrip(WORD_STARTS)
        for position, token in enumerate(tokenizer.convert_ids_to_tokens(ids))
        if not encoded["special_tokens_mask"][position]
    }
    spelled = {position: letters for position, letters in spelled.items() if letters}  # a lone mark is no base
    unknown = {position for position in spelled if ids[position] == tokenizer.unk_token_id}
    if "offset_mapping" in encoded:
        bases = {position: _bases_in(encoded["offset_mapping"][position], separator) for position in spelled}
    else:
        bases = _bases_by_counting(spelled, unknown, sequence)
    for position in unknown:
        swallowed = sequence[bases[position].start : bases[position].stop]
        if len(swallowed) > 1 and set(swallowed) != {"N"}:
            raise UserError('one unknown token swallows several bases; try separator = " " or alphabet = "dna"')
    if [base for covered in bases.values() for base in covered] != list(range(len(sequence))):
        raise UserError(
            f"{len(bases)} tokens cannot be mapped back to {len(sequence)} nucleotides (they overlap or drop some); "
            'compute one vector per nucleotide yourself and use kind = "embeddings"'
        )
    ordinary = [position for position, special in enumerate(encoded["special_tokens_mask"]) if not special]
    start = 0 if conventions.start_token else ordinary[0]
    stop = len(ids) if conventions.end_token else ordinary[-1] + 1
    of_base = [position - start for position, covered in bases.items() for _ in covered]
    return Tokens(ids[start:stop], of_base, len(unknown))


def _encode(tokenizer: Any, text: str) -> Any:
    offsets = {"return_offsets_mapping": True} if getattr(tokenizer, "is_fast", False) else {}
    with failing("the tokenizer refuses the sequence", ValueError):
        return tokenizer(text, truncation=False, return_special_tokens_mask=True, **offsets)


def _bases_in(characters: tuple[int, int], separator: str) -> range:
    stride = len(separator) + 1
    start, end = (math.ceil(offset / stride) for offset in characters)
    return range(start, end)


def _bases_by_counting(spelled: dict[int, str], unknown: set[int], sequence: str) -> dict[int, range]:
    """For a tokenizer that gives no offsets. Some give each N an unknown token, and some give one to a run of them."""
    bases, start = {}, 0
    for position, letters in spelled.items():
        size = 1 if position in unknown else len(letters)
        if position in unknown and position + 1 not in unknown:
            rest = sequence[start:]
            size = max(1, len(rest) - len(rest.lstrip("N")))
        bases[position] = range(start, start + size)
        start += size
    return bases
