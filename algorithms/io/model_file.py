"""The sediment model's file: a ZIP of JSON and plain arrays, laid out in docs/sediment.md."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from affine import Affine
from pyproj import CRS

from ..errors import InputError
from ..forest.growing import Forests
from ..forest.tree_kernels import NODE
from ..grids.frame import Frame
from ..memory import require_memory
from ..progress import SILENT, Progress
from ..sediment.applicability import Applicability
from ..sediment.logratios import LogRatios
from ..sediment.model import Balance, SedimentModel, Settings
from ..sediment.rock import RockModel
from ..sediment.samples import PARTS
from ..sediment.survey import Predictor, predictor_of_columns
from ..translation import tr

FORMAT = "shelfsea-sediment-model"
VERSION = 1

_HEADER = "model.json"
_MEMORY_PER_STORED_BYTE = 3
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(LookupError, TypeError, ValueError, SyntaxError, TokenError),
)


def write_model(path: Path, model: SedimentModel, progress: Progress = SILENT) -> None:
    grid = model.grid
    header = {
        "format": FORMAT,
        "version": VERSION,
        "predictors": [asdict(predictor) for predictor in model.predictors],
        "settings": asdict(model.settings) | {"balance": model.settings.balance.value},
        "grid": grid and vars(grid) | {"transform": grid.transform[:6]},
        "applicability_limit": model.applicability.limit,
        "has_rock": model.rock is not None,
    }
    arrays = {
        "percent": model.percent,
        "features": model.applicability.features,
        "scales": model.applicability.scales,
        **_forest_arrays("sediment", model.forests),
    }
    if model.rock:
        arrays |= {"is_rock": model.rock.is_rock, **_forest_arrays("rock", model.rock.forests)}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header, indent=1))
        for name, part in progress.each(list(arrays)):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, arrays[name], allow_pickle=False)
            part.update(1)


def read_model(path: Path, progress: Progress = SILENT) -> SedimentModel:
    """Everything that the kernels index with is checked, since they check nothing themselves."""
    if not path.is_file():
        raise InputError(tr("The model file {path} does not exist.", path=path))
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(_HEADER))
            _expect(header["format"] == FORMAT)
            if header["version"] > VERSION:
                raise InputError(
                    tr(
                        "{path} is a model of format {version}, and this Shelf Sea reads up to "
                        "{known}. Update the plugin.",
                        path=path,
                        version=header["version"],
                        known=VERSION,
                    )
                )
            require_memory(
                _MEMORY_PER_STORED_BYTE * sum(member.file_size for member in archive.infolist()),
                tr("The model {path}", path=path),
                tr("Train it with fewer trees (TREES)."),
            )
            return _Reader(archive, progress).model(header)
    except InputError:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(
            tr(
                "{path} is not a sediment model, or it is cut off or damaged. Choose the file "
                'that "Train a sediment model" wrote, or train again.',
                path=path,
            )
        ) from error


def _forest_arrays(prefix: str, forests: Forests) -> dict[str, np.ndarray]:
    columns = np.ascontiguousarray(forests.nodes["column"])
    return {
        f"{prefix}_columns": columns.astype(np.min_scalar_type(-1 - np.abs(columns).max())),
        f"{prefix}_thresholds": forests.nodes["value"][columns >= 0],
        f"{prefix}_members": forests.members.astype(np.min_scalar_type(forests.members.max())),
        f"{prefix}_draws": forests.draws.astype(np.min_scalar_type(forests.draws.max())),
    }


def _expect(is_true: Any) -> None:
    if not is_true:
        raise ValueError("the parts of the model do not fit together")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress

    def model(self, header: dict[str, Any]) -> SedimentModel:
        predictors = [
            Predictor(str(p["name"]), tuple(p["categories"])) for p in header["predictors"]
        ]
        given = header["settings"]
        ratios = LogRatios(**given["ratios"])
        settings = Settings(**given | {"ratios": ratios, "balance": Balance(given["balance"])})
        _expect(ratios.denominator in PARTS and ratios.floor_percent > 0)
        columns = len(predictor_of_columns(predictors))
        percent = self._array("percent", np.float64, 3, -1)
        samples = percent.shape[1]
        _expect(np.allclose(percent.sum(axis=0), 100))
        applicability = Applicability(
            self._array("features", np.float32, columns, samples),
            self._array("scales", np.float64, columns),
            float(header["applicability_limit"]),
        )
        forests = self._forests("sediment", settings.trees, 2, columns, samples)
        rock = None
        if header["has_rock"]:
            is_rock = self._array("is_rock", np.bool_, -1)
            rock = RockModel(
                self._forests("rock", settings.trees, 1, columns, len(is_rock)), is_rock
            )
        grid = _frame(**header["grid"]) if header["grid"] else None
        return SedimentModel(predictors, settings, forests, percent, applicability, grid, rock)

    def _forests(
        self, prefix: str, trees: int, targets: int, columns: int, samples: int
    ) -> Forests:
        tested = self._array(f"{prefix}_columns", np.int32, -1)
        members = self._array(f"{prefix}_members", np.uint32, -1)
        draws = self._array(f"{prefix}_draws", np.uint16, len(members))
        _expect(tested.max() < columns and members.max() < samples and draws.min() > 0)
        _expect(0 < trees <= len(tested))
        splits = np.flatnonzero(tested >= 0)
        nodes = np.empty(len(tested), NODE)
        nodes["column"] = tested
        nodes["value"][splits] = self._array(f"{prefix}_thresholds", np.float32, len(splits))
        return Forests.linked(nodes, members, draws, trees, targets)

    def _array(self, name: str, kind: type, *shape: int) -> np.ndarray:
        """A size of -1 stands for any."""
        self._progress.check()
        with self._archive.open(f"{name}.npy") as member:
            array = np.lib.format.read_array(member, allow_pickle=False)
            _expect(not member.read(1))  # The checksum is compared only at the end.
        _expect(all(wanted in (-1, size) for wanted, size in zip(shape, array.shape, strict=True)))
        _expect(array.dtype.kind != "f" or np.isfinite(array).all())
        return array.astype(kind, "C", casting="safe", copy=False)


def _frame(transform: list[float], crs: str, rows: int, columns: int) -> Frame:
    frame = Frame(Affine(*transform), crs and CRS(crs).srs, int(rows), int(columns))
    _expect(min(frame.shape) > 0 and not frame.transform.is_degenerate)
    return frame
