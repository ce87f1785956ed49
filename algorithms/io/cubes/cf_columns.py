"""Finds the depths of levels that differ from place to place: by formula, thickness or depth."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, Protocol

import numpy as np
import xarray as xr

from ...errors import InputError, listing
from ...translation import tr
from ...units import metres_per
from .cf_formulas import FORMULAS, ROMS_BY_VTRANSFORM, Formula
from .cf_horizontal import Dimensions
from .cf_terms import Points
from .level_edges import edges_between
from .piece import Columns, Levels
from .sources import AnyDataset, ReadPart

# NEMO's, with those that vary in time first, and CMIP's.
THICKNESS_NAMES = tuple(
    f"{name}{ending}" for ending in ("", "_0") for name in ("e3t", "e3u", "e3v", "thkcello")
)
_TERM = re.compile(r"(\w+)\s*:\s*(\S+)")
# For files without formula_terms, by the name of their levels.
_USUAL_TERMS = {
    "s_rho": "s: s_rho C: Cs_r eta: zeta depth: h depth_c: hc",
    "s_w": "s: s_w C: Cs_w eta: zeta depth: h depth_c: hc",
    "siglay": "sigma: siglay eta: zeta depth: h",
    "siglev": "sigma: siglev eta: zeta depth: h",
}
_INTERFACES: dict[Hashable, str] = {"s_rho": "s_w", "siglay": "siglev"}
_CROCO_NAMES = {"Cs_r": "Cs_rho", "s_rho": "sc_r", "s_w": "sc_w"}
_LENGTHS = ("eta", "depth", "depth_c", "zlev")


class Geometry(Protocol):
    @property
    def ends_at_bed(self) -> bool: ...

    @property
    def variables(self) -> list[xr.Variable]: ...

    def columns(self, read_part: ReadPart, steps: slice, box: tuple[slice, ...]) -> Columns: ...


def names_placing_levels(variable: xr.Variable) -> set[str]:
    """The names of the variables that may be needed for the depths of this one's levels."""
    terms = _TERM.findall(str(variable.attrs.get("formula_terms", "")))
    named = str(variable.attrs.get("coordinates", "")).split()
    return {*THICKNESS_NAMES, "zeta", *named, *(name for _, name in terms)}


def find_geometry(
    dataset: AnyDataset, name: str, order: Dimensions, levels: Levels
) -> Geometry | None:
    if order[1] is None or levels.is_in_air:
        return None
    points, variable = Points.of(dataset.variables, order), dataset.variables[name]
    by_formula = _by_formula(dataset, name, points, levels)
    if isinstance(by_formula, _ByFormula):
        return by_formula
    named = str(variable.attrs.get("coordinates", "")).split()
    thickness = [key for key in THICKNESS_NAMES if key in dataset.variables]
    # One file may hold those of several grids.
    thickness.sort(
        key=lambda key: dataset.variables[key].attrs.get("coordinates") != " ".join(named)
    )
    for key in [*named, order[1], *thickness]:
        other = dataset.variables.get(key)
        if other is None or not {order[1], *order[2:]} <= set(other.dims):
            continue
        units = str(other.attrs.get("units", "m" if key in THICKNESS_NAMES else ""))
        if (metres := metres_per(units)) and points.can_read(other):
            is_up = str(other.attrs.get("positive", "")).lower() == "up"
            if key in THICKNESS_NAMES:
                return _ByThickness(points, levels, other, metres)
            if "positive" in other.attrs or "depth" in str(key).lower():
                return _ByDepth(points, levels, other, -metres if is_up else metres)
    return by_formula


@dataclass(frozen=True, eq=False)
class _ByThickness:
    points: Points
    levels: Levels
    thickness: xr.Variable
    metres: float
    ends_at_bed = False

    @property
    def variables(self) -> list[xr.Variable]:
        return [self.thickness]

    def columns(self, read_part: ReadPart, steps: slice, box: tuple[slice, ...]) -> Columns:
        thickness = self.metres * self.points.read(read_part, self.thickness, steps, box)
        down = _downwards(self.levels)
        bottom = np.nancumsum(thickness[:, down], axis=1)[:, down]
        bottom[~(thickness > 0)] = np.nan
        # A file that was cut to deep levels does not start at the surface.
        if (bounds := self.levels.bounds_m) is not None:
            bottom += max(0, bounds.min())
        return Columns(bottom - thickness / 2, bottom - thickness, bottom)


@dataclass(frozen=True, eq=False)
class _ByDepth:
    points: Points
    levels: Levels
    depth: xr.Variable
    metres: float
    ends_at_bed = False

    @property
    def variables(self) -> list[xr.Variable]:
        return [self.depth]

    def columns(self, read_part: ReadPart, steps: slice, box: tuple[slice, ...]) -> Columns:
        centre = self.metres * self.points.read(read_part, self.depth, steps, box)
        return _around(centre if np.nansum(centre) >= 0 else -centre, self.levels)


@dataclass(frozen=True, eq=False)
class _ByFormula:
    points: Points
    levels: Levels
    formula: Formula
    terms: Mapping[str, xr.Variable]
    interfaces: "_ByFormula | None" = None

    @property
    def ends_at_bed(self) -> bool:
        return self.formula.ends_at_bed

    @property
    def variables(self) -> list[xr.Variable]:
        return [*self.terms.values(), *(self.interfaces.variables if self.interfaces else [])]

    def columns(self, read_part: ReadPart, steps: slice, box: tuple[slice, ...]) -> Columns:
        centre, bed = self._depths(read_part, steps, box)
        if self.interfaces is None:
            return _around(centre, self.levels, bed if self.ends_at_bed else None)
        edges = self.interfaces._depths(read_part, steps, box)[0]
        sides = edges[:, :-1], edges[:, 1:]
        return Columns(centre, np.minimum(*sides), np.maximum(*sides))

    def _depths(
        self, read_part: ReadPart, steps: slice, box: tuple[slice, ...]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The depths of the levels and of the bed, below the sea surface."""
        terms = {}
        for key, term in self.terms.items():
            terms[key] = self.points.read(read_part, term, steps, box)
            if key in _LENGTHS:
                terms[key] *= metres_per(str(term.attrs.get("units", ""))) or 1
        terms["eta"] = np.nan_to_num(terms.get("eta", np.zeros(1, np.float32)))
        with np.errstate(divide="ignore", invalid="ignore"):  # Land may have a depth of 0.
            return self.formula.depth_m(terms), terms["depth"] + terms["eta"]


@dataclass(frozen=True, eq=False)
class _Incomplete:
    """The surface and the bottom can still be read, so this is refused only when it is used."""

    name: str
    lacking: list[str]
    ends_at_bed: bool

    @property
    def variables(self) -> list[xr.Variable]:
        return []

    def columns(self, read_part: ReadPart, steps: slice, box: tuple[slice, ...]) -> NoReturn:
        raise InputError(
            tr(
                "{name} has levels that follow the bed. Their depths need {lacking}, which the "
                "file lacks. Copy these from the model's grid file, as with ncks -A, or use the "
                "surface or the bottom.",
                name=self.name,
                lacking=listing(self.lacking),
            )
        )


def _by_formula(
    dataset: AnyDataset, name: str, points: Points, levels: Levels
) -> _ByFormula | _Incomplete | None:
    vertical = points.order[1]
    axis = dataset.variables.get(vertical)
    attributes = {} if axis is None else axis.attrs
    formula = FORMULAS.get(str(attributes.get("standard_name")))
    # FVCOM gives its interfaces the terms of its layers.
    written = None if vertical == "siglev" else attributes.get("formula_terms")
    written = written or _USUAL_TERMS.get(str(vertical), "")
    if formula is None and vertical in ("s_rho", "s_w"):
        formula, written = ROMS_BY_VTRANSFORM, f"{written} Vtransform: Vtransform"
    elif formula is None and vertical in ("siglay", "siglev"):
        formula = FORMULAS["ocean_sigma_coordinate"]
    if formula is None:
        return None
    names = {key.lower(): term for key, term in _TERM.findall(str(written))}
    found = {key: _term(dataset, term) for key, term in names.items()}
    terms = {key: v for key, v in found.items() if v is not None and points.can_read(v)}
    if lacking := [names.get(key, key) for key in formula.needs if key not in terms]:
        label = f"{name} ({Path(dataset.encoding['source']).name})"
        return _Incomplete(label, lacking, formula.ends_at_bed)
    layers = _ByFormula(points, levels, formula, terms)
    if dataset.sizes.get(between := _INTERFACES.get(vertical)) == levels.count + 1:
        order = (points.order[0], between, *points.order[2:])
        interfaces = _by_formula(dataset, name, replace(points, order=order), levels)
        if isinstance(interfaces, _ByFormula):
            return replace(layers, interfaces=interfaces)
    return layers


def _term(dataset: AnyDataset, name: str) -> xr.Variable | None:
    return dataset.variables.get(name, dataset.variables.get(_CROCO_NAMES.get(name)))


def _downwards(levels: Levels) -> slice:
    return slice(None, None, 1 if levels.downwards[0] == 0 else -1)


def _around(centre: np.ndarray, levels: Levels, bed: np.ndarray | None = None) -> Columns:
    """Columns from the levels' centres alone, with interfaces halfway between them."""
    down = _downwards(levels)
    profile = centre[:, down].swapaxes(0, 1)
    edges = edges_between(profile, None if bed is None else bed.swapaxes(0, 1)).swapaxes(0, 1)
    top, bottom = edges[:, :-1][:, down], edges[:, 1:][:, down]
    # The last level above the bed has no neighbour below it.
    return Columns(centre, top, np.where(np.isnan(bottom), 2 * centre - top, bottom))
