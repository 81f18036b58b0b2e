"""What `command` and `python` models share: where their code is installed, and what says that it has changed."""

import os
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Self, TypeVar

from pydantic import Field, PrivateAttr, ValidationInfo, model_validator

from bench.errors import UserError
from bench.hashing import digest, digest_matches, digest_named
from bench.models.base import Context, Model, Terms
from bench.models.programs.environments import Recipe, activated, installed_in
from bench.models.programs.placeholders import check_placeholders
from bench.settings import ConfigPath
from bench.structure import Query

_BUILD_PRODUCTS = ("build", "*.egg-info")  # what installing a package leaves in its folder
# Any other path in a set-up command may be one that it makes, which would change the key as it ran.
_SET_UP_SCRIPTS = ("*.py", "*.sh", "*requirements*.txt")

Kind = TypeVar("Kind", bound="Installed")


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

    @property
    def has_own_environment(self) -> bool:
        """Whether bench builds one for it. What is in there then follows from the config."""
        return not self.environment and bool(self.requires or self.no_deps or self.python or self.setup)

    @property
    def runs_elsewhere(self) -> bool:
        return self.has_own_environment or self.environment is not None

    def as_kind(self, kind: type[Kind]) -> Kind:
        """The same table as a subclass, whose methods say what the model does."""
        return kind.model_validate({key: getattr(self, key) for key in self.model_fields_set}, context=self._folder)

    def forecast(self, queries: Sequence[Query]) -> list[str]:
        recipe = self._recipe()
        return [f"It will {recipe.in_words()}."] if recipe and not recipe.built else []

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
        if self.environment:
            hashes.append(digest(installed_in(self._existing())))
        return hashes

    def set_up(self, context: Context) -> None:
        context.packages |= self.install(context)
        if self.environment:
            context.packages |= installed_in(self._existing())

    def install(self, context: Context) -> dict[str, str]:
        """Build what the config asks for, unless that is done. Gives the versions that were installed."""
        recipe = self._recipe()
        return recipe.build(self._folder, lambda note: context.progress(note, 0, 1)) if recipe else {}

    def variables(self) -> dict[str, str] | None:
        """None when the model runs in bench's own environment."""
        prefix = self.prefix()
        return activated(prefix) if prefix else None

    def prefix(self) -> Path | None:
        if self.environment:
            return self._existing()
        recipe = self._recipe()
        return recipe.prefix if recipe else None

    def _existing(self) -> Path:
        assert self.environment is not None
        if not any((self.environment / programs).is_dir() for programs in ("bin", "Scripts")):
            raise UserError(f"{self.environment} is not an environment: give the folder that holds its bin/")
        return self.environment

    def _recipe(self) -> Recipe | None:
        if not (self.has_own_environment or self.setup):
            return None
        files = self._hashes_of_named_files()
        return Recipe(self.requires, self.no_deps, self.python, self.setup, self.environment, files)

    def _hashes_of_named_files(self) -> list[str]:
        wanted = (*self.requires, *self.no_deps)
        local = [_path_in(requirement) for requirement in wanted if "/" in requirement or requirement.endswith(".whl")]
        scripts = [part for part in self.setup or [] if any(fnmatch(part, pattern) for pattern in _SET_UP_SCRIPTS)]
        return digest_named([*local, *scripts], self._folder, leaving_out=_BUILD_PRODUCTS)


def _path_in(requirement: str) -> str:
    """From `./package[extra]` or `name @ file:///package`."""
    return requirement.rpartition("file://")[2].partition("[")[0].strip()
