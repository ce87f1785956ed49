"""Runs each job in every way, and prints the table."""

import logging
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ... import api
from ..measuring import Timing, in_new_process, memory_text, print_header, print_row, seconds_text
from .inputs import DESCRIPTION, write_inputs
from .jobs import JOBS, Job

SCALES = tuple(map(int, os.environ.get("SCALES", "1 10").split()))


def survey(jobs: Sequence[Job], folder: Path) -> None:
    for scale in SCALES:
        if not _data(folder, scale).exists():
            in_new_process(write_inputs, folder / f"unfinished-{scale}", scale)
            (folder / f"unfinished-{scale}").rename(_data(folder, scale))
    print_header("Job", "First run", "`qgis_process`", "`processing.run`", "Python", "Memory")
    for job in jobs:
        _run_earlier(job, folder)
        seconds, parameters = zip(*in_new_process(_through_processing, job, folder), strict=True)
        with TemporaryDirectory() as no_kernels:
            first = _command(job.algorithm, parameters[0], NUMBA_CACHE_DIR=no_kernels)[0]
        commands, memory = zip(*(_command(job.algorithm, each) for each in parameters), strict=True)
        python = in_new_process(_through_python, job, folder, parameters)
        pairs = (" / ".join(map(seconds_text, pair)) for pair in (commands, seconds, python))
        sizes = " / ".join(map(memory_text, memory))
        print_row([f"`{job.name}`", seconds_text(first), *pairs, sizes])
    idle = min(_command("native:raisemessage", {"MESSAGE": "-"})[0] for _ in range(3))
    print(f"\n- Sizes, in times the usual: {' / '.join(map(str, SCALES))}. {DESCRIPTION}")
    print(f"- `qgis_process` takes {seconds_text(idle)} to run an algorithm that does nothing.")
    print(f"- The plugin adds {seconds_text(min(_start() for _ in range(3)))} to QGIS's start.")


def _data(folder: Path, scale: int) -> Path:
    return folder / f"scale-{scale}"


def _run_earlier(job: Job, folder: Path) -> None:
    if job.after and not all((_data(folder, scale) / job.after).exists() for scale in SCALES):
        _run_earlier(JOBS[job.after], folder)
        in_new_process(_through_processing, JOBS[job.after], folder)


def _through_processing(job: Job, folder: Path) -> list[tuple[float, dict[str, Any]]]:
    """The time and the parameters at each scale, in a session that has run the job before."""
    from ...tools.session import qgis_with_plugin
    from . import in_qgis

    found = []
    with qgis_with_plugin():
        for scale in (SCALES[0], *SCALES):
            data = _data(folder, scale)
            shutil.rmtree(data / job.name, ignore_errors=True)
            (data / job.name).mkdir()
            outputs = in_qgis.default_outputs(job.algorithm, data / job.name)
            parameters, trial = job.parameters_in(data, scale) | outputs, Timing(folder)
            trial.time(partial(in_qgis.run, job.algorithm, parameters))
            found.append((trial.seconds, parameters))
    return found[1:]


def _through_python(job: Job, folder: Path, parameters: Sequence[dict[str, Any]]) -> list[float]:
    """With the same inputs and output files, in a process that has run the job before."""
    functions = {"shelfsea:" + name.replace("_", ""): found for name, found in vars(api).items()}
    logging.getLogger("shelfsea").setLevel(logging.ERROR)
    seconds = []
    for given in (parameters[0], *parameters):
        keywords, trial = {name.lower(): value for name, value in given.items()}, Timing(folder)
        if "point" in keywords:
            keywords["point"] = tuple(map(float, keywords["point"].split()[0].split(",")))
        if isinstance(keywords.get("variables"), str):
            keywords["variables"] = keywords["variables"].split(",")
        trial.time(partial(functions[job.algorithm], **keywords))
        seconds.append(trial.seconds)
    return seconds[1:]


def _command(algorithm: str, parameters: dict[str, Any], **settings: str) -> tuple[float, int]:
    """The time and the peak memory of `qgis_process`."""
    arguments = [
        f"{name}={entry}"
        for name, value in parameters.items()
        for entry in (value if isinstance(value, list) else [value])
    ]
    command = ["qgis_process", "run", algorithm, "--", *arguments]
    with TemporaryDirectory() as scratch, Path(scratch, "log").open("w+") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=scratch, env=os.environ | settings, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit(f"{algorithm} failed:\n{Path(log.name).read_text()}")
    return seconds, 1024 * usage.ru_maxrss


def _start() -> float:
    command = [sys.executable, "-m", f"{__package__}.in_qgis"]
    with TemporaryDirectory() as scratch:
        return float(subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout)
