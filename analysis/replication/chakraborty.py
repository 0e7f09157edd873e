"""Chakraborty, Sarkar and Saha (2025), doi 10.21203/rs.3.rs-6015303/v1.

Both claims are about confidence and risk appetite, and neither is about bluffing. So they are
tested on temperaments: the players with one confidence and risk appetite, averaged over bluffs.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...model.measures import ENDS, Array
from ...model.notes import APPROXIMATE, Note
from ...model.settings.run import DEFAULT_GRID
from ...runs.experiment import Experiment
from ...runs.results import Results
from ...runs.schemas import FIELD
from ..inference.estimates import Estimates
from ..inference.panel import Panel, panels
from .verdicts import ABOVE, NOT_SUPPORTED, Findings, Row, judged, least

SLIGHT = 0.1
MAIN_FIELD = DEFAULT_GRID | {"confidence": [-SLIGHT, SLIGHT], "risk_appetite": [-SLIGHT, SLIGHT]}
OWN = "original"
_OWN_KEYS = {"game": "holdem-capped", "rule": "truncnorm", "grid": MAIN_FIELD, "bluff_calls": True}
#: After a setting's name: the same, but a player bluffs only with nothing to call.
BETS_ONLY = " bets only"
#: Each changes one thing. The last two change it from no-limit, for which the solver is shipped.
SETTINGS: dict[str, dict[str, Any]] = {
    OWN: {},
    "no-limit": {"game": "holdem"},
    "limit": {"game": "holdem-limit"},
    "wider field": {"grid": DEFAULT_GRID},
    "utility rule": {"rule": "utility"},
    "solver as ideal": {"game": "holdem", "benchmarks": ["solver"]},
    "equilibrium rule": {"game": "holdem", "rule": "equilibrium"},
}
#: The abstract does not say by which measure a strategy is best.
MEASURES = ("profit", "hands_won")
TEMPERAMENT = ["confidence", "risk_appetite"]
NOTES = [
    "Of Chakraborty and others we have the abstract and the program, but not the full text. The "
    "abstract does not say by which measure a strategy is best, and the field is our inference.",
    f"Slightly timid is underconfident and of lower risk appetite: confidence (c) and risk "
    f"appetite (r) of -{SLIGHT}. Slightly bold is +{SLIGHT} for both. We measure the lead over the "
    "best other pair of c and r, averaged over three bluffs, as profit or as a share of hands. A "
    "claim holds if that lead is above 0.",
]


class Claim(NamedTuple):
    words: str
    against: str
    best: tuple[float, float]  # confidence and risk appetite


CLAIMS = (
    Claim("Slightly timid is best against ideal", "ideal", (-SLIGHT, -SLIGHT)),
    Claim("Slightly bold is best among the biased", FIELD, (SLIGHT, SLIGHT)),
)


def experiments(hands: int, seed: int) -> dict[str, Experiment]:
    """Return the round-robin of each setting, and of each again without `bluff_calls`."""
    own = {
        setting: Experiment(**_OWN_KEYS | changes, rounds=1, hands=hands, seed=seed)
        for setting, changes in SETTINGS.items()
    }
    return own | {
        setting + BETS_ONLY: experiment.replace({"bluff_calls": False})
        for setting, experiment in own.items()
        if experiment.rule != "equilibrium"  # Its bluffs are always bets.
    }


def findings(played: Mapping[str, Results]) -> Findings:
    """Return each claim by each measure, with what it comes to where a bluff is only a bet."""
    found = _tested({setting: played[setting] for setting in SETTINGS})
    again = _tested({s: played.get(s + BETS_ONLY, played[s]) for s in SETTINGS})
    differing = []
    for row, other in zip(found.rows, again.rows, strict=True):
        row |= {f"bets_only{end}": other[f"measured{end}"] for end in ENDS}
        row["bets_only_verdict"] = other["verdict"]
        if other["verdict"] != row["verdict"]:
            differing.append(f"{_named(row)}, which becomes {other['verdict']}")
    dependence = (
        f"These verdicts depend on it: {'; '.join(differing)}."
        if differing
        else "No verdict depends on it."
    )
    text = (
        "As in the authors' program, a player also bluffs when it faces a bet. "
        f"Each setting was played again with bluffs only as bets. {dependence}"
    )
    found.notes.append(Note(text, advice="The key bluff_calls chooses between the two."))
    return found


def _tested(played: Mapping[str, Results]) -> Findings:
    found = {setting: next(panels(results)) for setting, results in played.items()}
    rows, temperaments, players, notes = [], [], [], [*NOTES, APPROXIMATE]
    for claim in CLAIMS:
        for setting, panel in found.items():
            against = claim.against
            if "solver" in panel.groups:
                if against == FIELD:  # That is the field of no-limit.
                    continue
                against = "solver"
            kinds, means = _temperaments(panel.players)
            of_kinds = kinds.to_frame(index=False).assign(claimed=kinds.isin([claim.best]))
            of_players = panel.players[[*TEMPERAMENT, "bluff"]]
            for measure in MEASURES:
                scores = Estimates.of_players(panel, measure, against)
                pooled = scores.combined(means)
                row = _lead(claim, setting, measure, pooled, kinds) | _facts(panel, scores)
                row["against"] = against
                rows.append(row)
                notes += _right_direction(claim, row, kinds[pooled.values.argmax()])
                verdict = {f"{measure}_verdict": row["verdict"]}
                of_kinds = of_kinds.assign(**pooled.columns(measure), **verdict)
                of_players = of_players.assign(**scores.columns(measure))
            labels = {"setting": setting, "against": claim.against}
            temperaments.append(of_kinds.assign(**labels))
            if setting == OWN:
                players.append(of_players.assign(**labels))
    plotted = {
        "chakraborty-players": pd.concat(players, ignore_index=True),
        "chakraborty-settings": pd.concat(temperaments, ignore_index=True),
    }
    return Findings(rows, plotted, notes)


def temperament_name(confidence: float, risk_appetite: float) -> str:
    return f"c{confidence:+g} r{risk_appetite:+g}"


def _temperaments(players: pd.DataFrame) -> tuple[pd.MultiIndex, Array]:
    """Return the temperaments, and the weights `[temperament, player]` that average over each."""
    codes, kinds = pd.MultiIndex.from_frame(players[TEMPERAMENT]).factorize()
    members = codes == np.arange(len(kinds))[:, None]
    return kinds.set_names(TEMPERAMENT), members / members.sum(axis=1, keepdims=True)


def _lead(claim: Claim, setting: str, measure: str, scores: Estimates, kinds: pd.MultiIndex) -> Row:
    """Measure how far the claimed temperament is ahead of the best of the others."""
    own, identity = kinds.get_loc(claim.best), np.eye(len(kinds))
    leads = scores.combined(identity[own] - np.delete(identity, own, axis=0))
    return judged(claim.words, setting, measure, ABOVE, 0, least(leads)) | {
        "place": f"{1 + np.count_nonzero(leads.values < 0)} of {len(kinds)}",
        "rival": temperament_name(*kinds.delete(own)[leads.values.argmin()]),
        "against": claim.against,
    }


def _right_direction(claim: Claim, row: Row, leader: tuple[float, float]) -> list[str]:
    """Say where a claim fails only on how slight the bias is, which a verdict alone would hide."""
    if row["verdict"] != NOT_SUPPORTED or any(np.sign(leader) != np.sign(claim.best)):
        return []
    return [
        f"{_named(row)}: the direction holds but not the size, for the leader is {row['rival']}."
    ]


def _named(row: Row) -> str:
    return f"{row['claim']}, {row['setting']}, by {row['measure'].replace('_', ' ')}"


def _facts(panel: Panel, scores: Estimates) -> Row:
    best = panel.players["name"][scores.values.argmax()]
    return {"best_player": best, "game": panel.design.game}
