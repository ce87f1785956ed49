"""A table in memory, with or without geometries."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as attribute
from typing import TYPE_CHECKING
from unicodedata import normalize

import numpy as np
import pandas as pd

from ...errors import InputError, listing
from ...memory import require_memory
from ...translation import tr

if TYPE_CHECKING:
    import shapely

# As a Python object, in pandas, and in a layer that is written.
_BYTES_PER_CELL = 150


@dataclass(frozen=True, eq=False)
class Table:
    """`rows` holds every field, and is numbered from 0. No field is named `geometry`."""

    name: str
    rows: pd.DataFrame
    geometry: np.ndarray | None = None
    """A Shapely geometry, or None, for each row. None for a table without geometries."""
    crs: str = ""
    """As WKT. Empty if it is not known."""
    path: str = ""
    """The file that it came from, if any."""
    aliases: Mapping[str, str] = attribute(default_factory=dict)
    """Other names of fields, such as the `field_2` that a dialog offered."""

    @property
    def fields(self) -> list[str]:
        return list(self.rows.columns)

    def field(self, name: str) -> str:
        """The true name of a field that is named exactly, by an alias, in another case or
        without its unit.

        >>> Table("grabs", pd.DataFrame({"Mud [%]": [1]})).field("mud")
        'Mud [%]'
        """
        if name in self.rows.columns:
            return name
        if name in self.aliases:
            return self.aliases[name]
        wanted = _folded(str(name))
        for known, field in (*zip(self.fields, self.fields, strict=True), *self.aliases.items()):
            if _folded(known) == wanted:
                return field
        bare = [field for field in self.fields if _folded(without_unit(field)) == wanted]
        if len(bare) == 1:
            return bare[0]
        raise InputError(
            tr(
                "{table} has no field {name}. Choose from: {fields}.",
                table=self.name,
                name=name,
                fields=listing(self.fields, most=60),
            )
        )

    def columns(self, names: Sequence[str]) -> pd.DataFrame:
        """Those fields, each once, under the names by which they were asked for."""
        found = {name: self.rows[self.field(name)] for name in names}
        return pd.DataFrame(found, index=self.rows.index)

    def geometries_in(self, crs: str) -> np.ndarray:
        """A new array, with None where a row has no geometry or none in `crs`.

        Coordinates stay as they are if either CRS is not known.
        """
        if self.geometry is None:
            return np.full(len(self.rows), None, object)
        if not (crs and self.crs) or crs == self.crs:
            return self.geometry.copy()
        import pyproj
        import shapely

        try:
            transformer = pyproj.Transformer.from_crs(self.crs, crs, always_xy=True)
        except pyproj.exceptions.ProjError as error:
            raise InputError(
                tr(
                    "The CRS of {table} cannot be converted to that of the other inputs. Give it "
                    "the right CRS.",
                    table=self.name,
                )
            ) from error
        moved = shapely.transform(
            self.geometry, lambda xy: np.column_stack(transformer.transform(*xy.T))
        )
        coordinates, rows = shapely.get_coordinates(moved, return_index=True)
        moved[rows[~np.isfinite(coordinates).all(axis=1)]] = None
        return moved

    def area(self, crs: str) -> "shapely.Geometry":
        """All the polygons as one."""
        return dissolved(self.geometries_in(crs))


def dissolved(polygons: "np.ndarray | pd.Series") -> "shapely.Geometry":
    """As one geometry. Invalid ones are repaired first, since they cannot be joined."""
    import shapely

    return shapely.union_all(shapely.make_valid(np.asarray(polygons)))


def field_names(headings: Iterable[object]) -> list[str]:
    """Distinct names. A column without a heading is named by its number, as GDAL does.

    >>> field_names(["mud ", "", 63, "mud", "geometry"])
    ['mud', 'field_2', '63', 'mud_1', 'geometry_1']
    """
    # Outputs keep their geometries under this name. Exports of GeoPandas and R have it as text.
    names, taken = [], {"geometry"}
    for number, heading in enumerate(headings, 1):
        name = stem = " ".join(str(heading).split()) or f"field_{number}"
        repeats = 0
        while name in taken:
            repeats += 1
            name = f"{stem}_{repeats}"
        names.append(name)
        taken.add(name)
    return names


def without_unit(name: str) -> str:
    return re.sub(r"\s*(\(.*\)|\[.*\])$", "", name)


def require_room(name: str, rows: int, fields: int) -> None:
    require_memory(
        _BYTES_PER_CELL * rows * (fields + 2),
        tr("{table}, with {rows} rows,", table=name, rows=rows),
        tr("Select or filter fewer rows, or remove fields that are not needed."),
    )


def _folded(name: str) -> str:
    return " ".join(normalize("NFC", name).split()).casefold()
