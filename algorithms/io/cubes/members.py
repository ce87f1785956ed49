"""Ensembles: a variable with a dimension of members, each of which is read as its own cube."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import xarray as xr

from ...errors import InputError, listing
from ...translation import tr
from .piece import NotACube, Piece

# `number` is ECMWF's name.
_NAMES = (
    *("member", "members", "member_id", "ensemble_member", "ensemble", "ens"),
    *("realization", "realisation", "number"),
)


def find_members(dataset: xr.Dataset, variable: xr.Variable) -> tuple[Hashable | None, list[str]]:
    """The dimension of members and their names, if the variable has several."""
    for dimension, size in variable.sizes.items():
        axis = dataset.variables.get(dimension)
        is_declared = axis is not None and axis.attrs.get("standard_name") == "realization"
        if size > 1 and (is_declared or str(dimension).lower() in _NAMES):
            given = [] if axis is None else axis.values.tolist()
            names = [_as_text(label) for label in given]
            is_named = len(set(names)) == size
            return dimension, names if is_named else [str(index + 1) for index in range(size)]
    return None, []


def as_ensemble_refusal(piece: Piece) -> NotACube:
    return NotACube(
        tr(
            "it has {count} ensemble members, and only the map of causal drivers takes several; "
            "save one of them, or their mean, on its own",
            count=len(piece.members),
        )
    )


def by_member(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """The pieces of one variable for each of its members, or as they are if it has none."""
    names = list(pieces[0].members)
    for piece in pieces:
        if piece.members.keys() != set(names):
            raise InputError(
                tr(
                    "{first} has the members {names}, and {other} has {others}. Every file of a "
                    "variable must hold the same members.",
                    first=pieces[0].label,
                    names=listing(names) or tr("none"),
                    other=piece.label,
                    others=listing(piece.members) or tr("none"),
                )
            )
    own = [[replace(p, open=p.members[name], member=name) for p in pieces] for name in names]
    return own or [list(pieces)]


def _as_text(label: object) -> str:
    """As a table's field of members gives it, so that the two can be matched."""
    if isinstance(label, bytes):
        return label.decode(errors="replace").strip()
    return f"{label:.15g}" if isinstance(label, float) else str(label).strip()
