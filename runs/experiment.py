"""An experiment: the model's settings, with replicates and a sweep."""

import functools
import hashlib
import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pydantic
import tomli_w

from ..agents.errors import InputError, located, log, quietly, unknown
from ..agents.traits import parse_number
from ..model.inputs.files import Files, decode, read_bytes
from ..model.settings.keys import check_dotted, plain, with_keys
from ..model.settings.keywords import MAX_RUNS, Replicates
from ..model.settings.play import refuse_idle_keys, without_idle_keys
from ..model.settings.run import Settings
from ..model.settings.sharing import sharing
from .labels import as_text, described
from .manifest import INPUTS, read_manifest
from .sweeps import Sampling, cell_values, flattened

#: Raised whenever the same experiment and seed would give other numbers.
ENGINE_VERSION = 2
MAX_EXPERIMENT_BYTES = 10_000_000
MAX_LABEL = 1_000  # letters of a cell's values, in an error
BUNDLED = {path.stem: path for path in sorted(Path(__file__).with_name("bundled").glob("*.toml"))}
DEFAULT = "tournament"


class Cell(NamedTuple):
    """One combination of swept values, and the settings that it gives."""

    values: dict[str, Any]
    settings: Settings
    replicates: int

    @property
    def label(self) -> str:
        return _label(self.values)


class Experiment(Replicates, Settings):
    """Everything that an experiment file holds, checked whole: every cell and named file too.

    `Experiment.read` reads one from a file.

    Parameters
    ----------
    **keys
        The keys of an experiment file, as in `game="kuhn", grid={"bluff": [0, 1/3]}`.
    """

    sweep: dict[str, Any] | None = None
    sampling: Sampling | None = None
    log: list[str] | None = None

    _name: str = pydantic.PrivateAttr("experiment")

    if TYPE_CHECKING:  # Type checkers would otherwise make one up from the fields.

        def __init__(self, _files: Files | None = None, /, **keys: Any) -> None: ...

    @classmethod
    def read(
        cls, source: str | os.PathLike[str] = DEFAULT, changes: Mapping[str, Any] | None = None
    ) -> Self:
        """Return the experiment in a file, or the bundled one of that name.

        `changes` sets dotted keys first. One that the experiment sweeps is then held fixed.
        """
        path = Path(source)
        folder = path.parent  # For a bundled experiment, that is the working folder.
        if str(source) in BUNDLED and not path.is_file():
            path = BUNDLED[str(source)]
        elif not path.suffix and not path.exists():
            raise InputError(
                f"There is no file {path}, and the bundled experiments are: {', '.join(BUNDLED)}."
            )
        keys = parse_toml(decode(read_bytes(path, MAX_EXPERIMENT_BYTES)), str(path))
        if not keys:
            log.warning("%s sets no key, so this is the default tournament.", path)
        if folder.absolute().name == INPUTS and (stored := read_manifest(folder.absolute().parent)):
            keys = {"bluff_calls": stored["experiment"]["bluff_calls"]} | keys  # as it was played
        with located(str(source)):
            experiment = cls(Files(folder), **_changed(keys, changes or {}))
        experiment._name = path.stem
        return experiment

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy with some dotted keys changed. A swept one is then held fixed."""
        changed = type(self)(self.files.fresh(), **_changed(self.to_dict(), changes))
        changed._name = self._name
        return changed

    def to_toml(self) -> str:
        """Return the text of an experiment file, with every key written out."""
        return tomli_w.dumps(self.resolved())

    def resolved(self) -> dict[str, Any]:
        """Return `to_dict()` with each Python rule or class as its name and a hash of its code."""
        resolved: dict[str, Any] = json.loads(json.dumps(self.to_dict(), default=described))
        return resolved

    def for_model(self) -> Settings:
        if len(self.cells) > 1:
            raise InputError(
                "One model runs one cell, and this experiment has a sweep. "
                "Give it to `run`, or fix the swept keys with keywords."
            )
        return self.cells[0].settings

    @property
    def name(self) -> str:
        return self._name

    @functools.cached_property
    def cells(self) -> list[Cell]:
        base = self.to_dict()
        for key in ("sweep", "sampling", "log"):
            base.pop(key, None)
        swept = cell_values(self.sweep or {}, self.sampling, self.seed, self.log or ())
        counts = [_replicates(values, self.replicates) for values in swept]
        if (runs := sum(counts)) > MAX_RUNS:
            raise InputError(f"Cells and replicates make {runs:,} runs. The limit is {MAX_RUNS:,}.")
        cells, seen = [], set()
        with sharing():
            for values, replicates in zip(swept, counts, strict=True):
                with located(_place(values)):
                    keys = without_idle_keys(with_keys(base, values))
                    del keys["replicates"]
                    inputs = repr([keys.get("roster"), keys.get("network")])
                    with quietly(inputs in seen):
                        cells.append(Cell(values, Settings(self.files, **keys), replicates))
                seen.add(inputs)
        return cells

    @property
    def file_hashes(self) -> dict[str, str]:
        """The SHA-256 of each roster, network, table and Python file that the experiment reads."""
        contents = sorted(self.files.contents.items())
        return {name: hashlib.sha256(data).hexdigest() for name, data in contents}

    @functools.cached_property
    def identity(self) -> str:
        """A hash of all that decides the numbers of a run. More replicates leave it the same."""
        keys = dict(sorted(self.resolved().items()))
        del keys["replicates"]
        text = json.dumps([ENGINE_VERSION, keys, self.file_hashes])
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def folder(self) -> Path:
        """Where the results go by default."""
        return Path("results", f"{self.name}-{self.identity[:8]}")

    def _check(self) -> None:
        if _holds_none(self.to_dict()):
            raise InputError("None is not a value that an experiment can hold. Leave the key out.")
        for key in flattened(
            {**(self.sweep or {}), **(self.sampling.ranges if self.sampling else {})}
        ):
            table, _, name = ".".join(key.split(".")[:2]).partition(".")
            if table == "types" and name and name not in (self.types or {}):
                raise unknown(f"type in {key}:", name, self.types or {})
        for values, settings, _ in self.cells:  # Its label would be a length that it never played.
            short = settings.session_length < settings.session
            if "session" in values and settings.design.sessions and short:
                raise InputError(f"In the sweep, {settings.shortening}")
        first = self.cells[0]
        if "against" in first.values:
            raise InputError("against changes no play, so it cannot be swept. Use rank --against.")
        games = {cell.settings.played_game: None for cell in self.cells}
        refuse_idle_keys(vars(self) | first.values, games)
        for key in self.log or ():
            if key not in (known := [*first.values, *first.settings.initial_population.traits]):
                raise unknown("swept key or trait in log:", key, known)
            if (
                key in first.values
                and min(parse_number(key, c.values[key]) for c in self.cells) < 0
            ):
                raise InputError(f"{key} has values below 0, so it cannot be on a log scale.")


def advice_on(name: str) -> str:
    """Return the commands that show a bundled experiment's answer, if its file names any."""
    text = BUNDLED[name].read_text("utf-8") if name in BUNDLED else ""
    return text.partition("# See it with: ")[2].partition("\n")[0]


ExperimentLike = Experiment | str | os.PathLike[str]


def parse_toml(text: str, name: str) -> dict[str, Any]:
    """Return the keys in TOML text, or an error that quotes the line and suggests a fix."""
    with located(name):
        check_dotted(text)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError, ValueError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1].strip()[:200]
        hint = next((hint for pattern, hint in _TOML_HINTS if re.search(pattern, line)), "")
        raise InputError(f"{name} is not valid TOML: {error}.\n  {line}\n{hint}".strip()) from None


_TOML_HINTS = (
    ("[“”‘’]", 'Use straight quotes ("), not curly ones.'),
    ("[−–\u00a0]", "Retype the line: it has a typographic dash or space."),
    (r"\\", "Write a path with forward slashes, or between single quotes."),
    (r"\d\s*[/%]", 'Put a fraction or a percentage in quotes, as in "1/3".'),
    (r"=\s*-?\d+,\d", "Write numbers with a decimal point and no commas, as in 0.25 or 100000."),
    (r"[=,\[]\s*-?\.\d", "Put a 0 before the decimal point."),
    (r"=\s*(True|False|TRUE|FALSE)", "Write true and false in lower case."),
    (r"=\s*[A-Za-z]", 'Put text in quotes, as in game = "holdem".'),
)


def _changed(keys: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    keys = dict(plain(with_keys(keys, changes)))  # which refuses what is nested too deep
    sampling = keys.get("sampling")
    if isinstance(sampling, dict):
        keys["sampling"] = sampling = dict(sampling)
    for table, key in ((keys, "sweep"), (sampling, "ranges")):
        if isinstance(table, dict) and isinstance(table.get(key), dict):
            table[key] = {k: v for k, v in flattened(table[key]).items() if k not in changes}
    if isinstance(sweep := keys.get("sweep"), dict):  # A swept table must not undo a key in it.
        inside = tuple(f"{key}." for key in sweep)
        sweep |= {key: [value] for key, value in changes.items() if key.startswith(inside)}
    if isinstance(keys.get("log"), list) and "log" not in changes:  # A fixed key has no scale.
        keys["log"] = [key for key in keys["log"] if not (isinstance(key, str) and key in changes)]
    for key in {"benchmarks", "sweep.benchmarks"} & changes.keys():
        kept = isinstance(changes[key], list) and keys.get("against") in changes[key]
        if not kept and "against" not in changes:  # It goes with its benchmark.
            keys.pop("against", None)
    if keys.get("sweep") == {}:
        del keys["sweep"]
    return keys


def _holds_none(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_none, inner))


def _replicates(values: Mapping[str, Any], otherwise: int) -> int:
    if "replicates" not in values:
        return otherwise
    with located(_place(values)):
        return Replicates.checked({"replicates": values["replicates"]}).replicates


def _place(values: Mapping[str, Any]) -> str:
    return f"in the cell {_label(values)[:MAX_LABEL]}" if values else ""


def _label(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={as_text(value)}" for key, value in values.items())
