"""The standard normal distribution for compiled code, from SciPy's C functions."""

import ctypes
from typing import Any

import llvmlite.binding
import numba
from numba.extending import get_cython_function_address
from scipy.special import cython_special

_SIGNATURE = b"double (double, int __pyx_skip_dispatch)"
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)


def _special(name: str) -> Any:
    """Link a function by symbol, which unlike a pointer can be cached. Pass 0 after its value."""
    exported = next(
        key
        for key, capsule in cython_special.__pyx_capi__.items()
        if key.removeprefix("__pyx_fuse_").lstrip("0123456789") == name
        and _capsule_name(capsule) == _SIGNATURE
    )
    address = get_cython_function_address(cython_special.__name__, exported)
    llvmlite.binding.add_symbol(f"blufflab_{name}", address)
    return numba.types.ExternalFunction(
        f"blufflab_{name}", numba.float64(numba.float64, numba.intc)
    )


log_ndtr = _special("log_ndtr")  # ln Φ(z)
ndtri = _special("ndtri")  # z such that Φ(z) = p
ndtri_exp = _special("ndtri_exp")  # z such that ln Φ(z) = y
