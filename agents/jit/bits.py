"""The processor's own instructions for the bits of an integer, in compiled code."""

from typing import Any

import numba
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numba.extending import intrinsic

__all__ = ["count_bits", "leading_zeros", "trailing_zeros"]


def _population_count(typing: Any, bits: Any) -> Any:
    return numba.int64(numba.int64), lambda context, builder, _, given: builder.ctpop(given[0])


count_bits = intrinsic(_population_count)
