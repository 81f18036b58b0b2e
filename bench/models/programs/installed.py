"""What `command` and `python` models share: where their code is installed, and what says that it has changed."""

import json
import os
import platform
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatch
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Self

from filelock import FileLock
from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from bench.atomic import write_atomically
from bench.cache import cache_dir
from bench.errors import UserError
from bench.hashing import digest, digest_matches, digest_named
from bench.models.base import Context, Model, Terms
from bench.models.programs.placeholders import check_placeholders, fill
from bench.models.programs.process import run_program
from bench.settings import ConfigPath
from bench.structure import Query

ADAPTERS = Path(__file__).parents[1] / "adapters"
PROGRAMS = "Scripts" if os.name == "nt" else "bin"  # the folder of an environment's programs

_INSTALL_SECONDS = 4 * 3600
_FINISHED = "bench-installed.json"  # written last, so a folder without it is never used
_BUILD_PRODUCTS = ("build", "*.egg-info")  # what installing a package leaves in its folder
# Any other path in a set-up command may be one that it makes, which would change the key as it ran.
_SET_UP_SCRIPTS = ("*.py", "*.sh", "*requirements*.txt")
# uv reads none of pip's settings, and whoever has set these needs them for any install.
_UV_NAMES = {"PIP_INDEX_URL": "UV_INDEX_URL", "PIP_FIND_LINKS": "UV_FIND_LINKS"}


class Installed(Model):
    """bench cannot see all that a user's code reads. So it keeps a result only if the user says what that rests on."""

    checkpoint_key = "checkpoint"

    revision: str = ""  # any text; its results are kept until you change it
    depends_on: list[str] = []  # files, folders or globs; its results are kept until one of them changes
    checkpoint: ConfigPath | None = None  # a command's {checkpoint}, or a class's argument; it depends on it too
    requires: list[str] = []  # packages, as pip takes them, for an environment of its own
    no_deps: list[str] = []  # packages to install there without their dependencies
    python: str | None = Field(None, pattern=r"^\d+\.\d+(\.\d+)?$")  # that environment's version; by default, bench's
    environment: ConfigPath | None = None  # the folder of an existing environment, in place of those three
    setup: list[str] | None = Field(None, min_length=1)  # a command to run once in the environment, after the install

    _folder: Path = PrivateAttr(default_factory=Path.cwd)

    @model_validator(mode="after")
    def _check_installation(self, info: ValidationInfo) -> Self:
        self._folder = Path(info.context or ".").absolute()
        if self.environment and (self.requires or self.no_deps or self.python):
            raise ValueError("bench installs nothing into an existing `environment`; give either that or `requires`")
        check_placeholders("setup", self.setup or [], {"adapters", "environment"})
        return self

    def terms(self) -> Terms:
        versioned = bool(self.revision or self.depends_on or self.checkpoint)
        return replace(super().terms(), project=os.path.abspath(self._folder), versioned=versioned, alone=True)

    def declared_hashes(self) -> list[str]:
        """For the key: what it depends on, the files that its installation names, and what an environment holds."""
        hashes = self._hashes_of_named_files()
        for pattern in [*self.depends_on, *([str(self.checkpoint)] if self.checkpoint else [])]:
            if not (found := digest_matches(pattern, self._folder)):
                raise UserError(f"it depends on {pattern!r}, and there is no such file or folder")
            hashes.append(found)
        return [*hashes, digest(installed_in(self.prefix()))] if self.environment else hashes

    def revision_with(self, hashes: list[str]) -> str:
        return f"{self.revision} files {digest(hashes)}".strip() if hashes else self.revision

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        return [f"It will {self._steps_in_words()}."] if self.installs and not self._is_built(self._home()) else []

    def set_up(self, context: Context) -> None:
        context.packages |= self.install(context)
        if self.environment:
            context.packages |= installed_in(self.prefix())

    # Its environment

    @property
    def installs(self) -> bool:
        """Whether bench builds an environment for it, or runs `setup` in an existing one."""
        return bool(self.requires or self.no_deps or self.python or self.setup)

    @property
    def runs_elsewhere(self) -> bool:
        return self.installs or self.environment is not None

    def prefix(self) -> Path:
        """The folder of the environment that it runs in, if it runs elsewhere."""
        if self.environment and not any((self.environment / programs).is_dir() for programs in ("bin", "Scripts")):
            raise UserError(f"{self.environment} is not an environment: give the folder that holds its bin/")
        return self.environment or self._home()

    def variables(self) -> dict[str, str] | None:
        """None when it runs in bench's own environment."""
        return _activated(self.prefix()) if self.runs_elsewhere else None

    def install(self, context: Context) -> dict[str, str]:
        """Build what the config asks for, unless that is done. Gives the versions that were installed."""
        if not self.installs:
            return {}
        if not self._is_built(home := self._home()):
            context.progress("installing", 0, 1)
            try:
                with FileLock(home.with_suffix(".lock")):
                    if not self._is_built(home):  # or another worker did it meanwhile
                        self._build(home)
            except (UserError, OSError) as error:
                raise UserError(f"could not {self._steps_in_words()}: {error}") from None
        return dict(json.loads((home / _FINISHED).read_bytes()))

    def _home(self) -> Path:
        """The folder in the cache of what it installs, which machines of several kinds may share."""
        recipe = self.model_dump(include={"requires", "no_deps", "python", "setup"})
        recipe |= {"existing": str(self.environment), "files": self._hashes_of_named_files()}
        machine = [sys.platform, platform.machine(), self.python or platform.python_version()]
        return cache_dir().absolute() / "environments" / digest([recipe, machine])

    def _is_built(self, home: Path) -> bool:
        # A virtual environment's python is a link, which breaks when that Python is removed.
        return (home / _FINISHED).is_file() and bool(self.environment or shutil.which("python", path=home / PROGRAMS))

    def _build(self, home: Path) -> None:
        """With uv, from the config's folder. A failure leaves nothing."""
        from uv import find_uv_bin

        prefix, uv = self.environment or home, [find_uv_bin(), "--quiet", "--color=never"]
        # Where pip parts a list with spaces, uv does with commas.
        from_pip = {ours: ",".join(os.environ[pips].split()) for pips, ours in _UV_NAMES.items() if os.getenv(pips)}

        def run(*arguments: str) -> bytes:
            variables = from_pip | _activated(prefix)
            return run_program(arguments, _INSTALL_SECONDS, self._folder, variables=variables, as_log=True)

        shutil.rmtree(home, ignore_errors=True)  # what kill -9 left
        versions = {}
        try:
            if not self.environment:
                run(*uv, "venv", "--no-project", "--python", self.python or sys.executable, str(home))
                # A set-up command that calls pip must find this environment's, and never bench's.
                if requires := [*self.requires, "pip"] if self.setup else self.requires:
                    run(*uv, "pip", "install", "--python", str(home), *requires)
                if self.no_deps:
                    run(*uv, "pip", "install", "--python", str(home), "--no-deps", *self.no_deps)
                versions["python"] = run("python", "--version").split()[-1].decode()
            if self.setup:
                run(*fill(self.setup, {"adapters": ADAPTERS, "environment": prefix}))
            write_atomically(home / _FINISHED, json.dumps(versions | installed_in(prefix)).encode())
        except BaseException:
            shutil.rmtree(home, ignore_errors=True)
            raise

    def _steps_in_words(self) -> str:
        packages = ", ".join([*self.no_deps, *self.requires])
        making = f"install {packages}" if packages else "make an environment"
        making += f" for Python {self.python or platform.python_version()} in {self._home()}"
        steps = [] if self.environment else [making]
        return ", then ".join([*steps, f"run `{shlex.join(self.setup)}`"] if self.setup else steps)

    def _hashes_of_named_files(self) -> list[str]:
        """Of its set-up scripts, and of requirements such as `./package[extra]` or `name @ file:///package`."""
        local = [one for one in (*self.requires, *self.no_deps) if "/" in one or one.endswith(".whl")]
        paths = [one.rpartition("file://")[2].partition("[")[0].strip() for one in local]
        scripts = [part for part in self.setup or [] if any(fnmatch(part, pattern) for pattern in _SET_UP_SCRIPTS)]
        return digest_named([*paths, *scripts], self._folder, leaving_out=_BUILD_PRODUCTS)


def _activated(prefix: Path) -> dict[str, str]:
    """The variables for a program that runs in the environment at `prefix`, and sees no other."""
    others = ("PYTHONHOME", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX")
    variables = {name: value for name, value in os.environ.items() if name not in others}
    variables["CONDA_PREFIX" if (prefix / "conda-meta").is_dir() else "VIRTUAL_ENV"] = str(prefix)
    variables["PYTHONNOUSERSITE"] = "1"
    variables["PATH"] = os.pathsep.join([str(prefix / PROGRAMS), *os.get_exec_path()])
    return variables


def packages_in(prefix: Path) -> Iterable[Distribution]:
    folders = [*prefix.glob("lib/python*/site-packages"), *prefix.glob("Lib/site-packages")]
    return distributions(path=[str(folder) for folder in folders])


def installed_in(prefix: Path) -> dict[str, str]:
    """The version of each Python or conda package in an environment."""
    records = (file.stem.rsplit("-", 2) for file in prefix.glob("conda-meta/*-*-*.json"))
    versions = {name: version for name, version, _build in records}
    versions |= {package.name: package.version for package in packages_in(prefix)}
    return dict(sorted(versions.items()))
