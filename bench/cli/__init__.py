"""The `bench` command. Each command parses, calls and prints; it imports its work only when it runs."""

import atexit
import gc
import io
import sys
from collections.abc import Iterable
from importlib import import_module

import typer

from bench.errors import UserError

# In the order of --help. Each is the function `command` in the file of its name.
COMMANDS = (
    *("fold", "score", "evaluate", "init", "run-all", "cost", "compare", "table", "build-site", "serve", "publish"),
    *("restore", "remove", "verify", "export", "audit", "nudge-sweep", "grid-search", "list"),
)


def application(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        help="Benchmark RNA secondary structure prediction, and publish the results as a static site.",
        callback=lambda: None,  # so that a lone command is still called by its name
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in commands:
        app.command(name)(import_module(f"bench.cli.{name.replace('-', '_')}").command)
    return app


def main() -> None:
    # Imports make many objects and little garbage. Searching them for cycles, then and at exit, slows a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # an id may hold letters that the terminal's encoding lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    named = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        application(named or COMMANDS)(prog_name="bench")
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
