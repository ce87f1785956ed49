"""The groups of a NetCDF file, each as a dataset with the coordinates that it can see."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import Any

import xarray as xr

from ..netcdf_stores import Stores
from .cf_columns import names_placing_levels
from .cf_flags import linked_names
from .cf_values import unpacked
from .sources import STORED, Stored

LINKS = ("coordinates", "bounds", "grid_mapping", "ancillary_variables")
_PATH_PREFIX = re.compile(r"\S*/")


def field_names(store: Any) -> list[str]:
    """The variables that have too many dimensions to be the axes of others."""
    return [
        name
        for name, stored in store.ds.variables.items()
        # SciPy keeps the array in `data`.
        if getattr(stored, "data", stored).ndim > 2 and name not in store.ds.dimensions
    ]


def dataset_of(stores: Stores, group: PurePosixPath, names: Collection[str]) -> xr.Dataset:
    """These variables of a group, with their flags and coordinates from any group."""
    variables = {name: _variable(stores, group, name) for name in names}
    sizes = {d: size for variable in variables.values() for d, size in variable.sizes.items()}
    for path, name in _borrowed(stores, group, variables):
        if name not in variables:
            variable = _variable(stores, path, name)
            if all(sizes.get(d, size) == size for d, size in variable.sizes.items()):
                variables[name] = variable
                sizes |= variable.sizes
    attributes: dict[str, Any] = {}
    for path in (*reversed(group.parents), group):
        attributes |= stores[path].get_attrs()
    return unpacked(xr.Dataset(variables, attrs=attributes))


def _borrowed(
    stores: Stores, group: PurePosixPath, own: dict[str, xr.Variable]
) -> Iterator[tuple[PurePosixPath, str]]:
    """The flags and coordinates that `own` may need, each with its group.

    The group's own come first, then its parents', then those of other groups.
    """
    lineage = [group, *group.parents]
    present = [name for store in stores.values() for name in store.ds.variables]
    flags = {flag for name in own for flag in linked_names(name, own[name], present)}
    named = {word for v in own.values() for word in str(v.attrs.get("coordinates", "")).split()}
    for path in dict.fromkeys([*lineage, *stores]):
        store, names = stores[path], set(flags)
        if path == group:
            names = names.union(*map(names_placing_levels, own.values()))
        else:
            fields = field_names(store)
            # Another group with fields of its own may well have another grid.
            is_shared = path in lineage or not fields
            names |= set(store.ds.variables).difference(fields) if is_shared else named
        yield from ((path, name) for name in store.ds.variables if name in names)


def _variable(stores: Stores, group: PurePosixPath, name: str) -> xr.Variable:
    """With its links to other variables as plain names, where CF allows paths."""
    store = stores[group]
    variable = store.open_store_variable(name, store.ds.variables[name])
    links = {link: str(variable.attrs[link]) for link in LINKS if link in variable.attrs}
    variable.attrs |= {link: _PATH_PREFIX.sub("", text) for link, text in links.items()}
    sizes, attributes = dict(variable.sizes), dict(variable.attrs)
    variable.encoding[STORED] = Stored(str(group / name), sizes, attributes)
    return variable
