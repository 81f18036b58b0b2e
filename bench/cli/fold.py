"""bench fold"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from bench.cli.options import ConfigFile, Jobs
from bench.errors import UserError

if TYPE_CHECKING:
    from bench.api.folding import Folded

_FORMAT_OF = {".ct": "ct", ".bpseq": "bpseq", ".dbn": "dbn", ".db": "dbn", ".dot": "dbn"}


def command(
    rnas: Annotated[str, Argument(metavar="SEQUENCE_OR_FILE", help="An RNA's bases, a file such as FASTA, or -.")],
    model: Annotated[list[str] | None, Option(help="By default rnafold. Repeat it to see where models agree.")] = None,
    reactivity: Annotated[Path | None, Option(metavar="FILE", help="SHAPE data; rnafold-shape uses it.")] = None,
    alignment: Annotated[
        Path | None, Option(metavar="FILE", help="The RNA with its relatives, for rnaalifold.")
    ] = None,
    known: Annotated[Path | None, Option(metavar="FILE", help="Known structures, for copy-or-fold.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Save the structures, as .ct, .bpseq or .dbn.")] = None,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Draw the arcs; several RNAs get a file each.")] = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
) -> None:
    """Fold your own RNAs, and print their dot-brackets."""
    from bench.api.folding import fold
    from bench.atomic import write_new
    from bench.hashing import slug
    from bench.workers import cores

    if out and out.suffix.lower() not in _FORMAT_OF:
        raise UserError(f"{out}: end the name in .ct, .bpseq or .dbn, which chooses the format")
    if svg and svg.suffix.lower() != ".svg":
        raise UserError(f"{svg}: a diagram is saved as SVG, so end the name in .svg")
    inputs = {"reactivity": reactivity, "alignment": alignment, "known": known}
    source = "/dev/stdin" if rnas == "-" else rnas
    folded = fold(source, model or (), config=config, jobs=jobs or cores(), **inputs)
    models = {name for rna in folded for name in rna.pairs | rna.notes}
    for rna in folded:
        _print(rna, with_names=len(models) > 1)
    files = {out: _saved(folded, out, with_names=len(models) > 1)} if out else {}
    for rna in folded if svg else ():
        assert svg
        files[svg.with_stem(f"{svg.stem}-{slug(rna.id)}") if len(folded) > 1 else svg] = rna.svg()
    write_new(files)
    raise Exit(1 if any(len(rna.pairs) < len(models) for rna in folded) else 0)


def _print(rna: "Folded", *, with_names: bool) -> None:
    """With one model it is a plain dot-bracket file. Notes stay out of what is piped."""
    from bench.structure import to_brackets

    echo(f">{rna.id}\n{rna.sequence}")
    for name, brackets in rna.brackets.items():
        echo(f"{brackets} {name}" if with_names else brackets)
    if len(rna.pairs) > 1:
        in_any = len({tuple(pair) for pairs in rna.pairs.values() for pair in pairs.tolist()})
        echo(f"{to_brackets(rna.agreed, len(rna.sequence))} agreed: {len(rna.agreed)} of {in_any} pairs")
    for name, note in rna.notes.items():
        echo(f"{rna.id}, {name}: {note}", err=True)


def _saved(folded: "list[Folded]", path: Path, *, with_names: bool) -> str:
    from bench.structure import Rna
    from bench.structure.writers import WRITERS

    format = _FORMAT_OF[path.suffix.lower()]
    rows = [(rna, name, pairs) for rna in folded for name, pairs in rna.pairs.items()]
    if format == "bpseq" and len(rows) > 1:
        raise UserError(f"{path}: BPSEQ holds one structure, and there are {len(rows)}; save them as .ct or .dbn")
    records = (Rna(f"{rna.id}/{name}" if with_names else rna.id, rna.sequence, pairs) for rna, name, pairs in rows)
    return "".join(map(WRITERS[format], records))
