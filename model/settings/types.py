"""Types: the parts of a drawn population, each with its own rule and distributions of traits."""

import contextlib
import math
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from ...agents.errors import InputError, located, log, unknown
from ...agents.player import refuse_mood
from ...agents.rule import Rule
from ..defaults import DEFAULT_SIZE
from ..inputs.players import PlayerReader, checked_name
from .distributions import Copula, Distribution
from .keys import Keys, Number, Whole, misplaced

MAX_PLAYERS = 200_000
MAX_TYPES = 1_000
_ROUNDING = 1e-9


class _Size(Keys):
    size: Whole = Field(default=DEFAULT_SIZE, ge=1, le=MAX_PLAYERS)


class Part(Keys):
    """How much of the population a type is. With neither key, it is the rest."""

    share: Number | None = Field(default=None, ge=0, le=1)
    count: Whole | None = Field(default=None, ge=0, le=MAX_PLAYERS)


@dataclass(frozen=True)
class DrawnType:
    name: str  # "" for a population that has no types
    count: int
    rule: Rule
    given: Mapping[str, Any]  # by trait, a constant or the keys of a distribution
    correlation: Any
    section: str  # where it stands in the experiment

    def distributions(self, optional_traits: Collection[str]) -> dict[str, Distribution]:
        return {
            name: Distribution(name, trait, self.given.get(name, trait.default), self.section)
            for name, trait in self.rule.possible_traits.items()
            if name in self.rule.traits or name in optional_traits
        }

    def copula(self, distributions: Mapping[str, Distribution]) -> Copula:
        with located(f"{self.section}.correlation"):
            return Copula(self.correlation, distributions)


def drawn_types(
    reader: PlayerReader,
    population: Mapping[str, Any] | None,
    types: Mapping[str, Any] | None,
    outer_keys: Collection[str],
) -> list[DrawnType]:
    """Return the types of `[types]`, or else `[population]` as one with no name."""
    common = dict(population or {})
    given_size = {"size": common.pop("size")} if "size" in common else {}
    size = _Size.checked(given_size, "population.").size
    if types is None:
        count = 0 if population is None else size
        return [_drawn(reader, "", count, common, {}, "population", outer_keys)]
    if not 0 < len(types) <= MAX_TYPES:
        raise InputError(f"[types] has {len(types):,} types. Give from 1 to {MAX_TYPES:,}.")
    tables, parts = {}, {}
    for name, table in types.items():
        if not isinstance(table, Mapping) or "." in name or checked_name(name) != name:
            raise InputError(
                f"types.{name} should be a table, as in [types.reckless], with no dot or spare "
                "space in its name."
            )
        tables[name] = {k: v for k, v in table.items() if k not in Part.model_fields}
        part = {k: v for k, v in table.items() if k in Part.model_fields}
        parts[name] = Part.checked(part, f"types.{name}.")
    if not given_size and all(part.count is not None for part in parts.values()):
        size = sum(part.count or 0 for part in parts.values())
    drawn = [
        _drawn(reader, name, count, tables[name], common, f"types.{name}", outer_keys)
        for name, count in zip(parts, counts(parts, size), strict=True)
    ]
    known = ["size", "rule", "correlation", *(t for d in drawn for t in d.rule.possible_traits)]
    with explained(common, "population", outer_keys):
        for key in common:
            if key not in known:
                raise unknown("key in [population]:", key, dict.fromkeys(known))
    return drawn


def _drawn(
    reader: PlayerReader,
    name: str,
    count: int,
    own: dict[str, Any],
    common: Mapping[str, Any],
    section: str,
    outer_keys: Collection[str],
) -> DrawnType:
    rule = reader.rule_for(own.pop("rule", common.get("rule")))
    correlation = {}
    if "correlation" not in rule.traits:
        correlation = own.pop("correlation", common.get("correlation", {}))
    with explained(own, section, outer_keys):
        for key in own:
            if key not in rule.possible_traits:
                refuse_mood(rule, key)
                keys = [*(Part.model_fields if name else ["size"]), "rule", "correlation"]
                raise unknown(f"key in [{section}]:", key, [*keys, *rule.possible_traits])
    given = {k: v for k, v in {**common, **own}.items() if k in rule.possible_traits}
    return DrawnType(name, count, rule, given, correlation, section)


def counts(parts: Mapping[str, Part], size: int) -> list[int]:
    """Return how many of `size` players each type has, by largest remainder."""
    quotas = {}
    for name, part in parts.items():
        if part.share is not None and part.count is not None:
            raise InputError(f"types.{name} has both a share and a count. Give one.")
        quotas[name] = part.count if part.share is None else part.share * size
    silent = [name for name, quota in quotas.items() if quota is None]
    if len(silent) > 1:
        raise InputError(
            f"The types {silent[0]} and {silent[1]} have no share or count. "
            "Only one type may leave it out, and gets the rest."
        )
    taken = math.fsum(quota or 0 for quota in quotas.values())
    if taken > size * (1 + _ROUNDING) or (not silent and taken < size * (1 - _ROUNDING)):
        raise InputError(
            f"The types' shares add up to {taken / size:.6g} of the {size:,} players, and must "
            'come to 1. Leave one out, and it gets the rest. A third is written "1/3".'
        )
    exact = np.array([size - taken if q is None else q for q in quotas.values()]).round(6)
    whole = np.floor(exact).astype(int).clip(0)
    whole[np.argsort((whole - exact).round(6), kind="stable")[: size - whole.sum()]] += 1
    for name, quota, count in zip(parts, exact, whole, strict=True):
        if quota > 0 and not count:
            log.warning("The type %s has too small a share for one of %d players.", name, size)
    return [int(count) for count in whole]


def check_spellings(names: Iterable[str], what: str = "types") -> None:
    """Refuse two names that were probably meant as one."""
    spelt: dict[str, str] = {}
    for name in dict.fromkeys(names):
        first = spelt.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if first != name:
            raise InputError(f"The {what} {first!r} and {name!r} look alike. Spell them one way.")


@contextlib.contextmanager
def explained(table: Any, section: str, outer_keys: Collection[str]) -> Iterator[None]:
    """Blame a mistake on a key that belongs above. A rule's trait may have such a name too."""
    try:
        yield
    except InputError:
        for key in table if isinstance(table, Mapping) else ():
            if key != "rule" and key in outer_keys:
                raise misplaced(key, section) from None
        raise
