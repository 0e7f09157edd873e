"""Traits: their ranges, their unbiased values, and how people write them."""

import math
import numbers
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from .errors import InputError, shown

_DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:\s*(%)|\s*/\s*({_DECIMAL}))?", re.IGNORECASE | re.ASCII)
_TYPOGRAPHIC = str.maketrans("−–‐⁄", "---/")


@dataclass(frozen=True)
class Trait:
    """A number that describes a player.

    Parameters
    ----------
    default
        Its value when none is given.
    low, high
        The ends of its range.
    """

    default: float
    low: float
    high: float

    def __post_init__(self) -> None:
        finite = math.isfinite(self.low) and math.isfinite(self.high)
        if not (finite and self.low < self.high and self.low <= self.default <= self.high):
            raise InputError(f"{self} needs a finite range that holds its default.")

    def checked(self, name: str, value: object) -> float:
        """Return `value` as a number in this trait's range, or raise an error about `name`."""
        number = parse_number(name, value)
        if self.low <= number <= self.high:
            return number
        hint = ""
        if name == "bluff" and 1 < number <= 100:
            hint = (
                f" It is a chance: one in {number:g} is written 1/{number:g},"
                f" and {number:g} in a hundred is written {number:g}%."
            )
        raise InputError(f"{name} = {number:g} must be from {self.low:g} to {self.high:g}.{hint}")


#: The traits that every rule has.
TRAITS = {
    "confidence": Trait(0.0, -1.0, 1.0),
    "risk_appetite": Trait(0.0, -3.0, 3.0),
    "bluff": Trait(0.0, 0.0, 1.0),
}


def parse_number(name: str, value: object) -> float:
    """Return the finite number that `value` is or spells: 0.25, "0.25", "25%" or "1/4"."""
    number = math.nan
    try:
        if isinstance(value, str):
            text = unicodedata.normalize("NFKC", value).translate(_TYPOGRAPHIC).strip()
            if parts := _NUMBER.fullmatch(text):
                number = float(parts[1]) / float(parts[3] or 1)
                if parts[2]:  # Through decimal text, so that 0.7% is exactly the float 0.007.
                    number = float(Fraction(repr(number)) / 100)
        elif isinstance(value, numbers.Real) and not isinstance(value, bool):
            number = float(value)
    except (ArithmeticError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} = {shown(value)} is not a number such as 0.25, 25% or 1/4.")
    return number + 0.0  # Turns -0.0 into 0.0.


def format_number(number: float) -> str:
    """Return a short spelling of a trait's value: 0.25, or 1/3 where decimals never end."""
    fraction = Fraction(number).limit_denominator(20)
    if float(f"{number:.6g}") != number and float(fraction) == number:
        return str(fraction)
    return f"{number:.6g}"


def parse_names(given: str | Iterable[str] | None) -> list[str]:
    """Return the names in a text or a list of texts, each of which may have several, as in a,b."""
    texts = [given] if isinstance(given, str) else map(str, given or ())
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]
