"""What the model's DataCollector gathers."""

import math
import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import mesa
import numpy as np
from numpy.typing import NDArray

from ..agents.agent import PokerAgent

if TYPE_CHECKING:
    from .model import PokerModel


def gini(wealth: NDArray[np.float64]) -> float:
    """Return the Gini coefficient, with debts counted as no wealth, so that it is from 0 to 1."""
    held = np.sort(np.maximum(wealth, 0))
    weights = 2 * np.arange(len(held)) + 1 - len(held)
    return float((weights * held).sum() / (len(held) * held.sum())) if held.any() else 0.0


def census(model: "PokerModel", traits: Sequence[str]) -> dict[str, float]:
    """Return the state of the whole population. These describe it, and estimate nothing."""
    bankrolls = np.array([agent.bankroll for agent in model.field], float)
    figures = {
        "round": model.round,
        "bankroll_mean": float(bankrolls.mean()),
        "bankroll_sd": float(bankrolls.std()),
        "gini": gini(bankrolls),
        "turnover": model.turnover,
        "births": model.births,
    }
    all_traits = [agent.player.traits for agent in model.field]
    for trait in traits:
        values = np.array([held[trait] for held in all_traits if trait in held] or [math.nan])
        figures[f"{trait}_mean"], figures[f"{trait}_sd"] = float(values.mean()), float(values.std())
    return figures


def new_collector(model: "PokerModel") -> mesa.DataCollector:
    """Return an empty collector of the model's `census`, and of each agent's state."""

    def figure(name: str) -> Any:
        return lambda model: model.census[name]

    def trait_of(trait: str) -> Any:
        def report(agent: PokerAgent) -> float:
            return agent.player.traits.get(trait, math.nan)

        return report

    fields = {"round": "model.round", "id": "id", "line": "line", "name": "player.name"}
    fields |= {"bankroll": "bankroll", "profit": "profit"}
    return mesa.DataCollector(
        model_reporters={name: figure(name) for name in model.census},
        agent_reporters={name: operator.attrgetter(path) for name, path in fields.items()}
        | {trait: trait_of(trait) for trait in model.traits},
    )
