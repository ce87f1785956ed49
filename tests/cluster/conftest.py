import numpy as np
import pytest

from shelfsea.tests.cluster.processes import DaskProcesses
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    """A scheduler, as yet without workers."""
    started = DaskProcesses(tmp_path_factory.mktemp("dask"))
    yield started
    started.close()


@pytest.fixture(scope="session")
def sea(tmp_path_factory):
    """Five variables: one has gaps, and one is left out for being constant."""
    fields = {name: smooth_field(seed=seed) for seed, name in enumerate("abcde")}
    fields["b"][np.random.default_rng(0).random(fields["b"].shape) < 0.05] = np.nan
    fields["c"][:] = 1
    return [save(dataset_of(fields), tmp_path_factory.mktemp("sea") / "sea.nc")]
