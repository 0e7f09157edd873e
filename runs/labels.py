"""The values of an experiment's keys, as text."""

import json
from collections.abc import Callable
from typing import Any

from ..agents.fingerprint import fingerprint
from ..agents.rule import Rule
from ..agents.rules import RULES
from ..agents.rules.custom import rule_from_function
from ..model.inputs.files import Files
from ..model.settings.own_model import PLAIN, read_model


def as_text(value: Any) -> str:
    """Return a swept value as a label shows it."""
    if isinstance(value, Rule) or callable(value):
        return str(described(value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return value if isinstance(value, str) else json.dumps(value, default=described)


def described(rule: Rule | Callable[..., None]) -> str:
    """Return a name for a rule or model that was given as a Python object."""
    if not (isinstance(rule, Rule) or callable(rule)):
        return str(rule)
    if isinstance(rule, type):
        own = read_model(rule, Files())
        return f"python:{own.__name__}@{fingerprint(own)[:12]}" if own else PLAIN
    if isinstance(rule, Rule) and rule in RULES.values():
        return rule.name
    made = rule_from_function(rule)
    return f"python:{made.name}@{fingerprint(made)[:12]}"
