"""Settings as nested plain data: strict sections, dotted keys, and readable errors."""

import copy
import os
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Any, Self, get_args

import numpy as np
import pydantic

from ...agents.errors import InputError, shown, unknown
from ...agents.traits import parse_number

MAX_DEPTH = 32  # parts of a dotted key, or tables and lists within each other
_HUGE = 2**63  # It is past every limit, and stands for any larger whole number.
_PART = r"""[ \t]*+([\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_LONG_KEY = re.compile(rf"(?:^|[\[{{,]){_PART}(?:{_PART}){{{MAX_DEPTH - 1}}}", re.MULTILINE)


def _whole(value: Any) -> Any:
    """Return an integer in place of its spelling, such as 1e6, and anything else as it is."""
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    # As a Decimal, a seed keeps all of its digits.
    spelt = isinstance(value, str) and re.fullmatch(r"[-+]?\d+(\.\d*)?([eE][-+]?\d{1,9})?", value)
    if (spelt or isinstance(value, int | float)) and not (number := Decimal(value)).is_nan():
        number = min(max(number, Decimal(-_HUGE)), Decimal(_HUGE))
        return int(number) if number == int(number) else value
    return value


def _number(value: Any) -> float:
    try:
        return parse_number("it", value)
    except InputError:
        raise ValueError("should be a number such as 0.25, 25% or 1/4") from None


Whole = Annotated[int, pydantic.BeforeValidator(_whole), pydantic.Field(lt=_HUGE)]
Number = Annotated[float, pydantic.BeforeValidator(_number)]


def one_of(kind: str, choices: Any) -> pydantic.BeforeValidator:
    """Return a check that a value is among `choices`, which suggests the nearest if not."""

    def check(value: Any) -> Any:
        if not isinstance(value, str) or value.strip().lower() not in choices:
            raise unknown(kind, value, choices)
        return value.strip().lower()

    return pydantic.BeforeValidator(check)


class Keys(pydantic.BaseModel):
    """A table of settings that cannot change, and has no keys but its own."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def checked(cls, data: Mapping[str, Any], prefix: str = "") -> Self:
        """Return the section for some data, or raise an `InputError` that names the key."""
        try:
            return cls.model_validate(plain(data))
        except pydantic.ValidationError as error:
            raise explained(error, cls, prefix) from None


def plain(value: Any, within: tuple[Any, ...] = ()) -> Any:
    """Return a copy in which arrays, ranges and paths are the lists and text that TOML has."""
    if len(within) > MAX_DEPTH:
        raise _too_deep(within[0])
    if isinstance(value, str | int | float) and not isinstance(value, np.generic):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item, (*within, key)) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        inside = *within, "[]"
        return [plain(item, inside) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def check_dotted(toml: str) -> None:
    """Refuse too long a key before tomllib sees it, which takes the square of its length."""
    if key := _LONG_KEY.search(toml):
        raise _too_deep(key[1])


def _too_deep(key: Any) -> InputError:
    return InputError(
        f"The key {shown(key)} goes too deep. The limit is {MAX_DEPTH} dotted parts, or tables "
        "and lists within each other."
    )


def explained(error: pydantic.ValidationError, root: type[Keys], prefix: str = "") -> InputError:
    """Return pydantic's first complaint in the user's terms."""
    problem = error.errors()[0]
    place = [str(part) for part in problem["loc"]]
    key = prefix + ".".join(place)
    if problem["type"] == "extra_forbidden":
        if len(place) > 1 and place[-1] in root.model_fields:
            return misplaced(place[-1], place[0])
        section = root
        for part in place[:-1]:
            kinds = get_args(section.model_fields[part].annotation)
            section = next(k for k in kinds if isinstance(k, type) and issubclass(k, Keys))
        where = prefix + ".".join(place[:-1])
        kind = f"key in [{where.rstrip('.')}]:" if where else "key"
        return unknown(kind, place[-1], section.model_fields)
    if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
        return InputError(f"{key}: {cause}" if key else str(cause))
    reason = (
        problem["msg"].removeprefix("Value error, ").removeprefix("Input ").split(", unable")[0]
    )
    if isinstance(most := problem.get("ctx", {}).get("le"), float) and most >= 1e15:
        reason = f"should be less than or equal to {most:g}"
    if problem["type"] in ("model_type", "dict_type"):
        reason = "should be a table of keys and values"
    given = problem["input"]
    said = "" if isinstance(given, int) and abs(given) == _HUGE else f" = {shown(given)}"
    return InputError(f"{key}{said} {reason[0].lower()}{reason[1:]}.")


def misplaced(key: str, section: str) -> InputError:
    return InputError(
        f"{key} is a key of the whole experiment, but stands in [{section}]. "
        "Move it above the first [heading]."
    )


def with_keys(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of `data` with each dotted key, such as `evolution.selection`, set."""
    changed = dict(data)
    # A whole table is set before any key within it.
    for dotted, value in sorted(changes.items(), key=lambda change: change[0].count(".")):
        table: Any = changed
        *path, last = dotted.split(".")
        if len(path) >= MAX_DEPTH:
            raise _too_deep(path[0])
        for part in path:
            place = _place(table, part, dotted)
            inner = table[place] if isinstance(table, list) else table.get(place)
            if not isinstance(inner, dict | list | None):
                raise InputError(
                    f"{dotted} cannot be set, because {part} is {shown(inner)}, not a table."
                )
            table[place] = {} if inner is None else copy.copy(inner)
            table = table[place]
        table[_place(table, last, dotted)] = value
    return changed


def _place(table: Any, part: str, dotted: str) -> Any:
    """In a list such as `players`, an entry goes by its name or by its position from 0."""
    if not isinstance(table, list):
        return part
    places = {str(index): index for index in range(len(table))}
    for index, entry in enumerate(table):
        if isinstance(entry, dict) and "name" in entry:
            places[str(entry["name"])] = index
    if part not in places:
        raise unknown(f"entry in {dotted}:", part, places)
    return places[part]
