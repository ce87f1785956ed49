import pandas as pd
import pytest
from qgis.core import QgsProcessingFeedback


@pytest.fixture
def saved(tmp_path):
    """`saved(table)` writes a CSV file and gives its path."""

    def save(table, name="series", **options):
        path = tmp_path / f"{name}.csv"
        table.to_csv(path, index=False, **options)
        return path

    return save


@pytest.fixture
def log(provider):
    """A feedback whose `textLog()` holds all that a run said."""
    return QgsProcessingFeedback()


@pytest.fixture
def models(example):
    return pd.read_csv(example / "models.csv")
