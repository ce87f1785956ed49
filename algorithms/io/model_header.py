"""The JSON header of a model's file."""

from dataclasses import asdict
from typing import Any

import numpy as np
from affine import Affine
from pyproj import CRS

from ..grids.frame import Frame
from ..learning.kriging import Correlogram
from ..learning.learners import Ensemble
from ..sediment.logratios import LogRatios
from ..sediment.samples import PARTS
from ..sediment.survey import MOST_CATEGORIES
from ..sediment.targets import ClassTarget, Fractions, Number, Target
from ..sediment.trained import Assessment, Method, Score, SeabedModel

_KINDS = {Fractions: "fractions", Number: "number", ClassTarget: "classes"}
FORMAT = "shelfsea-sediment-model"
VERSION = 2
CORRELOGRAMS = "correlogram", "additive_correlogram"


def header_of(model: SeabedModel) -> dict[str, Any]:
    grid, settings, learner = model.grid, model.settings, model.learner
    header = {
        "format": FORMAT,
        "version": VERSION,
        "target": {"kind": _KINDS[type(model.target)], **asdict(model.target)},
        "predictors": [asdict(predictor) for predictor in model.predictors],
        "settings": asdict(settings)
        | {"method": settings.method.value, "balance": settings.balance.value},
        "grid": grid and vars(grid) | {"transform": grid.transform[:6]},
        "plane": model.plane and asdict(model.plane),
        "applicability_limit": model.applicability.limit,
        "has_rock": model.rock is not None,
        "assessment": model.assessment and _assessment_header(model.assessment),
    }
    if isinstance(learner, Ensemble):
        members, blend = learner.members, learner.blend
        header["ensemble"] = {
            **dict(zip(CORRELOGRAMS, map(Correlogram._asdict, members.correlograms), strict=False)),
            "reach_km": learner.reach_km,
            "exponents": {name: pair.tolist() for name, pair in blend.exponents.items()},
        }
    return header


def expect(is_true: Any) -> None:
    if not is_true:
        raise ValueError("the parts of the model do not fit together")


def read_frame(transform: list[float], crs: str, rows: int, columns: int) -> Frame:
    frame = Frame(Affine(*transform), crs and CRS(crs).srs, int(rows), int(columns))
    expect(min(frame.shape) > 0 and not frame.transform.is_degenerate)
    return frame


def from_format_1(header: dict[str, Any]) -> dict[str, Any]:
    """A header of format 1 in today's layout. That format held only plain forests of fractions."""
    settings = {**header["settings"], "method": Method.FOREST.value}
    target = {"kind": "fractions", "ratios": settings.pop("ratios")}
    return header | {"settings": settings, "target": target, "plane": None, "assessment": None}


def read_target(kind: str, **described: Any) -> Target:
    if kind == "fractions":
        ratios = LogRatios(**described["ratios"])
        expect(ratios.denominator in PARTS and ratios.floor_percent > 0)
        return Fractions(ratios)
    if kind == "number":
        return Number(str(described["name"]))
    expect(kind == "classes" and len(described["labels"]) <= MOST_CATEGORIES)
    return ClassTarget(str(described["name"]), tuple(map(str, described["labels"])))


def _assessment_header(assessment: Assessment) -> dict[str, Any]:
    """JSON has no NaN."""
    scores = [(*s[:3], s.value if np.isfinite(s.value) else None) for s in assessment.scores]
    return vars(assessment) | {"scores": scores}


def read_assessment(scores: list[list[Any]], **method: Any) -> Assessment:
    found = [
        Score(kind, name, metric, np.nan if v is None else float(v))
        for kind, name, metric, v in scores
    ]
    return Assessment(found, **method)
