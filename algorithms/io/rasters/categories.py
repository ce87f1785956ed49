"""Finds the bands that hold class codes, and the names of their classes."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element, fromstring  # nosec B405

import numpy as np
import rasterio
import rasterio.shutil
from rasterio.enums import ColorInterp
from rasterio.io import MemoryFile

from ...legend import MapClass, distinct_colour

CATEGORICAL_TAG = "CATEGORICAL"
"""Marks a band of codes in a stack, which cannot have a colour table."""

# GDAL's numbers for the types and uses of an attribute table's fields.
_TEXT_TYPE = "2"
_NAME_USE, _MIN_USE, _MAX_USE, _VALUE_USE = "2", "3", "4", "5"
_GENERAL_USE = "0"
_HISTOGRAM_FIELDS = re.compile(
    r"value|count|histogram|(object|o|f|row)?id_?|red|green|blue|alpha|opacity|[rgba]", re.I
)
_FEWEST_RAMP_COLOURS = 32
_LARGEST_RAMP_STEP = 20  # From one colour to the next, out of 255.
_FEW_VALUES = 12
_CELLS_SAMPLED_ACROSS = 128


def legends(dataset: rasterio.DatasetReader) -> list[tuple[MapClass, ...]]:
    """The classes of each band, from its category names, attribute table or CF flags."""
    # rasterio has no call for the first two, but GDAL copies them into a VRT.
    with MemoryFile(ext=".vrt") as copy:
        rasterio.shutil.copy(dataset, copy.name, driver="VRT")
        root = fromstring(copy.read().decode(errors="replace"))  # noqa: S314 # nosec B314
    found = []
    for number, band in enumerate(root.findall("VRTRasterBand"), 1):
        labels = _category_names(band) or _attribute_table(band) or cf_flags(dataset.tags(number))
        labels.pop(dataset.nodatavals[number - 1], None)
        palette = _palette(dataset, number)
        found.append(
            tuple(
                MapClass(code, label, palette.get(code) or distinct_colour(index))
                for index, (code, label) in enumerate(labels.items())
            )
        )
    return found


def categorical_bands(dataset: rasterio.DatasetReader) -> list[bool]:
    """For each band, whether its values are class codes and not a quantity."""
    return [
        bool(legend)
        or CATEGORICAL_TAG in dataset.tags(number)
        or _is_class_palette(dataset, number)
        for number, legend in enumerate(legends(dataset), 1)
    ]


def cf_flags(attributes: Mapping[str, object]) -> dict[int, str]:
    """The classes that CF's `flag_values` and `flag_meanings` name.

    >>> cf_flags({"flag_values": "{1,2}", "flag_meanings": "mud coarse_sand"})
    {1: 'mud', 2: 'coarse sand'}
    """
    codes = re.findall(r"(-?\d+)(?:\.\d*)?", str(attributes.get("flag_values", "")))
    meanings = str(attributes.get("flag_meanings", "")).split()
    if len(codes) != len(meanings):
        return {}
    return {int(code): text.replace("_", " ") for code, text in zip(codes, meanings, strict=True)}


def _category_names(band: Element) -> dict[int, str]:
    entries = band.iterfind("CategoryNames/Category")
    return {code: entry.text for code, entry in enumerate(entries) if entry.text}


def _attribute_table(band: Element) -> dict[int, str]:
    """Empty for a table that only counts or colours values, or that describes ranges of them."""
    table = band.find("GDALRasterAttributeTable")
    if table is None:
        return {}
    fields = table.findall("FieldDefn")
    names, types, uses = (
        [field.findtext(key, "") for field in fields] for key in ("Name", "Type", "Usage")
    )
    rows = [[cell.text or "" for cell in row] for row in table.iterfind("Row")]
    described = [
        index
        for index, (name, use) in enumerate(zip(names, uses, strict=True))
        if use == _NAME_USE or (use == _GENERAL_USE and not _HISTOGRAM_FIELDS.fullmatch(name))
    ]
    if _MIN_USE in uses and _MAX_USE in uses:
        low, high = uses.index(_MIN_USE), uses.index(_MAX_USE)
        if any(row[low] != row[high] for row in rows):
            return {}
    keys = [
        index
        for index, (name, use) in enumerate(zip(names, uses, strict=True))
        if use in (_VALUE_USE, _MIN_USE) or name.lower() == "value"
    ]
    first, step = float(table.get("Row0Min", 0)), float(table.get("BinSize", 1))
    codes = [float(row[keys[0]]) if keys else first + n * step for n, row in enumerate(rows)]
    if not described or any(code % 1 for code in codes):
        return {}
    best = max(described, key=lambda index: (uses[index] == _NAME_USE, types[index] == _TEXT_TYPE))
    is_text = types[best] == _TEXT_TYPE
    labels = {
        int(code): row[best].strip() if is_text else str(int(code))
        for code, row in zip(codes, rows, strict=True)
    }
    return {code: label for code, label in labels.items() if label}


def _palette(dataset: rasterio.DatasetReader, number: int) -> dict[int, str]:
    if dataset.colorinterp[number - 1] != ColorInterp.palette:
        return {}
    return {code: "#" + bytes(rgba[:3]).hex() for code, rgba in dataset.colormap(number).items()}


def _is_class_palette(dataset: rasterio.DatasetReader, number: int) -> bool:
    """A palette of greys, or a smooth ramp of colours, only shades a quantity."""
    palette = _palette(dataset, number)
    palette.pop(dataset.nodatavals[number - 1], None)
    colours = np.array([list(bytes.fromhex(text[1:])) for text in dict.fromkeys(palette.values())])
    if not len(colours) or (colours == colours[:, :1]).all():
        return False
    steps = np.abs(np.diff(colours, axis=0)).max(axis=1)
    return bool(len(colours) < _FEWEST_RAMP_COLOURS or np.median(steps) > _LARGEST_RAMP_STEP)


def has_few_values(dataset: rasterio.DatasetReader, number: int) -> bool:
    """Whether a band holds only a few whole numbers. They may be classes that lost their names."""
    if np.dtype(dataset.dtypes[number - 1]).kind not in "iu":
        return False
    shape = tuple(min(length, _CELLS_SAMPLED_ACROSS) for length in dataset.shape)
    sample = dataset.read(number, out_shape=shape, masked=True).compressed()
    return 0 < len(np.unique(sample)) <= min(_FEW_VALUES, sample.size // 4)
