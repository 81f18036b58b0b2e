"""Moved."""

from bench.reading.parsing import holds_reactivities
from bench.reading.reader import read_measured, read_profiles

__all__ = ["holds_reactivities", "read_measured", "read_profiles"]
