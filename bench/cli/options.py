"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

RESULTS = Path("results")
SITE = Path("site")

ConfigFile = Annotated[Path | None, Option("--config", "-c", help="A config file; ./bench.toml if there is one.")]
Results = Annotated[Path, Option(help="The results folder.")]
DataDir = Annotated[Path | None, Option(envvar="BENCH_DATA_DIR", help="Searched before anything is downloaded.")]
Jobs = Annotated[int | None, Option(min=1, help="How many to run at once; by default, as many as the machine fits.")]
TaskName = Annotated[str, Argument(metavar="TASK", help="A built-in task, or one in the config.")]
WithReference = Annotated[bool, Option("--with-reference", help="Add the results that come with bench.")]
PerFamily = Annotated[int, Option(min=1, help="RNAs in each family's seeded sample.")]
Full = Annotated[bool, Option("--full", help="Use every RNA instead of a sample.")]
