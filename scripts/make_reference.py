"""Write docs/reference/ from the source: docstrings, the commands' help, and the comment on each config field.

Run it after changing any of those. It also names the config keys that have no comment.
"""

import ast
import inspect
import io
import json
import pkgutil
import re
import sys
import textwrap
import tokenize
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

import bench
from bench.cli import application
from bench.data.task_settings import TaskSettings
from bench.models.base import Model
from bench.models.registry import KINDS
from bench.probe.settings import ProbeSettings
from bench.results.schema import Result

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
GENERATED = "<!-- scripts/make_reference.py writes this page from the source. Edit that, not this. -->"
TYPES = {bool: "true or false", int: "integer", float: "number", str: "text", Path: "path"}
# These two are taken out of a model's table before it is checked, so they are no fields.
OTHER_KEYS = [
    ["`only_tasks`", "list of text", "", "Runs it on just these tasks."],
    ["`checkpoints`", "text", "", "A glob. Each match gives a result `NAME-stepN`, from the last number in its name."],
]


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]]) if lines[1:] else ""


@cache
def comments(owner: type) -> dict[str, str]:
    """By field of the class itself: the comment just above it, and the one at the end of its line."""
    source = textwrap.dedent(inspect.getsource(owner))
    tokens = [one for one in tokenize.generate_tokens(io.StringIO(source).readline) if one.type == tokenize.COMMENT]
    text = {one.start[0]: re.sub(r"# (noqa|type:).*", "", one.string).lstrip("# ").strip() for one in tokens}
    alone = {one.start[0] for one in tokens if one.line.lstrip().startswith("#")}
    found = {}
    for node in ast.iter_child_nodes(ast.parse(source).body[0]):
        if isinstance(node, ast.AnnAssign):
            first = node.lineno
            while first - 1 in alone:
                first -= 1
            lines = range(first, (node.end_lineno or first) + 1)
            found[ast.unparse(node.target)] = " ".join(filter(None, map(text.get, lines)))
    return found


def comment(owner: type, name: str) -> str:
    """As a sentence. A field that is declared again keeps the comment of its base, unless it has its own."""
    bases = (base for base in owner.__mro__ if base.__module__.startswith("bench."))
    text = next(filter(None, (comments(base).get(name) for base in bases)), "")
    return text and text[0].upper() + text[1:].removesuffix(".") + "."


def docstring(documented: object) -> str:
    """From NumPy's style to Markdown."""
    summary, *sections = re.split(r"^([A-Z][\w ]+)\n-{3,}\n", inspect.getdoc(documented) or "", flags=re.MULTILINE)
    parts = [summary.strip()]
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title in ("Parameters", "Returns", "Raises", "Attributes", "Yields"):
            entries = (entry.partition("\n") for entry in re.split(r"\n+(?=\S)", body.strip()))
            body = "\n".join(f"- `{name}`{text and ': '}{' '.join(text.split())}" for name, _, text in entries)
        parts += [f"**{title}**", body.strip()]
    return re.sub(r"^ *>>> .*(\n.+)*", lambda example: f"```pycon\n{example[0]}\n```", "\n\n".join(parts), flags=re.M)


def signature(name: str, function: Any) -> str:
    """With the defaults, and without the types, which the docstring gives in words."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([one.replace(annotation=one.empty) for one in parameters if one.name != "self"])
    return f"```text\n{textwrap.fill(f'{name}{bare}', 110, subsequent_indent='    ')}\n```"


def python_page() -> Iterator[str]:
    yield "# The Python API"
    yield "Everything here is an attribute of `bench`, except `Result`. [Python](../python.md) shows how to use it."
    for name, public in [*((name, getattr(bench, name)) for name in bench.__all__), ("Result", Result)]:
        yield f"## {name}"
        yield "" if inspect.isclass(public) else signature(f"bench.{name}", public)
        yield docstring(public)
    for method in (Result.headline, Result.metric, Result.estimate, Result.frame):
        yield from (f"### Result.{method.__name__}", signature(f"result.{method.__name__}", method), docstring(method))


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield "`bench COMMAND --help` prints the same."
    group: Any = typer.main.get_command(application())
    for name, command in group.commands.items():
        rows, usage = [], f"bench {name}"
        for one in (one for one in command.params if not one.hidden):
            names = ", ".join([*one.opts, *one.secondary_opts])
            if one.param_type_name == "argument":
                names = one.metavar or one.name.upper() + "..." * (one.nargs == -1)
                usage += f" {names}" if one.required or names.startswith("[") else f" [{names}]"
            elif not one.is_flag:
                names += " " + (one.metavar or one.name.upper())
            stated = one.default is not None and one.default is not False and one.default != ""
            rows.append([f"`{names}`", "required" if one.required else f"`{one.default}`" * stated, one.help or ""])
        yield from (f"## {name}", f"`{usage}`", inspect.cleandoc(command.help))
        yield table(["argument or option", "default", "meaning"], rows)


def in_words(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return in_words(arguments[0])
    if origin is Literal:
        return ", ".join(f"`{json.dumps(value)}`" for value in arguments)
    if origin in (Union, UnionType):
        return "; ".join(dict.fromkeys(in_words(one) for one in arguments if one is not NoneType))
    if origin in (list, tuple, set, frozenset):
        return f"list of {in_words(arguments[0])}"
    return TYPES.get(annotation, "table")


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    return "" if value in (None, "", [], {}, ()) or isinstance(value, BaseModel) else f"`{json.dumps(value)}`"


def tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if get_origin(annotation) is None and inspect.isclass(annotation) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from tables_in(argument)


def key_rows(settings: type[BaseModel], prefix: str = "") -> Iterator[list[str]]:
    """The class's own keys first, then those that it inherits."""
    declared = dict.fromkeys(name for base in settings.__mro__ for name in inspect.get_annotations(base))
    for name in filter(settings.model_fields.__contains__, declared):
        field = settings.model_fields[name]
        yield [f"`{prefix}{field.alias or name}`", in_words(field.annotation), default(field), comment(settings, name)]
        for inner in tables_in(field.annotation):
            yield from key_rows(inner, f"{prefix}{name}.")


def config_tables() -> dict[str, list[list[str]]]:
    """By heading. A kind lists only the keys in which it differs from every model."""
    common = list(key_rows(Model))
    found = {"Tasks": list(key_rows(TaskSettings)), "Every model": common + OTHER_KEYS}
    for kind, target in sorted(KINDS.items()):
        rows = key_rows(pkgutil.resolve_name(target))
        found[f'`kind = "{kind}"`'] = [row for row in rows if row not in common and row[0] != "`kind`"]
    return found | {"The probe": list(key_rows(ProbeSettings))}


def config_page() -> Iterator[str]:
    yield "# Config keys"
    yield (
        "The keys of `[tasks.NAME]`, `[models.NAME]` and `[probe]`. A model takes those of [every model](#every-model) "
        "and those of its kind.\n[Configuration](../configuration.md) shows a whole file."
    )
    for heading, rows in config_tables().items():
        yield from (
            f"## {heading}",
            table(["key", "takes", "default", "meaning"], rows) or "It has no keys of its own.",
        )


def pages() -> dict[str, str]:
    written = {"python.md": python_page(), "commands.md": commands_page(), "config.md": config_page()}
    return {name: "\n\n".join(filter(None, [GENERATED, *parts])) + "\n" for name, parts in written.items()}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
    for heading, rows in config_tables().items():
        if bare := [row[0] for row in rows if not row[-1]]:
            print(f"{heading}: no comment on {', '.join(bare)}", file=sys.stderr)


if __name__ == "__main__":
    main()
