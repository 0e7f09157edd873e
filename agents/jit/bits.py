"""The processor's own instructions for the bits of a number, in compiled code."""

from typing import Any

import numba
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic

__all__ = ["bits_of_float", "count_bits", "float_of_bits", "leading_zeros", "trailing_zeros"]


def _population_count(typing: Any, bits: Any) -> Any:
    return numba.int64(numba.int64), lambda context, builder, _, given: builder.ctpop(given[0])


count_bits = intrinsic(_population_count)


def _reinterpreted(given: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(wanted))

    return intrinsic(lambda typing, value: (wanted(given), generate))


bits_of_float = _reinterpreted(numba.float64, numba.int64)
float_of_bits = _reinterpreted(numba.int64, numba.float64)
