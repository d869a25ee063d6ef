"""Distances from a row to eight centres at once, a centre in each lane of the processor's vectors.

Each sum still runs through the columns in order, so it has the very bits of the plain loop, and of R's. The compiler
does not find this for itself, since there are few centres.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


def _generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    x, by_column, squares = (
        context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 2, 3)
    )
    row, first = arguments[1], arguments[4]
    columns, width = cgutils.unpack_tuple(builder, by_column.shape)

    def pointer(array: Any, offset: Any, to: Any) -> Any:
        return builder.bitcast(builder.gep(array.data, [offset]), to.as_pointer())

    totals = cgutils.alloca_once_value(builder, _VECTOR(0.0))
    with cgutils.for_range(builder, columns) as column:
        value = builder.load(pointer(x, builder.add(builder.mul(row, columns), column.index), _VECTOR.element))
        alone = builder.insert_element(_VECTOR(0.0), value, ir.IntType(32)(0))
        in_every_lane = builder.shuffle_vector(alone, alone, ir.VectorType(ir.IntType(32), LANES)(0))
        centers = pointer(by_column, builder.add(builder.mul(column.index, width), first), _VECTOR)
        differences = builder.fsub(in_every_lane, builder.load(centers, align=8))
        builder.store(builder.fadd(builder.load(totals), builder.fmul(differences, differences)), totals)
    builder.store(builder.load(totals), pointer(squares, first, _VECTOR), align=8)


def _typed(_: Any, x: Any, row: Any, by_column: Any, squares: Any, first: Any) -> Any:
    """Set `squares[first:first + LANES]`. `by_column` is columns by centres, padded to whole vectors."""
    if all(array.layout == "C" and array.dtype == types.float64 for array in (x, by_column, squares)):
        return types.none(x, types.intp, by_column, squares, types.intp), _generate
    return None


fill_lanes: Any = intrinsic(_typed)
