"""The flux of a nutrient over the edges of regions, from the surface to the mixed layer's base."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from ..errors import InputError
from ..io.cubes import Cube
from ..io.cubes.bed import Zeros
from ..progress import SILENT, Progress
from ..translation import tr
from ..units import require_factor
from .fields import Field, batches
from .flow import Flow, compass_parts
from .lattice import Lattice, length
from .levels import Layer, require_same_levels, runs_of_same_levels
from .means import Slab
from .regions import MeanMap, Regions, ratio

# A face's flow is that of the nearest point, and of the next if it is about as near. That is one
# point on a C grid, the two cells on a co-located grid, and the two corners on a B grid.
_AS_NEAR = 1.5


@dataclass(frozen=True, eq=False)
class Edge:
    """The faces around regions, each between a cell inside and one outside.

    At the rim of the grid, `outer` is `inner`. `axis` is the one that passes through the face:
    1 for x and 0 for y. `inward` is 1 if that axis points into the region, and -1 if out of it.
    `side_km` is the vector along the face.
    """

    region: np.ndarray
    inner: np.ndarray
    outer: np.ndarray
    axis: np.ndarray
    inward: np.ndarray
    centre_km: np.ndarray
    side_km: np.ndarray

    @classmethod
    def around(cls, lattice: Lattice, regions: Regions) -> "Edge":
        parts, at = [], lattice.grid.positions
        for number, members in enumerate(regions.members):
            cells = lattice.cell[lattice.places(members)]
            for axis, step in ((0, -1), (0, 1), (1, -1), (1, 1)):
                beside = lattice.beside(cells, axis, step)
                is_face = (beside == cells) | ~np.isin(beside, cells)
                inner, outer = cells[is_face], beside[is_face]
                to_rim = step / 2 * lattice.side_km(inner, axis) * (inner == outer)[:, None]
                centre = (at[inner] + at[outer]) / 2 + to_rim
                side = (lattice.side_km(inner, 1 - axis) + lattice.side_km(outer, 1 - axis)) / 2
                labels = np.tile([[number], [axis], [-step]], len(inner))
                parts.append((labels[0], inner, outer, labels[1], labels[2], centre, side))
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @property
    def normal(self) -> np.ndarray:
        """The direction in which each face's axis increases."""
        return np.cross(self.centre_km, self.side_km) * (1 - 2 * self.axis)[:, None]


@dataclass(frozen=True, eq=False)
class Inflow:
    """The flux into each region, (steps, regions), and the mean through each face of `edge`."""

    values: np.ndarray
    edge: Edge
    by_face: np.ndarray


def nutrient_inflow(
    nutrient: Cube,
    flows: Sequence[Flow],
    mixed_layer: Cube | float,
    regions: Regions,
    net: bool = False,
    zeros: Zeros = "automatic",
    progress: Progress = SILENT,
) -> Inflow:
    """The flux of a nutrient into each region, in the nutrient's unit × m³/s.

    `flows` is x and then y. `mixed_layer` may be a fixed depth. Concentration and depth at a face
    are the means of its two cells. Unless `net`, only water that flows in is counted.
    """
    edge = Edge.around(Lattice.of(nutrient), regions)
    cells, sides = np.unique([edge.inner, edge.outer], return_inverse=True)
    inner, outer = sides.reshape(2, -1)
    samplers = _samplers(nutrient, flows, edge)
    scanning, summing = progress.split(1, 20)
    cubes = [nutrient, *(flow.cube for flow in flows)]
    if isinstance(mixed_layer, Cube):
        cubes.append(mixed_layer)
        mixing_at = Field.on(nutrient.grid, cells, mixed_layer, slice(0, 1), progress)
        to_metres, deepest_m = _deepest(mixed_layer, mixing_at.cells, scanning)
    else:
        to_metres, deepest_m = 1.0, mixed_layer
    faces = np.arange(len(inner))
    in_region = csr_array(
        (np.ones(len(faces)), (faces, edge.region)), (len(faces), len(regions.names))
    )

    def at_faces(values: np.ndarray) -> np.ndarray:
        return (values[..., inner] + values[..., outer]) / 2

    series, by_face = [], MeanMap(len(faces))
    for _, (tracer, x_flow, y_flow, *mixing), part in runs_of_same_levels(cubes, summing):
        require_same_levels(tracer, x_flow)
        require_same_levels(tracer, y_flow)
        layer = Layer.between(tracer, 0, deepest_m)
        layer.warn_if_short(tracer.name, part)
        fields = [
            Field(tracer, cells, layer.levels).without_zero_land(zeros, part),
            Field(x_flow, samplers[0].cells, layer.levels),
            Field(y_flow, samplers[1].cells, layer.levels),
            *(replace(mixing_at, cube=cube, levels=Layer.at(cube).levels) for cube in mixing),
            *layer.edge_fields(cells),
        ]
        for _, (concentration, u, v, *rest) in batches(fields, part):
            mixed, present = rest[: len(mixing)], layer.during(*map(at_faces, rest[len(mixing) :]))
            top_m, thickness_m = present.top_m, present.bottom_m - present.top_m
            depth_m = to_metres * at_faces(mixed[0]) if mixed else deepest_m
            share = np.clip((depth_m - top_m) / thickness_m, 0, 1)
            inward = samplers[0].inward(u, thickness_m) + samplers[1].inward(v, thickness_m)
            volume = share * inward
            # Land on either side, or the bed, leaves NaN: that face is closed.
            flux = at_faces(concentration) * (volume if net else np.maximum(volume, 0))
            lacks_flow = np.isnan(u).all(axis=(1, 2)) | np.isnan(v).all(axis=(1, 2))
            is_open = ~np.isnan(flux).all(axis=1) & ~lacks_flow[:, None]
            through = np.nansum(flux, axis=1)
            series.append(ratio(through @ in_region, is_open @ in_region > 0))
            by_face.add(through, is_open)
    if by_face.count[edge.inner == edge.outer].any():
        progress.inform(
            tr("Where a region reaches the rim of the grid, the outermost values stand for it.")
        )
    return Inflow(np.vstack(series), edge, by_face.mean)


def _deepest(depth: Cube, cells: np.ndarray, progress: Progress) -> tuple[float, float]:
    """The mixed layer's factor to metres, and its greatest depth in metres at `cells`."""
    to_metres = require_factor(depth.units, "m", depth.label)
    maps = Slab(depth, zeros="values").maps(cells, progress)
    deepest = max(np.fmax.reduce(values, None, initial=0) for _, values in maps)
    if deepest == 0:
        raise InputError(
            tr(
                "{name} has no depth above 0 along the edge of the regions. Check that they lie "
                "at sea, and that depths count downwards.",
                name=depth.name,
            )
        )
    return to_metres, to_metres * float(deepest)


@dataclass(frozen=True, eq=False)
class _Sampler:
    """Interpolates a component of the flow to the faces. `weights` is (cells, faces)."""

    flow: Flow
    cells: np.ndarray
    weights: csr_array

    def inward(self, block: np.ndarray, thickness_m: np.ndarray) -> np.ndarray:
        """m³/s into the region, (steps, levels, faces)."""
        at_faces = np.nan_to_num(block).reshape(-1, len(self.cells)) @ self.weights
        at_faces = at_faces.reshape(*block.shape[:2], -1)
        return at_faces * thickness_m if self.flow.per_thickness else at_faces


def _samplers(nutrient: Cube, flows: Sequence[Flow], edge: Edge) -> list[_Sampler]:
    is_co_located = flows[0].cube.grid.matches(flows[1].cube.grid)
    if is_co_located and flows[0].is_geographic:
        parts = compass_parts(edge.normal, edge.centre_km)
    else:
        parts = np.array([edge.axis == 1, edge.axis == 0])
    samplers = []
    for flow, part in zip(flows, parts, strict=True):
        grid, faces = flow.cube.grid, np.flatnonzero(part)
        # Without the columns that are repeated at the seam, which would count as two points.
        placed = Lattice.of(flow.cube).cell.ravel()
        placed = placed[np.isfinite(grid.lon[placed])]
        tree = KDTree(grid.positions[placed], balanced_tree=False)
        distance, nearest = tree.query(edge.centre_km[faces], k=2)
        points = placed[nearest]
        _require_model_grid(nutrient, flow.cube, edge, faces, points[:, 0], distance[:, 0])
        taken = distance <= _AS_NEAR * distance[:, :1]
        factor = (part * edge.inward * flow.across(edge.side_km))[faces] / taken.sum(axis=1)
        cells, rows = np.unique(points[taken], return_inverse=True)
        which = np.nonzero(taken)[0]
        weights = csr_array((factor[which], (rows, faces[which])), (len(cells), len(part)))
        samplers.append(_Sampler(flow, cells, weights))
    return samplers


def _require_model_grid(
    nutrient: Cube,
    flow: Cube,
    edge: Edge,
    faces: np.ndarray,
    points: np.ndarray,
    distance_km: np.ndarray,
) -> None:
    """Refuse a flow whose cells differ in size from the nutrient's, or lie far from its faces."""
    area_km2 = nutrient.grid.area_km2[edge.inner[faces]]
    width_km = length(edge.side_km[faces])
    longest_km = np.maximum(width_km, ratio(area_km2, width_km))
    same_size = 0.8 < np.nanmedian(flow.grid.area_km2[points] / area_km2) < 1.25
    is_far = (distance_km > 0.55 * longest_km) & (edge.inner != edge.outer)[faces]
    if not same_size or is_far.mean() > 0.3:
        raise InputError(
            tr(
                "{flow} does not lie on the cells of {nutrient} or on their faces. Give both on "
                "the model's own grid, and check that U and V are not swapped.",
                flow=flow.name,
                nutrient=nutrient.name,
            )
        )
