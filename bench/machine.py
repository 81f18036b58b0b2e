"""What this machine has: its memory and processor, and the versions of its packages."""

import math
import os
import platform
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_MEMORY_LIMITS = ("memory.max", "memory.limit_in_bytes")  # in versions 2 and 1


def memory() -> float:
    """The bytes that this process may use: the machine's, or the lowest limit of a cgroup that it is in."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf]
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.is_file() else []:
        _, controller, group = line.split(":", 2)
        for folder in (Path(group), *Path(group).parents):
            files = (_CGROUPS / controller / folder.relative_to("/") / name for name in _MEMORY_LIMITS)
            limits += [int(text) for file in files if file.is_file() and (text := file.read_text().strip()).isdigit()]
    return min(limits)


def installed_version(package: str) -> str | None:
    """None too for one that is run from its source tree."""
    with suppress(PackageNotFoundError):
        return version(package)
    return None


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    name = names[0] if names else platform.processor()
    return f"{name} ({platform.machine()})".strip()
