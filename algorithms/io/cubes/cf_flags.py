"""Quality flags: which variables are flags, and which values of others they mark as bad."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import xarray as xr

from .sources import AnyDataset

_FLAG_NAMES = r".*_(qc|flags?)|quality_level|qual_.*"
_BAD = (
    r"bad|fail|invalid|missing|no_?data|reject|suspect|worst|poor|unusable|cloud|cldice"
    r"|questionable|doubtful|erroneous|wrong|unreliable|out_of_range"
    r"|not_(good|valid|usable|pass)|do_not_use|^(over_)?land(_mask)?$"
)
_NOT_BAD = (
    r"(^|_)(no|not|non)_(bad|fail|miss|cloud|susp|rej|inval)"
    r"|free|(?<!not_)(?<!to_)pass|(?<!un)(filled|interpolated|corrected)"
)
# For files that follow these conventions without listing their meanings.
_GHRSST = {0: "no_data", 1: "bad_data", 2: "worst_quality"}
_ARGO = {3: "probably_bad_data", 4: "bad_data", 9: "missing_value"}
_ARGO_CONVENTIONS = r"argo|oceansites|copernicus|seadatanet"
_ALL_BITS = -1


@dataclass(frozen=True)
class Condition:
    """A flag has this meaning where its bits in `mask` equal `value`, or are not 0 for None."""

    meaning: str
    mask: int
    value: int | None

    def holds(self, flags: np.ndarray) -> np.ndarray:
        bits = flags if self.mask == _ALL_BITS else flags & self.mask
        return bits != 0 if self.value is None else bits == self.value


def is_flag(name: Hashable, variable: xr.Variable) -> bool:
    """A measurement may list flag values too, as sea-ice concentrations do for land and lakes."""
    if variable.attrs.keys() & {"flag_values", "flag_masks"}:
        has_units = str(variable.attrs.get("units", "")).lower() not in ("", "1", "none", "n/a")
        is_named = re.search("flag|qc|qual|mask|status", str(name).lower())
        is_scaled = variable.encoding.get("scale_factor", 1) != 1
        is_share = "fraction" in str(variable.attrs.get("standard_name"))
        return bool(is_named) or not (has_units or is_scaled or is_share)
    standard_name = str(variable.attrs.get("standard_name"))
    return standard_name.endswith("_flag") or bool(re.fullmatch(_FLAG_NAMES, str(name).lower()))


def linked_names(name: str, variable: xr.Variable, names: Iterable[Hashable]) -> list[str]:
    """Those of `names` that may hold a variable's flags, by CF's link or by a provider's habit."""
    linked = re.split(r"[\s,]+", str(variable.attrs.get("ancillary_variables", "")).lower())
    linked += [f"{name.lower()}_{suffix}" for suffix in ("qc", "flag", "flags", "quality_level")]
    if re.fullmatch(r"\w*sea_surface_temperature|sst", name.lower()):
        linked.append("quality_level")
    return [str(other) for other in names if str(other).lower() in linked and other != name]


def bad_flags(dataset: AnyDataset, name: str) -> dict[str, list[Condition]]:
    """The flag variables of a variable, each with the conditions that make a value a gap."""
    variable, found = dataset.variables[name], {}
    for other in linked_names(name, variable, dataset.variables):
        flag = dataset.variables[other]
        if is_flag(other, flag) and set(flag.dims) <= set(variable.dims):
            found[other] = [c for c in _conditions(dataset, other) if _is_bad(c.meaning)]
    return {other: conditions for other, conditions in found.items() if conditions}


def is_marked(flags: np.ndarray, conditions: Iterable[Condition]) -> np.ndarray:
    """Where any of the conditions holds. A flag that is itself missing says nothing."""
    if flags.dtype.kind in "SUO":  # Argo's flags are characters.
        text = flags.astype("S1")
        flags = np.where(np.char.isdigit(text), text.view(np.uint8) - float(ord("0")), np.nan)
    is_known = ~np.isnan(flags)
    whole = np.where(is_known, flags, 0).astype(np.int64)
    return is_known & np.logical_or.reduce([condition.holds(whole) for condition in conditions])


def listed_numbers(variable: xr.Variable, attribute: str) -> list[int]:
    """Some files give them as text, such as "0b, 1b, 2b"."""
    given = variable.attrs.get(attribute, [])
    if np.asarray(given).dtype.kind in "SUO":
        return [int(number) for number in re.findall(r"-?\d+", str(given))]
    numbers = np.atleast_1d(given)
    if str(variable.encoding.get("_Unsigned")).lower() == "true" and numbers.dtype.kind == "i":
        numbers = numbers.astype(f"u{numbers.itemsize}")
    return [int(number) for number in numbers]


def _conditions(dataset: AnyDataset, name: str) -> list[Condition]:
    flag = dataset.variables[name]
    meanings = re.findall(r"[^\s,;]+", " ".join(np.atleast_1d(flag.attrs.get("flag_meanings", ""))))
    masks, values = (listed_numbers(flag, key) for key in ("flag_masks", "flag_values"))
    if meanings and len(meanings) == len(masks or values):
        return [
            Condition(meaning, masks[i] if masks else _ALL_BITS, values[i] if values[i:] else None)
            for i, meaning in enumerate(meanings)
        ]
    conventions = f"{flag.attrs.get('conventions')} {dataset.attrs.get('Conventions')}".lower()
    usual = {}
    if name.lower().endswith("quality_level"):
        usual = _GHRSST
    elif name.lower().endswith("_qc") and re.search(_ARGO_CONVENTIONS, conventions):
        usual = _ARGO
    return [Condition(meaning, _ALL_BITS, value) for value, meaning in usual.items()]


def _is_bad(meaning: str) -> bool:
    words = meaning.lower().replace("-", "_")
    return bool(re.search(_BAD, words)) and not re.search(_NOT_BAD, words)
