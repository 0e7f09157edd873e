"""Calling functions by address, in numba's own calling convention.

That lets one cached engine play any mix of rules, users' own included. A record is passed as a
pointer, so a rule may name the fields of its traits in its own way.
"""

import ctypes
import inspect
import types
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, is_jitted

from .records import Record


class Code(NamedTuple):
    """Where a function's machine code starts. That lasts only as long as `owner`."""

    address: int
    owner: Any


def compiled_code(function: Any, dtypes: Sequence[np.dtype[Any]]) -> Code:
    """Compile a kernel, or a plain function with those of its own package that it calls."""
    arguments = tuple(map(numba.from_dtype, dtypes))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", numba.NumbaWarning)
        compiled = _jitted(function, {})
        compiled.compile(arguments)
    result = compiled.overloads[arguments]
    return Code(int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name)), compiled)


def _jitted(function: Any, done: dict[Any, Any]) -> Any:
    if is_jitted(function):
        return function
    if function not in done:
        scope = dict(function.__globals__)
        copy = types.FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, function.__closure__
        )
        done[function] = numba.njit(nogil=True, boundscheck=True)(copy)
        _jit_callees(function, scope, done)
    return done[function]


def _jit_callees(caller: Any, scope: dict[str, Any], done: dict[Any, Any]) -> None:
    """Put compiled forms in a scope, and in copies of the modules that the caller reaches there."""
    ours = _package(caller.__globals__)
    for name in caller.__code__.co_names:
        value = scope.get(name)
        if inspect.isfunction(value) and _package(value.__globals__) == ours:
            scope[name] = _jitted(value, done)
        elif inspect.ismodule(value) and _package(vars(value)) == ours:
            if (caller, value) not in done:
                copy = done[caller, value] = types.ModuleType(value.__name__)
                vars(copy).update(vars(value))
                _jit_callees(caller, vars(copy), done)
            scope[name] = done[caller, value]


def _package(scope: dict[str, Any]) -> str:
    return str(scope.get("__name__")).partition(".")[0]


def interpreted_code(function: Callable[..., None], dtypes: Sequence[np.dtype[Any]]) -> Code:
    """Return code that calls a function of records as plain Python."""

    def call(result: int, error: int, *addresses: int) -> int:
        try:
            function(*map(record_at, addresses, dtypes))
        except BaseException:  # The engine stops, and calls the rule again to report the cause.
            return 1
        return 0

    # It returns a status, and takes pointers to a result and an exception before the arguments.
    callback = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * (2 + len(dtypes)))(call)
    return Code(ctypes.cast(callback, ctypes.c_void_p).value or 0, callback)


def record_at(address: int, dtype: np.dtype[Any]) -> Record:
    """Return a record that is elsewhere in memory, for Python to read and write."""
    memory = (ctypes.c_char * dtype.itemsize).from_address(address)
    return np.frombuffer(memoryview(memory), dtype).view(np.recarray)[0]


def _caller(result: Any) -> Callable[..., tuple[bool, Any]]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds, values = tuple(signature.args[1]), cgutils.unpack_tuple(builder, arguments[1])
        prototype = context.call_conv.get_function_type(result, kinds)
        function = builder.inttoptr(arguments[0], prototype.as_pointer())
        status, value = context.call_conv.call_function(builder, function, result, kinds, values)
        return cgutils.make_anonymous_struct(builder, [status.is_error, value])

    def typed(typing: Any, address: Any, arguments: Any) -> Any:
        return numba.types.Tuple((numba.boolean, result))(address, arguments), generate

    return cast(Callable[..., tuple[bool, Any]], intrinsic(typed))


#: `call(address, (a, b, c)) -> (failed, result)`, in compiled code.
call_for_nothing = _caller(numba.types.none)
call_for_integer = _caller(numba.int64)
