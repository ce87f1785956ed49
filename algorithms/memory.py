"""Refuses work that cannot fit in memory, before it starts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from .errors import InputError
from .translation import tr

# Blocks that are being read, pieces on the threads, and a report.
_WORKING_BYTES = 200e6

# For each version of Linux's control groups: the limit, the use, and the cache within that use.
_GROUP_FILES = {
    "": ("memory.max", "memory.current", ("inactive_file", "active_file")),
    "memory": (
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_inactive_file", "total_active_file"),
    ),
}


def require_memory(needed_bytes: float, work: str, remedy: str) -> None:
    """`work` names what needs the memory; `remedy` is a sentence on how to need less."""
    needed_bytes += min(needed_bytes, _WORKING_BYTES)
    free = free_bytes()
    if needed_bytes > free:
        raise InputError(
            tr(
                "{work} needs about {needed:.2f} GB of memory, and {free:.2f} GB are free. "
                "{remedy}",
                work=work,
                needed=needed_bytes / 1e9,
                free=free / 1e9,
                remedy=remedy,
            )
        )


def free_bytes() -> int:
    """What the machine has free, or less under the cap of a container, a batch job or `ulimit`."""
    return max(0, min([psutil.virtual_memory().available, *_room_in_process(), *room_in_groups()]))


def _room_in_process() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        use = process.memory_info()
        for kind, used in ((psutil.RLIMIT_AS, use.vms), (psutil.RLIMIT_DATA, use.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield limit - used


def room_in_groups(root: Path = Path("/")) -> Iterator[int]:
    """What is left under each cap on this process's control group, and on those above it."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller not in _GROUP_FILES:
            continue
        limit, use, caches = _GROUP_FILES[controller]
        inner = Path(group.lstrip("/"))
        for part in (inner, *inner.parents):
            folder = root / "sys/fs/cgroup" / controller / part
            # A container sees only some of these folders, and a group without a cap says "max".
            with suppress(OSError, ValueError):
                room = int((folder / limit).read_text()) - int((folder / use).read_text())
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield room + sum(int(counts.get(cache, 0)) for cache in caches)
