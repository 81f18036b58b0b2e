"""One model against others, corrected over just those comparisons: those that the user names, or its rivals."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from bench.analysis.board import Board, by_name
from bench.analysis.exposure import training_set_of
from bench.analysis.sources import read_boards
from bench.analysis.views import View, comparable
from bench.errors import UserError, unknown
from bench.results.reference import reference_store
from bench.results.schema import Result
from bench.results.store import Store


@dataclass(frozen=True)
class Contest:
    board: Board
    view: View
    model: Result
    others: list[Result]

    def without_leaked(self) -> "Contest":
        """The same, less every RNA that the training of any of its models is known to leak."""
        results = self.model, *self.others
        leaks = [self.board.exposure(result).leaked for result in results]
        auditable = any(one.training_set or (not one.model.built_in and training_set_of(one)) for one in results)
        if auditable and all(leaked is None for leaked in leaks):
            raise UserError(
                "none of these models has had its training sequences audited; give them with `bench evaluate "
                "--trained-on FILE` or as `training_sequences` in the config, or run `bench audit` for the task's own"
            )
        return replace(self, board=self.board.without({name for leaked in leaks for name in leaked or ()}))


def named_contest(
    store: Store,
    task: str,
    name: str,
    other_names: Sequence[str],
    *,
    scoring: str | None,
    mean: str | None,
    reference: bool,
) -> Contest:
    """With no `other_names`, against every comparable, complete result on the model's leaderboard."""
    boards = read_boards(store, [task], with_reference=reference)
    stored = by_name([result for board in boards for result in board.results])
    for wanted in (name, *other_names):
        if wanted not in stored:
            shipped = not reference and reference_store().result_path(task, wanted).is_file()
            hint = f"no result for {wanted!r}; --with-reference adds it"
            raise UserError(f"{store.root / task}: {hint if shipped else unknown('model', wanted, stored)}")
        if stored[wanted].partial:
            raise UserError(f"{wanted} has folds missing on {task}, so it cannot be compared yet")
    board = next(board for board in boards if name in by_name(board.results))
    if name in other_names:
        raise UserError("name two different models")
    if elsewhere := [other for other in other_names if other not in by_name(board.results)]:
        raise UserError(f"{name} and {elsewhere[0]} were tested on different RNAs")
    model, view = stored[name], board.view(scoring, mean)
    others = [stored[other] for other in dict.fromkeys(other_names)] or board.peers(model)
    if not others:
        hint = "" if reference else "; --with-reference adds the results that come with bench"
        raise UserError(f"no other model of its kind was tested on the RNAs that {name} was{hint}")
    if not scoring and all(comparable(one, model) for one in others):
        view = board.ranked_by(model, view)
    return Contest(board, view, model, others)


def standing(board: Board, name: str, left_out: Collection[str] = ()) -> Contest:
    """The best is the best on the RNAs that are left, so it can be another model once some are left out."""
    board = board.without(left_out) if left_out else board
    model = by_name(board.results)[name]
    others = by_name(list(rivals(board, model).values()))
    return Contest(board, board.ranked_by(model, board.headline), model, list(others.values()))


def rivals(board: Board, model: Result) -> dict[str, Result]:
    """By what each is to the model. One result can be two of these."""
    view = board.ranked_by(model, board.headline)
    peers = (one for one in board.ranked if one is not model and comparable(one, model))
    found = {
        "the best other model": max(peers, key=lambda one: board.score(one, view) or 0, default=None),
        "the same program from the sequence alone": board.sequence_only(model),
    }
    if view == board.headline:
        found["the baseline"] = board.with_role("baseline", ranked=False)
        found["the lookup baseline"] = board.with_role("lookup-baseline", ranked=False)
    return {part: result for part, result in found.items() if result and result is not model}
