"""The gridded series in NetCDF files."""

from collections import Counter
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field, replace

from ..netcdf_stores import ROOT, naming_failures, open_stores
from .cf_horizontal import LayoutFinder
from .cf_variables import ScannedVariable, pieces_in, scan_dataset
from .groups import dataset_of, field_names
from .netcdf_source import NetcdfSource
from .pattern import Pattern
from .piece import Found, Piece
from .raw_files import open_raw


@dataclass
class NetcdfScanner:
    """Scans one file of each kind in full. Of the others, it reads only what may differ."""

    wanted: Collection[str]
    layouts: LayoutFinder
    _patterns: dict[frozenset, tuple[Pattern, Found, dict[str, str]]] = field(default_factory=dict)

    def scan(self, path: str) -> Found:
        """A variable in a group is named group/variable if another in the file has its name."""
        with naming_failures(path), closing(open_raw(path)) as file:
            kind = file.names(str(ROOT))
            if kind in self._patterns:
                pattern, first, full_names = self._patterns[kind]
                if pieces := pattern.pieces_in(file, path):
                    return first | _renamed(pieces, full_names)
        return self._scan_in_full(path, kind)

    def _scan_in_full(self, path: str, kind: frozenset) -> Found:
        found: Found = {}
        patterns = []
        plain = {name.rpartition("/")[2] for name in self.wanted}
        with open_stores(path) as stores:
            uses = Counter(name for store in stores.values() for name in store.ds.variables)
            for group, store in stores.items():
                own = list(store.ds.variables)
                # xarray takes 2 ms over each variable that it opens.
                skipped = [n for n in field_names(store) if plain and n.lower() not in plain]
                dataset = dataset_of(stores, group, [n for n in own if n not in skipped])
                dataset.encoding["source"] = path
                scan = dict.fromkeys(skipped) | scan_dataset(dataset, plain, self.layouts)
                full_names = {
                    name: str((group / name).relative_to(ROOT)) if uses[name] > 1 else name
                    for name in own
                }
                found |= _renamed(pieces_in(scan, NetcdfSource(path, group)), full_names)
                if series := [
                    s for n, s in scan.items() if n in own and isinstance(s, ScannedVariable)
                ]:
                    patterns.append((Pattern(dataset, series, group, list(stores)), full_names))
        if len(patterns) == 1:
            self._patterns[kind] = patterns[0][0], found, patterns[0][1]
        return found


def _renamed(found: Found, full_names: dict[str, str]) -> Found:
    """The variables under their full names. Those without one belong to another group."""
    renamed: Found = {}
    for name, piece in found.items():
        if full := full_names.get(name):
            renamed[full] = piece
            if full != name and isinstance(piece, Piece):
                renamed[full] = replace(piece, name=full)
    return renamed
