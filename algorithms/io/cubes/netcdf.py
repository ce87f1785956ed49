"""The gridded series in one NetCDF file."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import xarray as xr

from ..netcdf_stores import ROOT, open_stores
from .cf_horizontal import LayoutFinder
from .cf_values import IS_READ_ANEW
from .cf_variables import scan_dataset
from .groups import dataset_of, field_names
from .piece import NotACube, Piece


def scan_netcdf(
    path: str, wanted: Collection[str], layouts: LayoutFinder
) -> dict[str, Piece | NotACube | None]:
    """Every variable by name: its piece, why it has none, or None if it is not among `wanted`.

    A variable in a group is named group/variable if another in the file has its name.
    """
    found: dict[str, Piece | NotACube | None] = {}
    plain = {name.rpartition("/")[2] for name in wanted}
    with open_stores(path) as stores:
        uses = Counter(name for store in stores.values() for name in store.ds.variables)
        for group, store in stores.items():
            own = list(store.ds.variables)
            # xarray takes 2 ms over each variable that it opens: hours, for years of daily files.
            skipped = [name for name in field_names(store) if plain and name.lower() not in plain]
            dataset = dataset_of(stores, group, [n for n in own if n not in skipped], True)
            dataset.encoding["source"] = path
            reopen = partial(open_dataset, path, group=group)
            in_group = dict.fromkeys(skipped) | scan_dataset(dataset, reopen, plain, layouts)
            for name, piece in in_group.items():
                full = str((group / name).relative_to(ROOT)) if uses[name] > 1 else name
                if name in own:
                    found[full] = replace(piece, name=full) if isinstance(piece, Piece) else piece
    return found


@contextmanager
def open_dataset(
    path: str, names: Collection[str] | None = None, group: PurePosixPath = ROOT
) -> Iterator[xr.Dataset]:
    """These variables and their flags, or all, unpacked as they are read. Times stay numbers."""
    with open_stores(path) as stores:
        dataset = dataset_of(stores, group, names or list(stores[group].ds.variables), not names)
        dataset.encoding |= {"source": path, IS_READ_ANEW: True}
        yield dataset
