"""Which token stands for each nucleotide."""

import math
import re
from dataclasses import dataclass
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
    sent_as_n: int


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
        self.letters = cache(lambda id: tokenizer.convert_ids_to_tokens(id).removeprefix("##").lstrip(WORD_STARTS))
        # Six bases are enough for a codon or a 6-mer.
        self.lacks = cache(lambda code: tokenizer.unk_token_id in self._encode(code * 6)["input_ids"])

    def tokens(self, sequence: str) -> Tokens:
        conventions = self.conventions
        if conventions.other_bases:
            sequence = re.sub("[^ACGU]", conventions.other_bases, sequence)
        lacking = [code for code in set(sequence) - set("ACGUN") if self.lacks(code)]
        written = sequence.translate(dict.fromkeys(map(ord, lacking), "N"))
        if conventions.alphabet == "dna":
            written = written.replace("U", "T")
        encoded = self._encode(written)
        ordinary = [position for position, special in enumerate(encoded["special_tokens_mask"]) if not special]
        of_base, unknown = self._token_of_each_base(written, encoded, ordinary)
        start = 0 if conventions.start_token else ordinary[0]
        ids = list(encoded["input_ids"])[start : None if conventions.end_token else ordinary[-1] + 1]
        if conventions.pad_to:
            if self.tokenizer.pad_token_id is None:
                raise UserError("pad_to needs a tokenizer with a padding token")
            ids += [self.tokenizer.pad_token_id] * (conventions.pad_to - len(ids))
        return Tokens(ids, [position - start for position in of_base], unknown, sum(map(sequence.count, lacking)))

    def has_lone_word_starts(self) -> bool:
        """Whether one base can take two tokens: a mark for the start of a word, and itself."""
        if set(WORD_STARTS).isdisjoint(self.tokenizer.get_vocab()):
            return False
        return any(len(self.tokenizer.tokenize(self.separator + base)) > 1 for base in "ACGUTN")

    def _encode(self, sequence: str) -> Any:
        offsets = {"return_offsets_mapping": True} if getattr(self.tokenizer, "is_fast", False) else {}
        with failing("the tokenizer refuses the sequence", ValueError):
            text = self.separator.join(sequence)
            return self.tokenizer(text, truncation=False, return_special_tokens_mask=True, **offsets)

    def _token_of_each_base(self, sequence: str, encoded: Any, ordinary: list[int]) -> tuple[list[int], int]:
        """And the number of unknown tokens. Tokens may hold several bases, but must not overlap or lose any."""
        ids, stride = encoded["input_ids"], len(self.separator) + 1
        # A lone mark for the start of a word is no base.
        spelled = {position: letters for position in ordinary if (letters := self.letters(ids[position]))}
        unknown_id = self.tokenizer.unk_token_id
        unknown = {position for position in spelled if ids[position] == unknown_id}
        if spans := encoded.get("offset_mapping"):
            bases = {position: range(*(math.ceil(end / stride) for end in spans[position])) for position in spelled}
        else:
            bases = _bases_by_counting(spelled, unknown, sequence)
        for position in unknown:
            swallowed = sequence[bases[position].start : bases[position].stop]
            if len(swallowed) > 1 and set(swallowed) != {"N"}:
                raise UserError('one unknown token swallows several bases; try separator = " " or alphabet = "dna"')
        if [base for covered in bases.values() for base in covered] != list(range(len(sequence))):
            raise UserError(
                f"{len(bases)} tokens cannot be mapped back to {len(sequence)} nucleotides (they overlap or drop "
                'some); compute one vector per nucleotide yourself and use kind = "embeddings"'
            )
        return [position for position, covered in bases.items() for _ in covered], len(unknown)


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
