"""Figures for papers. Each takes a DataFrame and an optional `ax`, and returns the axes."""

from .files import save
from .histories import bankrolls, profit_by_hand, shares_over_time, traits_over_time
from .intervals import price_of_bias, ranking, trait_effects
from .lines import across_cells, profit_against_trait
from .matrices import heat_map, invasibility, payoff_matrix
from .play import actions, frequencies, policy, profit_against_hands_won
from .treatments import contrasts, power

__all__ = [
    "across_cells",
    "actions",
    "bankrolls",
    "contrasts",
    "frequencies",
    "heat_map",
    "invasibility",
    "payoff_matrix",
    "policy",
    "power",
    "price_of_bias",
    "profit_against_hands_won",
    "profit_against_trait",
    "profit_by_hand",
    "ranking",
    "save",
    "shares_over_time",
    "trait_effects",
    "traits_over_time",
]
