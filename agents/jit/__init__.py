"""How code is compiled. Only this folder touches private parts of numba, llvmlite or SciPy."""

from .kernels import inlined, kernel, shared
from .records import Record, array_reader, copy_record, local_record, new_record, prefetch

__all__ = [
    "Record",
    "array_reader",
    "copy_record",
    "inlined",
    "kernel",
    "local_record",
    "new_record",
    "prefetch",
    "shared",
]
