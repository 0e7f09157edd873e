"""Records and memory in compiled code, which cannot allocate."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

#: A NumPy record. Compiled code reads and writes its fields by name, in place.
Record = Any


def new_record(dtype: np.dtype[Any]) -> Record:
    """Return a zeroed record that Python and compiled code can both use."""
    return np.zeros(1, dtype).view(np.recarray)[0]


def local_record(dtype: np.dtype[Any]) -> Callable[[], Record]:
    """Return a function that gives compiled code an uninitialised record on its own stack.

    The record lives until the function that asked for it returns, so it cannot be returned.
    """
    kind = numba.from_dtype(dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            slot = builder.alloca(context.get_data_type(kind))
        slot.align = dtype.alignment
        return slot

    return cast(Callable[[], Record], intrinsic(lambda typing: (kind(), generate)))


def _copy_record(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = context.get_constant(numba.intp, source.size)
        cgutils.raw_memcpy(builder, arguments[0], arguments[1], size, 1, align=8)

    return (numba.void(target, source), generate) if target == source else None


#: `copy_record(target, source)`, in compiled code.
copy_record = intrinsic(_copy_record)


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, *map(cgutils.int32_t, (0, 3, 1))])  # to read data, soon

    return numba.void(array, index), generate


#: `prefetch(array, index)`, in compiled code: a hint to bring an element into the cache.
prefetch = intrinsic(_prefetch)


def array_reader(dtype: np.dtype[Any]) -> Callable[[int, int], NDArray[Any]]:
    """Return `array_at(address, length)`, for compiled code. Another must keep the array alive."""
    kind = numba.types.Array(numba.from_dtype(dtype), 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        size = context.get_constant(numba.intp, dtype.itemsize)
        data = builder.inttoptr(arguments[0], array.data.type)
        layout = {"shape": [arguments[1]], "strides": [size], "itemsize": size}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    typed = intrinsic(lambda typing, address, length: (kind(numba.int64, numba.int64), generate))
    return cast(Callable[[int, int], NDArray[Any]], typed)
