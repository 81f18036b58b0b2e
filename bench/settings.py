"""What all config tables share: strict keys, paths relative to the file, and errors in plain words."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, PlainSerializer, ValidationError, ValidationInfo

from bench.errors import UserError, unknown

_ABSOLUTE_FOLDERS = re.compile(r"(?<![\w/\\:.}-])(?:~?/|[A-Za-z]:[/\\])(?:[^/\\\n]*[^/\\\s][/\\])+")


def _resolve(path: Path, info: ValidationInfo) -> Path:
    return Path(info.context or ".", path.expanduser()).absolute()


# Stored as its last part alone: results hold no absolute path, and a key must survive a move.
ConfigPath = Annotated[Path, AfterValidator(_resolve), PlainSerializer(lambda path: path.name)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)  # built when first used

    def changed(self, exclude: set[str] | None = None) -> dict[str, Any]:
        """The settings that differ from their defaults, so that adding a setting changes no key."""
        return self.model_dump(mode="json", exclude_defaults=True, exclude=exclude)


SettingsT = TypeVar("SettingsT", bound=BaseModel)


def parse_settings(schema: type[SettingsT], table: object, folder: Path | None = None) -> SettingsT:
    try:
        return schema.model_validate(table, context=folder)
    except ValidationError as invalid:
        errors = invalid.errors()
        error = next((error for error in errors if error["type"] == "extra_forbidden"), errors[0])
        key = str(error["loc"][0]) if error["loc"] else ""
        if error["type"] == "extra_forbidden":
            known = schema.model_fields if len(error["loc"]) == 1 else []
            name = str(error["loc"][-1])
            raise UserError(unknown("key", name, known) if known else f"unknown key {name!r} in {key}") from None
        if error["type"] == "missing":
            inner = f"{key} needs the key {error['loc'][-1]!r}"
            raise UserError(inner if error["loc"][1:] else f"the key {key!r} is required") from None
        cause = error["msg"].removeprefix("Value error, ")
        raise UserError(f"{key} = {error['input']!r}: {cause[0].lower()}{cause[1:]}" if key else cause) from None


def without_folders(value: Any) -> Any:
    """A JSON value with every absolute path in it cut down to its last part."""
    if isinstance(value, dict):
        return {key: without_folders(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_folders(item) for item in value]
    return _ABSOLUTE_FOLDERS.sub("", value) if isinstance(value, str) else value
