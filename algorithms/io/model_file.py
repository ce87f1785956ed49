"""A model's file: a ZIP of JSON and plain arrays, laid out in docs/sediment.md."""

import json
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from ..errors import InputError
from ..forest.growing import Forests
from ..forest.tree_kernels import NODE
from ..learning.applicability import Applicability
from ..learning.blending import Blend
from ..learning.kriging import Correlogram
from ..learning.learners import Ensemble, PlainForests
from ..learning.members import DIRECTIONS, MEMBERS, Members, ModelInputs
from ..memory import require_memory
from ..progress import SILENT, Progress
from ..sediment.places import Plane
from ..sediment.rock import RockModel
from ..sediment.samples import PARTS
from ..sediment.survey import Predictor, predictor_of_columns
from ..sediment.targets import ClassTarget, Fractions, Target
from ..sediment.trained import Balance, Method, SeabedModel, Settings
from ..translation import tr
from .model_header import (
    CORRELOGRAMS,
    FORMAT,
    VERSION,
    expect,
    from_format_1,
    header_of,
    read_assessment,
    read_frame,
    read_target,
)

_HEADER = "model.json"
_MEMORY_PER_STORED_BYTE = 3
_UNCORRELATED = {"range_km": 1, "nugget": 1}
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(AttributeError, LookupError, TypeError, ValueError, SyntaxError, TokenError),
)


def write_model(path: Path, model: SeabedModel, progress: Progress = SILENT) -> None:
    learner = model.learner
    arrays = {
        _measured_name(model.target): model.measured,
        "features": model.applicability.features,
        "scales": model.applicability.scales,
        **_forest_arrays("sediment", learner.forests),
    }
    if model.plane_km is not None:
        arrays["plane_km"] = model.plane_km
    if isinstance(learner, Ensemble):
        members, blend = learner.members, learner.blend
        arrays |= {name: getattr(blend, name) for name in ("distances_km", "weights", "widening")}
        arrays["sample_weights"] = members.weights
        if members.position_forest:
            arrays |= _forest_arrays("position", members.position_forest)
    if model.rock:
        arrays |= {"is_rock": model.rock.is_rock, **_forest_arrays("rock", model.rock.forests)}
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), json.dumps(header_of(model), indent=1))
        for name, part in progress.each(list(arrays)):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, arrays[name], allow_pickle=False)
            part.update(1)


def read_model(path: Path, progress: Progress = SILENT) -> SeabedModel:
    """Everything that the kernels index with is checked, since they check nothing themselves."""
    if not path.is_file():
        raise InputError(tr("The model file {path} does not exist.", path=path))
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read(_HEADER))
            expect(header["format"] == FORMAT)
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


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, progress: Progress) -> None:
        self._archive, self._progress = archive, progress

    def model(self, header: dict[str, Any]) -> SeabedModel:
        if header["version"] == 1:
            header = from_format_1(header)
        predictors = [
            Predictor(str(p["name"]), tuple(p["categories"])) for p in header["predictors"]
        ]
        given, target = header["settings"], read_target(**header["target"])
        settings = Settings(
            **given | {"method": Method(given["method"]), "balance": Balance(given["balance"])}
        )
        measured = self._measured(target)
        columns, samples = len(predictor_of_columns(predictors)), measured.shape[1]
        applicability = Applicability(
            self._array("features", np.float32, columns, samples),
            self._array("scales", np.float64, columns),
            float(header["applicability_limit"]),
        )
        plane = header["plane"] and Plane(**header["plane"])
        plane_km = self._array("plane_km", np.float64, samples, 2) if plane else None
        learner: PlainForests | Ensemble
        if settings.method is Method.ENSEMBLE:
            points = ModelInputs(applicability.features, plane_km)
            learner = self._ensemble(header["ensemble"], points, settings.trees, target)
        else:
            count = len(target.forest_names)
            learner = PlainForests(
                self._forests("sediment", settings.trees, count, columns, samples)
            )
        rock = None
        if header["has_rock"]:
            is_rock = self._array("is_rock", np.bool_, -1)
            rock = RockModel(
                self._forests("rock", settings.trees, 1, columns, len(is_rock)), is_rock
            )
        grid = header["grid"] and read_frame(**header["grid"])
        assessment = header["assessment"] and read_assessment(**header["assessment"])
        learnt = predictors, settings, target, learner, measured, applicability
        return SeabedModel(*learnt, plane, plane_km, grid, rock, assessment)

    def _measured(self, target: Target) -> np.ndarray:
        rows = len(PARTS) if isinstance(target, Fractions) else 1
        measured = self._array(_measured_name(target), np.float64, rows, -1)
        if isinstance(target, Fractions):
            expect(np.allclose(measured.sum(axis=0), 100))
        elif isinstance(target, ClassTarget):
            expect(np.isin(measured, np.arange(len(target.labels)) + 1).all())
        return measured

    def _ensemble(
        self, header: dict[str, Any], points: ModelInputs, trees: int, target: Target
    ) -> Ensemble:
        columns, samples = points.features.shape
        position_forest, correlograms = None, []
        if points.plane_km is not None:
            position_forest = self._forests("position", trees, 1, columns + DIRECTIONS, samples)
            header = {"additive_correlogram": _UNCORRELATED} | header
            for name in CORRELOGRAMS:
                correlograms.append(Correlogram(**{k: float(v) for k, v in header[name].items()}))
            expect(all(range_km > 0 and 0 < nugget <= 1 for range_km, nugget in correlograms))
        members = Members(
            points,
            self._array("sample_weights", np.float64, samples),
            self._forests("sediment", trees, 1, columns, samples),
            position_forest,
            tuple(correlograms),
        )
        blend = Blend(
            self._array("distances_km", np.float64, 2),
            self._array("weights", np.float64, len(MEMBERS), 2),
            self._array("widening", np.float64, len(target.number_names), 2),
            {s.key: np.array(header["exponents"][s.key], float).reshape(2) for s in target.schemes},
        )
        expect(0 < blend.distances_km[0] < blend.distances_km[1] and header["reach_km"] > 0)
        return Ensemble(members, blend, float(header["reach_km"]))

    def _forests(
        self, prefix: str, trees: int, targets: int, columns: int, samples: int
    ) -> Forests:
        tested = self._array(f"{prefix}_columns", np.int32, -1)
        members = self._array(f"{prefix}_members", np.uint32, -1)
        draws = self._array(f"{prefix}_draws", np.uint16, len(members))
        expect(tested.max() < columns and members.max() < samples and draws.min() > 0)
        expect(0 < trees <= len(tested))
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
            expect(not member.read(1))  # The checksum is compared only at the end.
        expect(all(wanted in (-1, size) for wanted, size in zip(shape, array.shape, strict=True)))
        expect(array.dtype.kind != "f" or np.isfinite(array).all())
        return array.astype(kind, "C", casting="safe", copy=False)


def _measured_name(target: Target) -> str:
    return "percent" if isinstance(target, Fractions) else "values"
