"""Print the tables of docs/cross-family.md from results/ and the structures beside them."""

from pathlib import Path

import numpy as np

from bench.report.gaps import family_gaps, fold_pairs
from bench.report.text import number, p_value, signed
from bench.results.board import Board, boards
from bench.results.store import Store
from bench.scoring.metrics import roc_auc
from bench.scoring.paired import Difference, difference
from bench.structure import Rna
from bench.structure.pairs import letters, shadow

# Szikszai et al. 2022: RNAstructure F1, k-fold AUC and F1, family-fold AUC and F1.
PAPER = {
    "5S rRNA": (0.63, 0.95, 0.94, 0.72, 0.46),
    "SRP": (0.64, 0.88, 0.81, 0.73, 0.50),
    "tRNA": (0.80, 0.97, 0.97, 0.79, 0.65),
    "tmRNA": (0.43, 0.82, 0.64, 0.68, 0.41),
    "RNase P": (0.55, 0.81, 0.66, 0.71, 0.48),
    "group I intron": (0.53, 0.73, 0.53, 0.72, 0.49),
    "16S rRNA": (0.58, 0.77, 0.60, 0.72, 0.48),
    "telomerase": (0.50, 0.76, 0.61, 0.68, 0.45),
    "23S rRNA": (0.73, 0.79, 0.68, 0.73, 0.54),
    "family mean": (0.60, 0.83, 0.72, 0.72, 0.50),
}


def base_only_auc(train: list[Rna], test: list[Rna]) -> float:
    """The AUC of a predictor that knows only how often each of A, C, G and U is paired in training."""
    bases = np.concatenate([letters(rna.sequence) for rna in train])
    paired = np.concatenate([shadow(rna.pairs, len(rna.sequence)) for rna in train])
    rate = np.bincount(bases, paired, 256) / np.maximum(1, np.bincount(bases, minlength=256))
    values = [roc_auc(shadow(rna.pairs, len(rna.sequence)), rate[letters(rna.sequence)]) for rna in test]
    return float(np.mean([value for value in values if value is not None]))


def tested(difference: Difference | None) -> str:
    return f"{signed(difference.mean, 2)} ({p_value(difference.p)})" if difference else "–"


def show(header: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), end="\n\n")


def main() -> None:
    store = Store(Path("results"))
    ((seen, unseen),) = fold_pairs([board for board in boards(store.results()) if board.task.dataset == "archiveii"])
    rnas = store.references(unseen.task).rnas()
    labels = dict(zip(unseen.widest.families.name, unseen.widest.families.label, strict=True))
    family_of = [labels[name] for name in unseen.families]

    def column(board: Board, model: str, field: str) -> dict[str, float]:
        result = next(result for result in board.results if result.model.name == model)
        if result.partial and board is seen:  # no family is whole yet
            return {}
        values = dict(zip(result.families.label, getattr(result.families, field), strict=True))
        return values if result.partial else values | {"family mean": np.mean(list(values.values()))}

    ours = [column(unseen, "rnafold", "f1_slip")]
    ours += [column(board, "shadow-cnn", field) for board in (seen, unseen) for field in ("auc", "f1_slip")]
    rows = [
        [family, *(f"{number(one.get(family), 2)} ({figure:.2f})" for one, figure in zip(ours, paper, strict=True))]
        for family, paper in PAPER.items()
    ]
    show(["family", "baseline F1", "k-fold AUC", "k-fold F1", "family-fold AUC", "family-fold F1"], rows)

    cnn = next(result for result in unseen.results if result.model.name == "shadow-cnn")
    gaps = {gap.family: gap for gap in family_gaps(seen, unseen, cnn, "slip")}
    rows = []
    for family in list(PAPER)[:-1]:
        inside = np.array(family_of) == family
        k_fold, baseline = (seen.scores[model]["slip"][inside] for model in ("shadow-cnn", "rnafold"))
        over = None if np.isnan(k_fold).any() else difference(k_fold, baseline, "rna")
        others = [getattr(gaps.get(family), name, None) for name in ("over_baseline", "drop", "auc_drop")]
        train, test = ([rna for rna, flag in zip(rnas, inside, strict=True) if flag == side] for side in (False, True))
        rows.append([family, f"{inside.sum():,}", *map(tested, [over, *others]), f"{base_only_auc(train, test):.2f}"])
    show(
        ["family", "RNAs", "k-fold − baseline", "family-fold − baseline", "F1 drop", "AUC drop", "base-only AUC"], rows
    )


if __name__ == "__main__":
    main()
