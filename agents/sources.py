"""Running users' Python files, and saying where in them something went wrong.

A file and those that it imports from beside it become one private package, named for their hash.
So two folders' `helper.py` never mix, and neither do two versions of one.
"""

import ast
import hashlib
import importlib
import importlib.abc
import sys
import traceback
import types
from importlib.machinery import ModuleSpec
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError
from .generators import lent


class Source(NamedTuple):
    module: str  # as it is imported, such as `helper` or `town.streets`
    file: str
    text: str


#: A file, and then the local files that it imports.
Sources = tuple[Source, ...]


def defined_in(sources: Sources, *also: type) -> dict[str, Any]:
    """Run a file, once in a process. Return its functions and classes, and instances of `also`."""
    package = f"blufflab_file_{hashlib.sha256(repr(sources).encode()).hexdigest()[:12]}"
    # What the file draws as it runs must be the same on every worker, whichever run comes first.
    with lent(np.random.default_rng(0)):
        if package not in sys.modules:
            sys.meta_path.insert(0, _Importer(package, sources))
        try:
            module = importlib.import_module(f"{package}.{sources[0].module}")
        except (Exception, SystemExit) as error:
            cause = describe(error).replace(f"{package}.", "")
            raise InputError(f"{sources[0].file} could not be run. {cause}") from error
    return {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, also)
        or (callable(value) and str(getattr(value, "__module__", "")).startswith(package))
    }


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, package: str, sources: Sources) -> None:
        self.package, self.local = package, {source.module for source in sources[1:]}
        self.sources = {f"{package}.{source.module}": source for source in sources}
        self.sources[package] = Source("", "__init__.py", "")

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        return ModuleSpec(name, self, is_package=self.sources[name].file.endswith("__init__.py"))

    def exec_module(self, module: types.ModuleType) -> None:
        _, module.__file__, text = self.sources[module.__name__]
        tree = ast.parse(text, module.__file__)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                node.names = [new for alias in node.names for new in self._aliases(alias)]
            elif isinstance(node, ast.ImportFrom) and not node.level and node.module in self.local:
                node.module = f"{self.package}.{node.module}"
        exec(compile(ast.fix_missing_locations(tree), module.__file__, "exec"), vars(module))

    def _aliases(self, alias: ast.alias) -> list[ast.alias]:
        """Return `import a.b` as `import package.a.b as a, package.a as a`, if it is local."""
        if alias.name not in self.local:
            return [alias]
        top = alias.name.partition(".")[0]
        names = [alias.name] if alias.asname else [alias.name, top]
        return [ast.alias(f"{self.package}.{name}", alias.asname or top) for name in names]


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
