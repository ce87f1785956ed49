"""Under a cap on memory, work that is too large is refused before it starts."""

import resource
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import h5netcdf
import numpy as np
import psutil
import pytest
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from shelfsea.algorithms.memory import room_in_groups


@contextmanager
def room_for(megabytes, kind=resource.RLIMIT_AS):
    """As `ulimit` does."""
    use, limits = psutil.Process().memory_info(), resource.getrlimit(kind)
    used = use.vms if kind == resource.RLIMIT_AS else use.data
    resource.setrlimit(kind, (used + megabytes * 10**6, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, limits)


def hollow_cube(path, steps, side, variables="v"):
    """Large in memory, and next to nothing on disk."""
    with h5netcdf.File(path, "w") as file:
        file.dimensions = {"time": steps, "lat": side, "lon": side}
        time = file.create_variable("time", ("time",), data=np.arange(steps))
        time.attrs["units"] = "days since 2001-01-01"
        for axis in ("lat", "lon"):
            file.create_variable(axis, (axis,), data=np.linspace(30, 60, side))
        for name in variables:
            file.create_variable(name, tuple(file.dimensions), "f4", chunks=(1, 100, 100))
    return path


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
@pytest.mark.parametrize(
    ("key", "shape", "settings", "remedy"),
    [
        ("lengthscales", (4000, 200), {}, "START and END"),
        ("regions", (20, 1000, "abcdefghijklmnopqrstuvwxyz"), {}, "fewer in VARIABLES"),
        ("causalmap", (1000, 200, "abcd"), {"TARGET": "a"}, "higher COARSEN"),
        ("regionseries", (20, 40_000), {}, "grid of 40000 by 40000 cells.*smaller area"),
        ("bloomtiming", (400, 1300), {"OUTPUT_MAP": "TEMPORARY_OUTPUT"}, "Skip OUTPUT_MAP"),
        ("exampledata", (), {"SIZE": 300}, "Lower SIZE"),
    ],
)
def test_too_much_is_refused_with_the_remedy(
    run, tmp_path, monkeypatch, kind, key, shape, settings, remedy
):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**8))
    cube = {"INPUT": hollow_cube(tmp_path / "v.nc", *shape)} if shape else {}
    feedback = QgsProcessingFeedback()
    with pytest.raises(QgsProcessingException, match=remedy) as refusal, room_for(800, kind):
        run(key, feedback, **cube, **settings)
    refusal.match(r"and 0\.\d\d GB are free")
    assert feedback.progress() <= 10


def test_a_table_that_is_too_large_is_refused(run, tmp_path):
    header = ",".join(["time", *(f"v{number}" for number in range(99))])
    (path := tmp_path / "t.csv").write_text(header + "\n1,2" * 60_000)
    with pytest.raises(QgsProcessingException, match=r"60000 rows.*fewer rows"), room_for(800):
        run("joinseries", INPUT=[path])


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/job/step\n",
            "sys/fs/cgroup/job/step/memory.max": "max\n",
            "sys/fs/cgroup/job/memory.max": "1000\n",
            "sys/fs/cgroup/job/memory.current": "900\n",
            "sys/fs/cgroup/job/memory.stat": "anon 600\ninactive_file 200\nactive_file 100\n",
        },
        {
            "proc/self/cgroup": "4:memory:/docker/unseen\n3:cpuset:/\n0::/\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
            "sys/fs/cgroup/memory/memory.usage_in_bytes": "900\n",
            "sys/fs/cgroup/memory/memory.stat": "total_rss 600\ntotal_inactive_file 300\n",
        },
    ],
    ids=["version 2, in a batch job", "version 1, in a container"],
)
def test_a_control_group_leaves_its_limit_less_what_it_cannot_free(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(room_in_groups(tmp_path)) == [400]
