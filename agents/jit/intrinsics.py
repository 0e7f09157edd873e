"""The processor's own instructions, which numba does not find by itself: on bits and vectors."""

from typing import Any

import numba
from llvmlite import ir
from numba.core.cgutils import int32_t
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic

__all__ = ["bits_of_float", "count_bits", "float_of_bits", "leading_zeros", "trailing_zeros"]
PLACES = 64  # one for each bit of an integer
_ROW = ir.VectorType(int32_t, PLACES)


def _population_count(typing: Any, bits: Any) -> Any:
    return numba.int64(numba.int64), lambda context, builder, _, given: builder.ctpop(given[0])


count_bits = intrinsic(_population_count)


def _reinterpreted(given: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(wanted))

    return intrinsic(lambda typing, value: (wanted(given), generate))


bits_of_float = _reinterpreted(numba.float64, numba.int64)
float_of_bits = _reinterpreted(numba.int64, numba.float64)


def _repeated(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(int32_t, count)(None))


def _add_record(typing: Any, total: Any, part: Any, weight: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        weights = _repeated(builder, arguments[2], total.size // 8)
        places = [builder.bitcast(record, weights.type.as_pointer()) for record in arguments[:2]]
        old, more = (builder.load(place, align=8) for place in places)
        builder.store(builder.fadd(old, builder.fmul(weights, more)), places[0], align=8)

    floats = total.members == part.members and all(
        kind == numba.float64 for _, kind in total.members
    )
    return (numba.void(total, part, numba.float64), generate) if floats else None


def _row(context: Any, builder: Any, kind: Any, field: Any) -> Any:
    if kind.dtype != numba.int32 or kind.shape != (PLACES,):
        raise TypeError(f"{kind} is not a record's field of {PLACES} 32-bit integers")
    data = context.make_array(kind)(context, builder, field).data
    return builder.bitcast(data, _ROW.as_pointer())


def _places_of(typing: Any, field: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = builder.load(_row(context, builder, field, arguments[0]), align=4)
        equal = builder.icmp_signed("==", values, _repeated(builder, arguments[1], PLACES))
        return builder.bitcast(equal, ir.IntType(PLACES))

    return numba.int64(field, numba.int32), generate


def _fill_places(typing: Any, field: Any, places: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = _row(context, builder, field, arguments[0])
        chosen = builder.bitcast(arguments[1], ir.VectorType(ir.IntType(1), PLACES))
        new = _repeated(builder, arguments[2], PLACES)
        builder.store(builder.select(chosen, new, builder.load(row, align=4)), row, align=4)

    return numba.void(field, numba.int64, numba.int32), generate


#: `add_record(total, part, weight)` adds to every field of a record of floats.
add_record = intrinsic(_add_record)
#: `places_of(field, value)` has a bit for each of a field's `PLACES` that holds the value.
places_of = intrinsic(_places_of)
#: `fill_places(field, places, value)` puts a value in each place whose bit is set.
fill_places = intrinsic(_fill_places)
