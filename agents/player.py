"""A player: a name, a rule, and the traits that the rule reads."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from .errors import InputError, unknown
from .rule import Rule
from .traits import TRAITS, format_number


@dataclass(frozen=True, eq=False)
class Player:
    """A way of playing. `traits` holds every trait of the rule; `table` is a table player's."""

    name: str
    rule: Rule
    traits: Mapping[str, float] = field(default_factory=dict)
    table: NDArray[Any] | None = None

    @classmethod
    def from_traits(
        cls, rule: Rule, given: Mapping[str, object], name: str | None = None
    ) -> "Player":
        """Return a player with checked traits. Omitted ones take their defaults."""
        traits = {trait: declared.default for trait, declared in rule.traits.items()}
        for trait, value in given.items():
            if not rule.traits:
                raise InputError(f"{rule.name!r} has no traits, so it cannot take {trait}.")
            if trait not in rule.traits:
                raise unknown(f"trait of the rule {rule.name!r}:", trait, rule.traits)
            traits[trait] = rule.traits[trait].checked(trait, value)
        return cls(name or _label(rule, traits), rule, traits)

    @property
    def behaviour(self) -> Hashable:
        """Equal for players that act alike in every game, whatever their names."""
        traits = self.rule.canonical(self.traits) if self.rule.canonical else self.traits
        rows = None if self.table is None else self.table.tobytes()
        return self.rule, tuple(traits.values()), rows


def _label(rule: Rule, traits: Mapping[str, float]) -> str:
    """Return a short name such as `c+0.1 r-0.3 b1/6`, from the initials of the traits."""
    if not traits:
        return rule.name
    words = []
    for trait, value in traits.items():
        sign = "+" if value > 0 > rule.traits[trait].low else ""
        if trait in TRAITS:
            words.append(f"{trait[0]}{sign}{format_number(value)}")
        elif value != rule.traits[trait].default:
            words.append(f"{trait}={format_number(value)}")
    return " ".join(words)
