"""Which token stands for each nucleotide."""

from dataclasses import dataclass
from typing import Any

from bench.errors import UserError


@dataclass(frozen=True)
class Tokens:
    ids: list[int]  # special tokens included
    of_base: list[int]  # for each nucleotide, the position of its token
    unknown: int


def tokenise(tokenizer: Any, sequence: str, separator: str) -> Tokens:
    """The bases of a multi-base token share its vector. Tokens that overlap or lose bases are refused."""
    text, stride = separator.join(sequence), len(separator) + 1
    offsets = {"return_offsets_mapping": True} if getattr(tokenizer, "is_fast", False) else {}
    try:
        encoded = tokenizer(text, truncation=False, return_special_tokens_mask=True, **offsets)
    except ValueError as error:
        raise UserError(f"the tokenizer refuses the sequence ({error})") from None
    ids = list(encoded["input_ids"])
    ordinary = [position for position, special in enumerate(encoded["special_tokens_mask"]) if not special]
    if offsets:
        spans = [encoded["offset_mapping"][position] for position in ordinary]
        covered = [range(-(-start // stride), -(-end // stride)) for start, end in spans]
    else:
        covered, start = [], 0
        for position, token in zip(
            ordinary, tokenizer.convert_ids_to_tokens([ids[at] for at in ordinary]), strict=True
        ):
            size = 1 if ids[position] == tokenizer.unk_token_id else len(token.removeprefix("##"))
            covered.append(range(start, start + size))
            start += size
    unknown = [
        bases for position, bases in zip(ordinary, covered, strict=True) if ids[position] == tokenizer.unk_token_id
    ]
    if any(len(bases) > 1 for bases in unknown):
        raise UserError('one unknown token swallows several bases; try separator = " " or alphabet = "dna"')
    if [base for bases in covered for base in bases] != list(range(len(sequence))):
        raise UserError(
            f"{len(ordinary)} tokens cannot be mapped back to {len(sequence)} nucleotides (they overlap or drop some); "
            'compute one vector per nucleotide yourself and use kind = "embeddings"'
        )
    of_base = [position for position, bases in zip(ordinary, covered, strict=True) for _ in bases]
    return Tokens(ids, of_base, len(unknown))
