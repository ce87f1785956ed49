"""Kernels run whether or not their cache can be written."""

import importlib.util
import sys

import numba
import pytest

from shelfsea.tests.support import files_no_larger_than

SOURCE = "from shelfsea.algorithms.kernels import kernel\n@kernel\ndef double(x): return 2 * x\n"


@pytest.fixture
def load_kernel(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    (path := tmp_path / "doubling.py").write_text(SOURCE)

    def load():
        module = importlib.util.module_from_spec(
            importlib.util.spec_from_file_location("doubling", path)
        )
        monkeypatch.setitem(sys.modules, "doubling", module)
        module.__spec__.loader.exec_module(module)
        return module.double

    return load


def test_a_kernel_is_compiled_once(load_kernel):
    assert load_kernel()(2) == 4
    again = load_kernel()
    assert again(3) == 6
    assert sum(again.stats.cache_hits.values()) == 1


def test_a_kernel_runs_where_there_is_no_folder_for_a_cache(load_kernel, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").write_text("a file in the folder's way")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))
    double = load_kernel()
    assert double(2) == 4
    assert double.stats.cache_path is None


@pytest.mark.usefixtures("capsys")  # Else what is printed goes to a file, which is full too.
def test_a_kernel_runs_on_a_full_disk(load_kernel, tmp_path):
    with files_no_larger_than(10):
        assert load_kernel()(2) == 4
    assert not list(tmp_path.rglob("*.nbc"))
