"""Finding the files that a user's model or rule imports from beside it."""

import ast
import contextlib
import importlib.util
import itertools
import sys
from collections.abc import Iterator
from pathlib import PurePath

from ...agents.sources import Source, Sources
from .files import Files, decode


def sources_of(file: str, files: Files) -> Sources:
    """Return a Python file, and all that it imports from its folder or the experiment's.

    They are read through `files`, so they are hashed, stored and sent to workers as it is.
    """
    if file not in files.programs:
        folder = file.removesuffix(PurePath(file).name)
        first = Source(PurePath(file).stem.replace(".", "_"), file, decode(files.read(file)))
        found: dict[str, Source] = {}
        waiting = [first]
        while waiting:
            for name in _imported(waiting.pop()):
                for source in _local(name, folder, files) or _local(name, "", files):
                    if source.module not in found:
                        found[source.module] = source
                        waiting.append(source)
        files.programs[file] = first, *found.values()
    return files.programs[file]


def _imported(source: Source) -> Iterator[str]:
    """Yield each name that a file imports anywhere, and that may be a module's."""
    # Running the file reports its syntax errors.
    with contextlib.suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.walk(ast.parse(source.text)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                within = source.module.split(".") + [""] * source.file.endswith("__init__.py")
                parts = [*within[: -node.level], *filter(None, [node.module])]
                yield from (".".join([*parts, alias.name]) for alias in node.names)


def _local(name: str, folder: str, files: Files) -> list[Source]:
    """Return the files along a dotted name, if they are in the folder."""
    top, found = name.partition(".")[0], list[Source]()
    if top in sys.stdlib_module_names or top == "blufflab":
        return []
    for module in itertools.accumulate(name.split("."), "{}.{}".format):
        path = folder + module.replace(".", "/")
        file = next(filter(files.has, (f"{path}/__init__.py", f"{path}.py")), None)
        if file is None and module == top and _is_installed(top):
            break  # As in Python, a folder without __init__.py hides no package.
        text = decode(files.read(file)) if file else ""
        found.append(Source(module, file or f"{path}/__init__.py", text))
    while found and not files.has(found[-1].file):
        found.pop()
    return found


def _is_installed(name: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool((spec := importlib.util.find_spec(name)) and spec.origin)
    return True
