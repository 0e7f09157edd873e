"""Running users' Python files, and saying where in them something went wrong."""

import hashlib
import sys
import threading
import traceback
import types
from typing import Any

from .errors import InputError

_RUNNING = threading.RLock()


def defined_in(source: str, file: str, *also: type) -> dict[str, Any]:
    """Run a file, once in a process. Return its functions and classes, and instances of `also`."""
    name = f"blufflab_file_{hashlib.sha256(repr((file, source)).encode()).hexdigest()[:12]}"
    with _RUNNING:
        if name not in sys.modules:
            # Dataclasses and pickle look a module up by its name.
            sys.modules[name] = module = types.ModuleType(name)
            module.__file__ = file
            try:
                exec(compile(source, file, "exec"), vars(module))
            except BaseException as error:
                del sys.modules[name]
                if isinstance(error, KeyboardInterrupt):
                    raise
                raise InputError(f"{file} could not be run. {describe(error)}") from error
    return {
        key: value
        for key, value in vars(sys.modules[name]).items()
        if isinstance(value, also) or (callable(value) and getattr(value, "__module__", "") == name)
    }


def is_library(module: str) -> bool:
    """Return whether a module is Python's, ours, or an installed library's."""
    if module == "__main__":
        return False
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    return module.split(".")[0] in (*sys.stdlib_module_names, "blufflab") or "-packages" in file


def describe(error: BaseException, *own_modules: str) -> str:
    """Return an exception as one line, with the last place in a user's code that it passed.

    `own_modules` are the user's even if they are installed.
    """
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    place = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        module = frame.f_globals.get("__name__", "")
        if module in own_modules or not is_library(module):
            place = f"{frame.f_code.co_filename}, line {number}: "
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return f"{place}{kind}{error}"
