"""Times work in a process of its own, so that peak memory and warm caches belong to it alone."""

import os
import re
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

CORES = os.cpu_count() or 1


@dataclass
class Timing:
    """One side's go at a job. `folder` holds the inputs, which all sides share."""

    folder: Path
    seconds: float = 0.0
    peak_bytes: int = 0
    result: Any = None
    notes: list[str] = field(default_factory=list)

    def time(self, work: Callable[[], Result], repeats: int = 1, scale: float = 1) -> Result:
        """Add the best of `repeats` runs, times `scale` if `work` is only a part of the job."""
        runs = []
        for _ in range(repeats):
            started = time.perf_counter()
            result = work()
            runs.append(time.perf_counter() - started)
        self.seconds += scale * min(runs)
        self.peak_bytes = max(self.peak_bytes, peak_bytes())
        return result


Side = Callable[[Timing], Any]


def peak_bytes() -> int:
    """Not from getrusage, whose figure starts at that of the parent process."""
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def in_new_process(work: Callable[..., Result], *arguments: Any) -> Result:
    """Call `work` in a new process."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def attempt(side: Side, folder: Path) -> Timing:
    return in_new_process(_attempt, side, Timing(folder))


def _attempt(side: Side, trial: Timing) -> Timing:
    trial.result = side(trial)
    return trial


def machine() -> str:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"{CORES} cores of {processor[0] if processor else os.uname().machine}, "
        f"{memory / 1e9:.0f} GB of memory, load {os.getloadavg()[0]:.1f} at the start."
    )


def seconds_text(seconds: float) -> str:
    return f"{seconds:,.0f} s" if seconds >= 100 else f"{seconds:#.3g} s"


def memory_text(size: float) -> str:
    return f"{size / 1e9:.2f} GB"


def print_header(*titles: str) -> None:
    print_row(titles)
    print("|---" * len(titles) + "|")


def print_row(cells: Iterable[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
