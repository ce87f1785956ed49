"""A real `dask scheduler` and `dask worker`s, on loopback."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from distributed import Client

ROOT = Path(__file__).resolve().parents[2]
# Even without a dashboard, Dask serves a few pages, by default on every interface.
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition, seconds=60):
    """The limit only keeps a failing test from hanging."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


class DaskProcesses:
    """None of them can import QGIS, and the scheduler cannot import Shelf Sea either."""

    def __init__(self, folder):
        self.folder, self._started, self.workers = folder, [], []
        file = folder / "scheduler.json"
        self.scheduler = self._start(None, "scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.observer = Client(self.address, set_as_default=False)

    def add_workers(self, count=1, package=ROOT):
        """`package` is the folder that they import as shelfsea, if any."""
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder]
        self.workers += [
            self._start(package, "worker", self.address, *options) for _ in range(count)
        ]
        self._await_workers()

    def kill_worker(self):
        self.workers.pop().kill()
        self._await_workers()

    def on_workers(self, question):
        return list(self.observer.run(lambda dask_worker: question(dask_worker)).values())

    def close(self):
        self.observer.close()
        for process in self._started:
            process.kill()
            process.wait()

    def _await_workers(self):
        wait_until(lambda: len(self.observer.nthreads()) == len(self.workers))

    def _start(self, package, *arguments):
        site = self.folder / f"site{len(self._started)}"
        site.mkdir()
        for blocked in ("qgis", "PyQt5"):
            (site / f"{blocked}.py").write_text("raise ImportError('not on a worker')")
        if package:
            (site / "shelfsea").symlink_to(package)
        # The packages of this process, without QGIS's plugins.
        kept = [p for p in os.environ["PYTHONPATH"].split(os.pathsep) if "plugins" not in p]
        with (site / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *ON_LOOPBACK],
                cwd=site,
                env=os.environ | {"PYTHONPATH": os.pathsep.join([str(site), *kept])},
                stdout=log,
                stderr=log,
            )
        self._started.append(process)
        return process
