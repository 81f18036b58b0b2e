import pytest
from helpers import TOY_TASK, result, rna, run_config

from bench.data.homology import copied_pairs
from bench.models.base import Context
from bench.models.baselines import vienna
from bench.models.registry import make_models
from bench.structure import Query, to_brackets

TEMPLATE = rna("((((.[[..))))..]]", "GGCAUCCAAUGCCAAGG")


def copied(template, sequence):
    return to_brackets(copied_pairs(template, sequence), len(sequence))


def answers(name, templates, *sequences):
    model = make_models(name, {})[name]
    model.fit(templates, [], Context())
    found = model.predict([Query("q", sequence) for sequence in sequences], Context())
    return [to_brackets(one.pairs, len(sequence)) for one, sequence in zip(found, sequences, strict=True)]


@pytest.mark.parametrize(
    ("sequence", "structure"),
    [
        ("GGCAUCCAAUGCCAAGG", "((((.[[..))))..]]"),
        ("GGCAUCCAAUGCCAUUUAGG", "((((.[[..)))).....]]"),  # an insertion moves the pairs after it
        ("GACAUCCAAUGCCAAGG", "(.((.[[..)).)..]]"),  # AC is no pair
        ("GGUAUCCAAUGCCAAGG", "((((.[[..))))..]]"),  # UG is one
        ("GGCAUCCAAUGCC", "((((.....))))"),  # pairs that have lost a base
    ],
)
def test_pairs_follow_the_alignment(sequence, structure):
    assert copied(TEMPLATE, sequence) == structure


def test_a_copied_hairpin_keeps_a_loop_of_three():
    assert copied(rna("(((((....)))))", "GCGGGAAAACCCGC"), "GCGGGAACCCGC") == "((((....))))"


def test_the_best_aligned_of_the_nearest_is_copied():
    sequence = "GCGUAAGCUGGCCGAA"
    nearer = rna("." * 16, "GCAUAAGCAGGCCUAA")  # three substitutions: 26 - 3
    aligned = rna("((....))" + "." * 12, sequence + "UUUU")  # four edits in one gap: 32 - 8
    assert answers("copy-nearest", [nearer, aligned], sequence) == ["((....))........"]


def test_copy_or_fold_folds_only_what_aligns_badly_and_only_once(monkeypatch):
    stranger, folded, fold = "CUCUCUCUGAAAAGAGAGAG", [], vienna.fold
    monkeypatch.setattr(vienna, "fold", lambda sequence, *how: folded.append(sequence) or fold(sequence, *how))
    for _ in range(2):
        found = answers("copy-or-fold", [TEMPLATE], TEMPLATE.sequence, stranger)
        assert found == ["((((.[[..))))..]]", "((((((((....))))))))"]
    assert folded == [stranger]


def test_they_use_the_whole_training_split_whatever_the_cap(toy):
    run_config(TOY_TASK + "[models.copy-nearest]\n")
    whole = result("copy-nearest")
    run_config(TOY_TASK + "train_size = 2\n[models.copy-nearest]\n", "--force")
    assert result("copy-nearest")["rnas"] == whole["rnas"] and whole["training_set"] == "pool"
