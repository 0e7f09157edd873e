"""A player: a name, a rule, and the traits that the rule reads."""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import Any, NoReturn

from numpy.typing import NDArray

from .errors import InputError, unknown
from .rule import Rule
from .traits import TRAITS, format_number


class Traits(dict[str, float]):
    """Checked values for every trait of a rule, in the rule's order. They cannot be edited."""

    def _refuse(self, *arguments: Any, **keys: Any) -> NoReturn:
        raise InputError(
            "Traits cannot be edited in place. Use agent.set_traits(confidence=0.6), "
            "which changes play and records together."
        )

    __setitem__ = __delitem__ = __ior__ = update = setdefault = pop = popitem = clear = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Traits, (dict(self),)


@dataclasses.dataclass(frozen=True, eq=False)
class Player:
    """A way of playing. Omitted traits take their defaults, and an empty name is made from them.

    `data` is an array that the rule reads, such as a table of probabilities.
    """

    name: str
    rule: Rule
    traits: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    data: NDArray[Any] | None = dataclasses.field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.traits, Traits) or self.traits.keys() != self.rule.traits.keys():
            object.__setattr__(self, "traits", _checked(self.rule, self.traits))
        if not self.name:
            object.__setattr__(self, "name", _label(self.rule, self.traits))

    @property
    def behaviour(self) -> Hashable:
        """Equal for players that act alike in every game, whatever their names."""
        traits = self.rule.canonical(self.traits) if self.rule.canonical else self.traits
        return self.rule, tuple(traits.values()), None if self.data is None else self.data.tobytes()


def _checked(rule: Rule, given: Mapping[str, object]) -> Traits:
    traits = {trait: declared.default for trait, declared in rule.traits.items()}
    for trait, value in given.items():
        if not rule.traits:
            raise InputError(f"{rule.name!r} has no traits, so it cannot take {trait}.")
        if trait not in rule.traits:
            raise unknown(f"trait of the rule {rule.name!r}:", trait, rule.traits)
        traits[trait] = rule.traits[trait].checked(trait, value)
    return Traits(traits)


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
