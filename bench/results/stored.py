"""What every stored file shares: strict keys, and a way to add one."""

from pydantic import BaseModel, ConfigDict, Field

# Marks a field that a later format added. It is left out while empty, so an older file needs no migration for it.
ADDED = Field(exclude_if=lambda value: not value)


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)  # for a quick start-up
