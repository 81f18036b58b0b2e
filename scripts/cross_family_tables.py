"""Print the tables of docs/studies/cross-family.md from results/ and the structures beside them."""

from pathlib import Path

import numpy as np

from bench.analysis.board import Board, boards, by_name
from bench.analysis.breakdowns import groups_by
from bench.analysis.gaps import counterparts, family_gaps
from bench.results.schema import Result
from bench.results.store import Store
from bench.scoring.counts import Values
from bench.scoring.paired import difference
from bench.scoring.probabilities import roc_auc
from bench.structure import Rna
from bench.structure.dotbracket import from_compact
from bench.structure.pairs import letters, shadow
from bench.wording.numbers import number, p_value, signed

# Szikszai et al. 2022: RNAstructure F1, k-fold AUC and F1, family-fold AUC and F1,
# and the family-fold F1 of MXfold2 and of UFold.
PAPER = {
    "5S rRNA": (0.63, 0.95, 0.94, 0.72, 0.46, 0.54, 0.53),
    "SRP": (0.64, 0.88, 0.81, 0.73, 0.50, 0.50, 0.26),
    "tRNA": (0.80, 0.97, 0.97, 0.79, 0.65, 0.64, 0.26),
    "tmRNA": (0.43, 0.82, 0.64, 0.68, 0.41, 0.46, 0.40),
    "RNase P": (0.55, 0.81, 0.66, 0.71, 0.48, 0.51, 0.41),
    "group I intron": (0.53, 0.73, 0.53, 0.72, 0.49, 0.45, 0.45),
    "16S rRNA": (0.58, 0.77, 0.60, 0.72, 0.48, 0.55, 0.41),
    "telomerase": (0.50, 0.76, 0.61, 0.68, 0.45, 0.34, 0.80),
    "23S rRNA": (0.73, 0.79, 0.68, 0.73, 0.54, 0.64, 0.45),
    "family mean": (0.60, 0.83, 0.72, 0.72, 0.50, 0.51, 0.44),
}


def shadow_aucs(rnas: list[Rna], scores: list[Values]) -> Values:
    """NaN for an RNA with no pairs."""
    values = [roc_auc(shadow(rna.pairs, len(rna.sequence)), score) for rna, score in zip(rnas, scores, strict=True)]
    return np.array(values, dtype=float)


def folded_aucs(store: Store, result: Result, rnas: list[Rna]) -> Values:
    """The AUC of the predicted structure's own shadow, which is 0 or 1 at each base."""
    structures = zip(rnas, store.predicted(result).structure, strict=True)
    return shadow_aucs(rnas, [shadow(from_compact(one), len(rna.sequence)).astype(float) for rna, one in structures])


def base_only_aucs(rnas: list[Rna], members: dict[str, np.ndarray]) -> Values:
    """The AUC of knowing only how often each of A, C, G and U is paired in the other families."""
    values = np.empty(len(rnas))
    for inside in members.values():
        train, test = [rnas[at] for at in np.delete(np.arange(len(rnas)), inside)], [rnas[at] for at in inside]
        bases = np.concatenate([letters(rna.sequence) for rna in train])
        paired = np.concatenate([shadow(rna.pairs, len(rna.sequence)) for rna in train])
        rate = np.bincount(bases, paired, 256) / np.maximum(1, np.bincount(bases, minlength=256))
        values[inside] = shadow_aucs(test, [rate[letters(rna.sequence)] for rna in test])
    return values


def complete(store: Store, board: Board, model: str) -> Result:
    result = next((result for result in board.ranked if result.model.name == model), None)
    if result is None or not store.predicted(result):
        raise SystemExit(f"{board.name} / {model} lacks folds or structures: run `bench run-all --suite cross-family`")
    return result


def tested(mean: float, p: float) -> str:
    return f"{signed(mean, 2)} ({p_value(p)})"


def show(columns: dict[str, list[str]]) -> None:
    rows = [list(columns), ["---"] * len(columns), *zip(*columns.values(), strict=True)]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), end="\n\n")


def main() -> None:
    store = Store(Path("results"))
    ((seen, unseen),) = counterparts([board for board in boards(store.results()) if board.task.dataset == "archiveii"])
    results = {
        (board, model): complete(store, board, model)
        for board in (seen, unseen)
        for model in ("rnafold", "shadow-cnn", "one-hot-3")
    }
    rnas = store.references(unseen.task).rnas()
    members, families = groups_by(unseen, "family"), list(PAPER)[:-1]

    def means(values: Values, quoted: int | None = None) -> list[str]:
        """Each family's mean and the mean of those, beside a column of PAPER."""
        by_family = [float(np.nanmean(values[members[family]])) for family in families]
        cells = [number(value, 2) for value in [*by_family, float(np.mean(by_family))]]
        if quoted is None:
            return cells
        return [f"{cell} ({paper[quoted]:.2f})" for cell, paper in zip(cells, PAPER.values(), strict=True)]

    def f1(board: Board, model: str) -> Values:
        return board.by_rna(by_name(board.results)[model], "bp_f1_slip")

    show(
        {
            "family": list(PAPER),
            "baseline": means(f1(unseen, "rnafold"), 0),
            "`shadow-cnn`, k-fold": means(f1(seen, "shadow-cnn"), 2),
            "`shadow-cnn`, family-fold": means(f1(unseen, "shadow-cnn"), 4),
            "MXfold2, family-fold": means(f1(unseen, "published-mxfold2"), 5),
            "UFold, family-fold": means(f1(unseen, "published-ufold"), 6),
            "`one-hot-3`, k-fold": means(f1(seen, "one-hot-3")),
            "`one-hot-3`, family-fold": means(f1(unseen, "one-hot-3")),
        }
    )

    of_family = {gap["family"]: gap for gap in family_gaps(seen, unseen, results[unseen, "shadow-cnn"], "slip")}
    gaps, groups = [of_family[family] for family in families], [members[family] for family in families]
    leads = [difference(f1(seen, "shadow-cnn")[inside], f1(seen, "rnafold")[inside]) for inside in groups]
    show(
        {
            "family": families,
            "RNAs": [f"{gap['n']:,}" for gap in gaps],
            "k-fold − baseline": [tested(lead.mean, lead.p) for lead in leads],
            "family-fold − baseline": [tested(gap["over_baseline_mean"], gap["over_baseline_p"]) for gap in gaps],
            "F1 drop": [tested(gap["drop_mean"], gap["drop_p"]) for gap in gaps],
            "AUC drop": [tested(gap["auc_drop_mean"], gap["auc_drop_p"]) for gap in gaps],
        }
    )

    aucs = {"family": list(PAPER)}
    for board, split, quoted in ((seen, "k-fold", 1), (unseen, "family-fold", 3)):
        aucs[f"{split}, network"] = means(board.by_rna(results[board, "shadow-cnn"], "shadow_auc"))
        aucs[f"{split}, folded"] = means(folded_aucs(store, results[board, "shadow-cnn"], rnas), quoted)
    aucs["`rnafold`, folded"] = means(folded_aucs(store, results[unseen, "rnafold"], rnas))
    show(aucs | {"base only": means(base_only_aucs(rnas, members))})


if __name__ == "__main__":
    main()
