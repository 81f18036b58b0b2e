"""The `bench` command. Each command parses, calls and prints; it imports its work only when it runs."""

import io
import sys
from importlib import import_module

import typer

from bench.errors import UserError

# In the order of --help. Each is the function `command` in the file of its name.
COMMANDS = (
    *("fold", "score", "evaluate", "init", "run-all", "cost", "compare", "table", "build-site", "serve", "publish"),
    *("restore", "remove", "verify", "export", "audit", "nudge-sweep", "grid-search", "list"),
)

app = typer.Typer(
    help="Benchmark RNA secondary structure prediction, and publish the results as a static site.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in COMMANDS:
    app.command(name)(import_module(f"bench.cli.{name.replace('-', '_')}").command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id may hold letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="bench")
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
