"""Vector (SIMD) operations for numba kernels, on rows of C-ordered float32 arrays.

In prediction a row is a tile of 64 cells, and a mask has a bit per cell. In growing extra trees,
a row is a group of 8 columns of one sample.
Numba does not turn a loop over bits into vector instructions, so these spell out the vectors;
LLVM then fits them to whatever processor it finds.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

TILE_CELLS = 64
GROUP_COLUMNS = 8
AMOUNTS = 4

# Untyped, since callers do not pass the first argument that these functions declare.
intrinsic: Any = extending.intrinsic

_TILE = ir.VectorType(ir.FloatType(), TILE_CELLS)
_GROUP = ir.VectorType(ir.FloatType(), GROUP_COLUMNS)
_AMOUNTS = ir.VectorType(ir.FloatType(), AMOUNTS)


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any, vector: Any = _TILE) -> Any:
    first = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(first, vector.as_pointer()), [row])


def _repeat(builder: Any, value: Any, vector: Any = _TILE) -> Any:
    one = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), vector.count)(None))


@intrinsic
def at_most(_: Any, array: Any, row: Any, limit: Any) -> Any:
    """The mask of `array[row] <= limit`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells = builder.load(_row(context, builder, array, *values[:2]), align=4)
        passed = builder.fcmp_ordered("<=", cells, _repeat(builder, values[2]))
        return builder.bitcast(passed, ir.IntType(TILE_CELLS))

    return types.uint64(array, types.int64, types.float32), build


@intrinsic
def clear(_: Any, array: Any, row: Any) -> Any:
    """`array[row] = 0`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(_TILE(None), _row(context, builder, array, *values), align=4)

    return types.void(array, types.int64), build


@intrinsic
def add_where(_: Any, array: Any, row: Any, mask: Any, amount: Any) -> Any:
    """`array[row, mask] += amount`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _row(context, builder, array, *values[:2])
        chosen = builder.bitcast(values[2], ir.VectorType(ir.IntType(1), TILE_CELLS))
        # The other cells get 0 added. Skipping them needs a masked store, which is slow on AMD.
        added = builder.select(chosen, _repeat(builder, values[3]), _TILE(None))
        builder.store(builder.fadd(builder.load(place, align=4), added), place, align=4)

    return types.void(array, types.int64, types.uint64, types.float32), build


def _scaled_addition(vector: Any) -> Any:
    def add(_: Any, array: Any, row: Any, source: Any, source_row: Any, scale: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
            place = _row(context, builder, array, values[0], values[1], vector)
            given = builder.load(
                _row(context, builder, source, values[2], values[3], vector), align=4
            )
            scaled = builder.fmul(given, _repeat(builder, values[4], vector))
            builder.store(builder.fadd(builder.load(place, align=4), scaled), place, align=4)

        return types.void(array, types.int64, source, types.int64, types.float32), build

    return intrinsic(add)


add_scaled, add_group = _scaled_addition(_TILE), _scaled_addition(_GROUP)
"""`array[row] += source[source_row] * scale`, for rows of 64 and of 8."""


@intrinsic
def label_where(_: Any, labels: Any, row: Any, mask: Any, label: Any) -> Any:
    """`labels[row, mask] = label`, in an array of uint16."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.IntType(16), TILE_CELLS)
        place = _row(context, builder, labels, values[0], values[1], vector)
        chosen = builder.bitcast(values[2], ir.VectorType(ir.IntType(1), TILE_CELLS))
        new = _repeat(builder, values[3], vector)
        builder.store(builder.select(chosen, new, builder.load(place, align=2)), place, align=2)

    return types.void(labels, types.int64, types.uint64, types.uint16), build


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


@intrinsic
def highest_bit(_: Any, mask: Any) -> Any:
    """The position of the highest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(
            values[0].type(TILE_CELLS - 1), builder.ctlz(values[0], ir.IntType(1)(0))
        )

    return types.int64(types.uint64), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]`, of a flat array of any type, which will be needed soon."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(first, [values[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, word(0), word(3), word(1)])

    return types.void(array, types.int64), build


@intrinsic
def extremes_of(_: Any, group: Any, samples: Any, start: Any, stop: Any, extremes: Any) -> Any:
    """`extremes[:] = rows.min(axis=0), rows.max(axis=0)` for `group[samples[start:stop]]`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        ends = [cgutils.alloca_once_value(builder, _GROUP(end)) for end in (math.inf, -math.inf)]
        with _each_sample(context, builder, samples, *values[1:4]) as sample:
            given = builder.load(_row(context, builder, group, values[0], sample, _GROUP), align=4)
            for end, is_beyond in zip(ends, "<>", strict=True):
                old = builder.load(end)
                builder.store(
                    builder.select(builder.fcmp_ordered(is_beyond, old, given), old, given), end
                )
        _store_rows(context, builder, extremes, values[4], ends)

    return types.void(group, samples, types.uint64, types.uint64, extremes), build


@intrinsic
def left_sums(
    _: Any, group: Any, samples: Any, start: Any, stop: Any, limits: Any, amounts: Any, sums: Any
) -> Any:
    """Over `samples[start:stop]`, where `amounts` has 4 columns and `sums` has 5 rows:

    `sums[:4] = amounts.T @ (group <= limits)`, and `sums[4, :4] = amounts.sum(axis=0)`.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        most = builder.load(
            _row(context, builder, limits, values[4], values[2].type(0), _GROUP), align=4
        )
        totals = [cgutils.alloca_once_value(builder, _GROUP(None)) for _ in range(AMOUNTS + 1)]
        with _each_sample(context, builder, samples, *values[1:4]) as sample:
            given = builder.load(_row(context, builder, group, values[0], sample, _GROUP), align=4)
            own = builder.load(
                _row(context, builder, amounts, values[5], sample, _AMOUNTS), align=4
            )
            passed = builder.fcmp_ordered("<=", given, most)
            picks = [[index] * GROUP_COLUMNS for index in range(AMOUNTS)] + [
                [*range(GROUP_COLUMNS)]
            ]
            for total, pick in zip(totals, picks, strict=True):
                added = builder.shuffle_vector(
                    own, own, ir.VectorType(ir.IntType(32), len(pick))(pick)
                )
                if total is not totals[-1]:
                    added = builder.select(passed, added, _GROUP(None))
                builder.store(builder.fadd(builder.load(total), added), total)
        _store_rows(context, builder, sums, values[6], totals)

    return types.void(group, samples, types.uint64, types.uint64, limits, amounts, sums), build


@contextmanager
def _each_sample(
    context: Any, builder: Any, kind: Any, array: Any, start: Any, stop: Any
) -> Iterator[Any]:
    first = context.make_array(kind)(context, builder, array).data
    with cgutils.for_range(builder, stop, start) as loop:
        yield builder.zext(builder.load(builder.gep(first, [loop.index])), start.type)


def _store_rows(context: Any, builder: Any, kind: Any, array: Any, variables: list[Any]) -> None:
    for row, variable in enumerate(variables):
        place = _row(context, builder, kind, array, ir.IntType(64)(row), _GROUP)
        builder.store(builder.load(variable), place, align=4)


@intrinsic
def subtract_product(_: Any, array: Any, row: Any, first: Any, second: Any, count: Any) -> Any:
    """`array[row] -= (array[first:][:count] * array[second:][:count]).sum(axis=0)`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _row(context, builder, array, *values[:2])
        total = cgutils.alloca_once_value(builder, builder.load(place, align=4))
        with cgutils.for_range(builder, values[4]) as loop:
            rows = [builder.add(start, loop.index) for start in values[2:4]]
            pair = [
                builder.load(_row(context, builder, array, values[0], r), align=4) for r in rows
            ]
            builder.store(builder.fsub(builder.load(total), builder.fmul(*pair)), total)
        builder.store(builder.load(total), place, align=4)

    return types.void(array, *[types.int64] * 4), build
