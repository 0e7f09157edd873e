"""A player: a name, a rule, and the traits that the rule reads."""

import dataclasses
import functools
import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, unknown
from .mood import MOOD_TRAITS, REACTIONS
from .rule import Rule
from .traits import TRAITS, format_number


class Traits(dict[str, float]):
    """Checked values for a rule's traits and any optional ones, in order. They cannot be edited."""

    __slots__ = ()

    def _refuse(self, *arguments: Any, **keys: Any) -> NoReturn:
        raise InputError(
            "Traits cannot be edited in place. Use agent.set_traits(confidence=0.6), "
            "which changes play and records together."
        )

    __setitem__ = __delitem__ = __ior__ = update = setdefault = pop = popitem = clear = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Traits, (dict(self),)


@dataclasses.dataclass(frozen=True, eq=False)
class Policy:
    """Where a player gets the array that its rule reads, such as a table of probabilities.

    `provide` is called with the values of the traits in `reads`, and should cache what it returns.
    So offspring, trials and fits all get the array that suits their own traits.
    """

    provide: Callable[..., NDArray[Any]]
    reads: tuple[str, ...] = ()

    @classmethod
    def fixed(cls, data: NDArray[Any]) -> "Policy":
        return cls(functools.partial(np.asarray, data))


@dataclasses.dataclass(frozen=True, eq=False)
class Player:
    """A way of playing. Omitted traits take their defaults, and an empty name is made from them.

    `traits` has only the optional traits that were given.
    `type` is the part of the population that it belongs to, if there are types.
    """

    name: str
    rule: Rule
    traits: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    policy: Policy | None = dataclasses.field(default=None, repr=False)
    type: str = ""

    def __post_init__(self) -> None:
        rule, traits = self.rule, self.traits
        fits = isinstance(traits, Traits) and (
            rule.traits.keys() <= traits.keys() <= rule.possible_traits.keys()
        )
        if not fits:
            object.__setattr__(self, "traits", _checked(rule, traits))
        if not self.name:
            object.__setattr__(self, "name", _label(self.rule, self.traits))

    @property
    def data(self) -> NDArray[Any] | None:
        """The array that its policy gives for its traits."""
        return self.policy.provide(*map(self.value, self.policy.reads)) if self.policy else None

    @property
    def mood(self) -> dict[str, float]:
        """Its mood traits, or none if it does not react to wins and losses."""
        if len(self.traits) == len(self.rule.traits):
            return {}
        given = {trait: self.value(trait) for trait in self.rule.mood_traits}
        return given if any(given.get(trait) for trait in REACTIONS) else {}

    @property
    def remembers(self) -> bool:
        """Whether earlier hands of a session can change how it plays."""
        return self.rule.memory is not None or bool(self.mood)

    def value(self, trait: str) -> float:
        """Return a trait, which for an optional one may be its default, or NaN if it has none."""
        if trait in self.traits:
            return float(self.traits[trait])
        optional = self.rule.optional_traits
        return optional[trait].default if trait in optional else math.nan

    @property
    def behaviour(self) -> Hashable:
        """Equal for players that act alike in every game, whatever their names."""
        rule, mood = self.rule, self.mood
        traits: Mapping[str, float] = {trait: self.value(trait) for trait in rule.recorded}
        traits = rule.canonical(traits) if rule.canonical and not mood else traits
        data: Any = self.data
        if data is not None:  # A hold'em strategy is large, and there is one for each game.
            data = id(data) if data.dtype == "u1" else data.tobytes()
        return rule, tuple(traits[trait] for trait in rule.recorded), tuple(mood.values()), data


def no_exact_value(player: Player, instead: str) -> InputError:
    """Return the error for asking of a player who remembers what only a fixed policy has."""
    return InputError(
        f"{player.name!r} has a {'mood' if player.mood else 'memory'}, so its play depends on "
        f"earlier hands, and it has no exact value or exploitability. {instead}."
    )


def refuse_mood(rule: Rule, trait: str) -> None:
    """Say why a rule lacks a trait, if it is one of mood."""
    if trait in MOOD_TRAITS:
        raise InputError(
            f"The rule {rule.name!r} has no moods, since each hand would need a new policy, so it "
            f"cannot take {trait}. The rules utility and equilibrium have them."
        )


def _checked(rule: Rule, given: Mapping[str, object]) -> Traits:
    for trait in given:
        if not rule.traits:
            raise InputError(f"{rule.name!r} has no traits, so it cannot take {trait}.")
        if trait not in rule.possible_traits:
            refuse_mood(rule, trait)
            raise unknown(f"trait of the rule {rule.name!r}:", trait, rule.possible_traits)
    return Traits(
        (trait, declared.checked(trait, given.get(trait, declared.default)))
        for trait, declared in rule.possible_traits.items()
        if trait in given or trait in rule.traits
    )


def _label(rule: Rule, traits: Mapping[str, float]) -> str:
    """Return a short name such as `c+0.1 r-0.3 b1/6`, from the initials of the traits."""
    if not traits:
        return rule.name
    words = []
    for trait, value in traits.items():
        sign = "+" if value > 0 > rule.possible_traits[trait].low else ""
        if trait in TRAITS:
            words.append(f"{trait[0]}{sign}{format_number(value)}")
        elif value != rule.possible_traits[trait].default:
            words.append(f"{trait}={format_number(value)}")
    return " ".join(words)
