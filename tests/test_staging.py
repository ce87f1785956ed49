"""The folders in which outputs wait: after a killed run, and when a move fails."""

import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.staging import Staging
from shelfsea.tests.support import contents

WRITER = """
import pathlib, sys
from shelfsea.algorithms.io.staging import Staging
with Staging() as staging:
    staging.file(pathlib.Path(sys.argv[1])).write_text("half")
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def writer(tmp_path):
    """Another process, in the middle of a run."""
    command = [sys.executable, "-c", WRITER, tmp_path / "theirs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process


def kill(process):
    process.kill()
    process.wait()


def names_after_a_run(folder):
    """A run's folder is cut to ".shelfsea-", the part of its name that is always the same."""
    with Staging() as later:
        later.file(folder / "ours").write_text("whole")
        later.commit()
    return sorted(path.name[:10] for path in folder.iterdir())


def test_a_runs_folder_is_cleared_only_once_its_process_has_ended(writer, tmp_path):
    assert names_after_a_run(tmp_path) == [".shelfsea-", "ours"]
    kill(writer)
    with Staging() as in_this_process:
        path = in_this_process.file(tmp_path / "third")
        assert names_after_a_run(tmp_path) == [".shelfsea-", "ours"]
        assert path.parent.is_dir()


def test_another_machines_folder_stays(writer, tmp_path, monkeypatch):
    kill(writer)
    monkeypatch.setattr(socket, "gethostname", lambda: "colleague")
    assert names_after_a_run(tmp_path) == [".shelfsea-", "ours"]


def test_a_file_that_a_killed_run_had_moved_aside_comes_back(writer, tmp_path):
    kill(writer)
    (old := next(tmp_path.iterdir()) / "old").mkdir()
    (old / "theirs").write_text("earlier")
    assert names_after_a_run(tmp_path) == ["ours", "theirs"]
    assert (tmp_path / "theirs").read_text() == "earlier"


def test_outputs_are_written_in_a_folder_with_the_usual_permissions(tmp_path):
    """On Windows a file keeps the permissions of the folder in which it was made."""
    (usual := tmp_path / "usual").mkdir()
    with Staging() as staged:
        folders = staged.file(tmp_path / "a").parents[:2]
        modes = {stat.S_IMODE(folder.stat().st_mode) for folder in folders}
    assert modes == {stat.S_IMODE(usual.stat().st_mode)}


def test_a_move_that_fails_puts_everything_back(tmp_path, monkeypatch):
    for name in "ab":
        (tmp_path / name).write_text("old")
    replace = Path.replace

    def locked(source, target):
        if source == tmp_path / "b":
            raise PermissionError(13, "In use")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", locked)
    with Staging() as staging:
        for name in "ab":
            staging.file(tmp_path / name).write_text("new")
        with pytest.raises(InputError, match="b cannot be replaced: In use"):
            staging.commit()
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}
