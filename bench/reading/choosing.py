"""Which of an RNA's structures counts. Parsers return them all, and only `choose` takes one or refuses."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from bench.errors import UserError
from bench.reading.formats.cells import names_the_truth
from bench.reading.options import ReadOptions
from bench.reading.record import Record
from bench.structure.dotbracket import to_compact
from bench.structure.pairs import as_pairs, has_several_partners

_MOST_SHOWN = 8
_N = r" *[-+]?\d[^\n()\[\]{}]*"  # a number, and whatever else its brackets hold

# What programs print for one RNA: the labels of all its structures, a line each. `(?P<answer>)` marks the one to take.
_LAYOUTS = [
    re.compile(layout)
    for layout in (
        # RNAfold -p, RNAalifold -p and RNAcofold -p: then the ensemble, the centroid and the MEA structure
        rf"(constraint\n)?(?P<answer>).*\({_N}\).*\n\[{_N}\](\n\{{{_N}\}})*",
        # LinearFold --zuker, whose numbers may be scores
        rf"(constraint\n)?(?P<answer>)\({_N}\)\nZuker suboptimal structures\.* \({_N}\)(\n\({_N}\))*",
        # LinearFold --constraints, and any other echo of a constraint
        r"constraint\n(?P<answer>).*",
        # SQUARNA: its input, its consensus, and its ranked structures
        r"(reactivities\n)?(restraints.*\n)?(reference.*\n)?(?P<answer>)top-\d+_consensus.*(\n#\d+ .*)*",
        # BPfold: partners and brackets, each also with the non-canonical pairs alone and mixed in
        r"connects\n(connects_nc\n)?(?P<answer>)dbn(\n(connects|dbn)_(nc|mix))*",
        # RNApolis: a line for each class of pair, of which cis Watson-Crick is the secondary structure
        r"(?P<answer>)cWW(\n(?!cWW)[ct][WHS]{2})+",
        # Stockholm: a sequence's own structure, and the consensus
        r"(?P<answer>)#=GR SS\n#=GC SS_cons",
    )
]


def entries(records: Iterable[Record]) -> list[list[Record]]:
    """The candidates that one place in a file gives for one RNA, such as a record's lines or a row's cells."""
    return [list(entry) for _, entry in groupby(records, lambda record: (record.id, record.where))]


def choose(candidates: Sequence[Record], options: ReadOptions) -> Record:
    """The structure that counts: the one that the user names, that all agree on, that a program's layout marks, or
    that has the lowest energy. Otherwise it refuses, and lists them. The one that it takes may have a fault.
    """
    if len(candidates) == 1 and options.structure is None:
        return candidates[0]
    places = entries(candidates)
    if 1 < len(places) < len(candidates):  # several places, each with its own alternatives
        first, *others = sorted((choose(entry, options) for entry in places), key=lambda one: not one.fault)
        if not first.fault and (other := first.first_unlike(others)):
            raise UserError(f"{first.where} and {other.where} give one RNA different structures; keep only one of them")
        return first
    if options.structure is not None:
        chosen = _named(candidates, options.structure)
    elif (chosen := _agreed(candidates)) is None and len(places) == 1:
        chosen = _by_layout(candidates, options) or _by_energy(candidates)
    if chosen is None:
        raise UserError(_refusal(candidates, options))
    return chosen


def _agreed(candidates: Sequence[Record]) -> Record | None:
    first = next(iter(candidates), None)
    return first if all(first and first.agrees_with(other) for other in candidates[1:]) else None


def _named(candidates: Sequence[Record], which: int | str) -> Record | None:
    match which:
        case "first":
            return candidates[0]
        case "last":
            return candidates[-1]
        case int():
            return candidates[which - 1] if which <= len(candidates) else None
        case "lowest":
            ranked = sorted((one for one in candidates if one.energy is not None), key=lambda one: one.energy or 0)
            return ranked[0] if len(ranked) == len(candidates) else _agreed(candidates)
        case "joined":
            pairs = as_pairs(np.concatenate([one.pairs for one in candidates]))
            return next((one for one in candidates if one.fault), replace(candidates[0], pairs=pairs))
    word = re.compile(rf"(?<![^\W_]){re.escape(which)}(?![^\W_])", re.IGNORECASE)
    files = [one.where.rpartition(", line ")[0] for one in candidates]
    return _agreed(
        [one for one in candidates if one.label.lower() == which.lower()]
        or [one for one in candidates if word.search(f"{one.title} {one.label}")]
        or [one for one, file in zip(candidates, files, strict=True) if word.search(file) and len(set(files)) > 1]
    )


def _by_layout(candidates: Sequence[Record], options: ReadOptions) -> Record | None:
    labels = "\n".join(one.label for one in candidates)
    if names_the_truth(labels) and not options.reads_predictions:  # then the program's answer is hardly the reference
        return None
    fit = next(filter(None, (layout.fullmatch(labels) for layout in _LAYOUTS)), None)
    if not fit:
        return None
    index = labels.count("\n", 0, fit.start("answer"))
    answer, following = candidates[index], candidates[min(index + 1, len(candidates) - 1)]
    # An ensemble's line has an energy below any structure's, and symbols of its own, or else a centroid follows it.
    if following.label.startswith("[") and not (following.fault or "{" in labels or answer.agrees_with(following)):
        return None
    return answer


def _by_energy(candidates: Sequence[Record]) -> Record | None:
    """The lowest in energy, or None unless all are labelled alike: one may be an ensemble's energy, or the truth's."""
    energies = [one.energy for one in candidates if one.energy is not None]
    in_titles = not any(one.label for one in candidates)  # as RNAstructure and mfold write them, best first
    if in_titles and energies:
        energies = [one.energy or 0.0 for one in candidates if one.energy is not None or not len(one.pairs)]
    if len(energies) < len(candidates):
        return None
    lowest = min(energies)
    best = candidates[energies.index(lowest)]
    wordings = [re.sub(r"[-+−\d\s.,]", "", one.title + one.label) for one in candidates]
    if len(set(wordings)) > 1 and (best is not candidates[0] or re.search(r"\w", wordings[0])):
        return None
    falling = energies[0] > 0 and energies == sorted(energies, reverse=True)  # as scores do
    if in_titles:
        return candidates[0] if falling and lowest > 0 else best
    if (lowest >= 0 or falling) and len(best.pairs):  # no structure beats the open chain's 0 with these
        return None
    return _agreed([one for one, energy in zip(candidates, energies, strict=True) if energy == lowest])


def _refusal(candidates: Sequence[Record], options: ReadOptions) -> str:
    first = candidates[0]
    flag = "--structure" if options.reads_predictions else "--reference-structure"
    cause = f"it has {len(candidates)} structures that differ, and one of them may be the truth or a constraint"
    if options.structure is not None:
        cause = f"structure = {options.structure!r} does not pick out one of its structures"
    lines = [f"{first.where}: {cause}:"]
    lines += [f"  {number}. {_shown(one, first)}" for number, one in enumerate(candidates[:_MOST_SHOWN], 1)]
    if len(candidates) > _MOST_SHOWN:
        lines.append(f"  and {len(candidates) - _MOST_SHOWN} more")
    lines.append(
        f"Say which counts with {flag} (the config key structure): first, last, lowest, its number or its label."
    )
    if not any(one.line for one in candidates):
        lines.append(f"In a table, {flag.replace('structure', 'column')} structure=NAME does so too.")
    paired = [one.pairs for one in candidates if len(one.pairs)]
    if len(paired) > 1 and not has_several_partners(np.concatenate(paired)):
        lines.append(f"No base is paired twice, so they may be layers of one structure: {flag} joined reads them so.")
    return "\n".join(lines)


def _shown(candidate: Record, first: Record) -> str:
    length = max(candidate.length or first.length or 0, candidate.reach)
    structure = to_compact(candidate.pairs, length)
    shown = candidate.fault.removeprefix(f"{candidate.where}: ") or structure[:60] + "…" * (len(structure) > 60)
    place = candidate.where if candidate.where != first.where else candidate.line and f"line {candidate.line}"
    energy = candidate.energy is not None and not candidate.label and f"energy {candidate.energy:g}"
    about = [place, *(repr(text[:60]) for text in (candidate.title, candidate.label) if text), energy]
    return f"{shown}  ({', '.join(str(part) for part in about if part)})"
