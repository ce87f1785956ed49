"""Vector (SIMD) operations for numba kernels, on rows of C-ordered float32 arrays.

In prediction a row is a tile of 64 cells, and a mask has a bit per cell. In growing extra trees,
a row is a group of 8 columns of one sample.
Numba does not turn a loop over bits into vector instructions, so these spell out the vectors;
LLVM then fits them to whatever processor it finds.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import extending, types
from numba.core import cgutils

TILE_CELLS = 64
GROUP_COLUMNS = 8

# Untyped, since callers do not pass the first argument that these functions declare.
intrinsic: Any = extending.intrinsic

_TILE = ir.VectorType(ir.FloatType(), TILE_CELLS)
_GROUP = ir.VectorType(ir.FloatType(), GROUP_COLUMNS)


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
        cells = builder.load(place, align=4)
        chosen = builder.bitcast(values[2], ir.VectorType(ir.IntType(1), TILE_CELLS))
        raised = builder.fadd(cells, _repeat(builder, values[3]))
        builder.store(builder.select(chosen, raised, cells), place, align=4)

    return types.void(array, types.int64, types.uint64, types.float32), build


@intrinsic
def add_scaled(_: Any, array: Any, row: Any, source: Any, source_row: Any, scale: Any) -> Any:
    """`array[row] += source[source_row] * scale`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _row(context, builder, array, *values[:2])
        cells = builder.load(_row(context, builder, source, *values[2:4]), align=4)
        scaled = builder.fmul(cells, _repeat(builder, values[4]))
        builder.store(builder.fadd(builder.load(place, align=4), scaled), place, align=4)

    return types.void(array, types.int64, source, types.int64, types.float32), build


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
def widen_range(_: Any, extremes: Any, groups: Any, group: Any) -> Any:
    """Lower `extremes[0]` and raise `extremes[1]`, so that they include `groups[group]`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        given = builder.load(_row(context, builder, groups, *values[1:], _GROUP), align=4)
        for end, is_beyond in enumerate("<>"):
            place = _row(context, builder, extremes, values[0], values[2].type(end), _GROUP)
            old = builder.load(place, align=4)
            new = builder.select(builder.fcmp_ordered(is_beyond, old, given), old, given)
            builder.store(new, place, align=4)

    return types.void(extremes, groups, types.int64), build


@intrinsic
def add_if_at_most(
    _: Any, sums: Any, row: Any, groups: Any, group: Any, limits: Any, amount: Any
) -> Any:
    """`sums[row, groups[group] <= limits] += amount`"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _row(context, builder, sums, *values[:2], _GROUP)
        given = builder.load(_row(context, builder, groups, *values[2:4], _GROUP), align=4)
        first = values[1].type(0)
        most = builder.load(_row(context, builder, limits, values[4], first, _GROUP), align=4)
        passed = builder.fcmp_ordered("<=", given, most)
        added = builder.select(passed, _repeat(builder, values[5], _GROUP), _GROUP(None))
        builder.store(builder.fadd(builder.load(place, align=4), added), place, align=4)

    return types.void(sums, types.int64, groups, types.int64, limits, types.float32), build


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
