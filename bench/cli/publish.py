"""bench publish"""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from bench.cli.options import RESULTS, ConfigFile, Results, WithReference
from bench.errors import UserError


def command(
    results: Results = RESULTS,
    branch: Annotated[str, Option(help="The branch that GitHub Pages serves.")] = "gh-pages",
    remote: Annotated[str, Option(help="Where --push goes.")] = "origin",
    push: Annotated[bool, Option("--push", help="Push the branch too.")] = False,
    allow_removal: Annotated[
        bool, Option("--allow-removal", help="Replace a site that has tasks or models which this one lacks.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check and list what would be published, and stop.")] = False,
    with_reference: WithReference = False,
    config: ConfigFile = None,
) -> None:
    """Build the site and commit it to gh-pages, leaving the work tree alone."""
    from tempfile import TemporaryDirectory

    from bench.api.publishing import Privacy
    from bench.report.publishing.branch import Update, check_repository
    from bench.report.publishing.contents import contents, in_words
    from bench.report.site import build
    from bench.results.store import Store

    check_repository(branch)
    store = Store(results)
    if not store.result_paths():
        raise UserError(f"{results}: no results to publish")
    privacy = Privacy(store, config)
    privacy.check_consent()
    with TemporaryDirectory() as site:
        build(store, Path(site), with_reference=with_reference, restrict=privacy.enforce)
        update = Update(Path(site), branch, remote, fetch=push)
    lost = ", ".join(update.lost())
    if lost and not allow_removal:
        raise UserError(
            f"the site on {branch} would lose {lost}; check --results and --with-reference, "
            "or add --allow-removal to replace it anyway"
        )
    if push:
        update.check_unpushed_history()
    echo("\n  ".join(["The site holds:", *in_words(contents(update.tree))]))
    if lost:
        echo(f"It no longer holds {lost}.")
    if dry_run:
        echo("Nothing was committed.")
        return
    echo(f"Committed the site to {branch}." if update.commit() else f"{branch} already holds this site.")
    if push:
        update.push()
    echo(f"Pushed it to {remote}." if push else "Nothing was pushed; --push does that.")
    if warning := update.history_warning():
        echo(warning)
