"""What a person's hands say of them: their bluffs, mistakes, frequencies and traits."""

import shlex
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ....agents.errors import quietly
from ....agents.player import Player
from ....agents.rules import RULES
from ....agents.traits import TRAITS
from ....agents.view import CALL, kind_of
from ....analysis.fitting import caveats
from ....analysis.fitting.estimates import FITTED_RULE, Fit
from ....analysis.fitting.frequencies import frequency_interval
from ....analysis.tables.layout import header
from ....model.games.game import Game
from ....model.measures import Array
from ....model.play.transcript import Decision
from ....model.queries.solver_play import action_costs, could_bluff, solver_chances, state_places
from ....model.solvers.tree import tree_of
from ..poker_table import street_names, words_for
from .download import file_name, file_of
from .sitting import own_decisions
from .visitors import Played
from .words import deck_of, state_in_words

MAX_SITUATIONS = 24  # Those met most often are shown.
MAX_DOTS = 200
_BET = kind_of(CALL + 1)
FITTED = " (fitted)"  # ends the name of a person who has entered the tournament
_MEANINGS = {
    "confidence": "Above 0, you play your cards as if they were better than they are.",
    "risk_appetite": "Above 0, you grow bolder as the pot grows.",
    "bluff": "Above 0, you bet more of your weak hands.",
}
_PLAINLY = {
    caveats.SLIPS: "Most of your play looks like chance to the rule, so these traits say little.",
    caveats.NO_GAIN: "These traits do not yet clearly predict your play, so go easy on them.",
}


def portrait_of(played: Played, population: Sequence[Player]) -> dict[str, Any]:
    """Return what `portrait.vue` draws. The traits are those that `fit` finds in the download."""
    game, name = played.game, file_name(played.name, played.game)
    decisions = [
        (deal, decision)
        for deal, hand in enumerate(played.hands)
        for decision in own_decisions(hand)
        if not (game.high_must_bet and decision.seen["strength"] == 1)  # It has no choice.
    ]
    command = ["blufflab", "fit", name, *(["--game", game.name] if game.is_small else [])]
    command += game.options
    told: dict[str, Any] = {"small": game.is_small}
    told |= {"decisions": len(decisions), "needed": caveats.MIN_DECISIONS}
    told |= {"rule": FITTED_RULE, "command": shlex.join(command), "traits": []}
    own = [decision for _, decision in decisions]
    rows = pd.DataFrame({"deal": [deal for deal, _ in decisions]})
    rows["kind"] = [kind_of(decision.action) for decision in own]
    solver = solver_chances(game, own)
    told |= _frequencies(game, own, rows, solver)
    weak = [place for place, decision in enumerate(own) if could_bluff(decision)]
    told["bluffs"] = _share(rows, weak, _BET, solver) if weak else None
    if game.is_small:
        told |= _mistakes(game, own) | {"lowest": deck_of(game)[0]}
    deals = len({deal for deal, _ in decisions})
    if len(decisions) < caveats.MIN_DECISIONS or deals < caveats.MIN_DEALS:
        return told
    with tempfile.TemporaryDirectory() as folder, quietly():
        (path := Path(folder) / name).write_bytes(file_of(played))
        keys: dict[str, Any] = dict(game.changes)
        row = Fit(path, game=game.name, **keys).run().people().iloc[0]
    rule = RULES[FITTED_RULE]
    peers = [player for player in population if player.rule is rule]
    peers = [player for player in peers if not player.name.endswith(FITTED)]
    fitted = row[[*rule.traits]].dropna()  # The others have no effect in this game.
    return told | {
        "traits": [_placed(trait, row, peers) for trait in TRAITS if trait in fitted],
        "caution": next((text for why, text in _PLAINLY.items() if why in row["caveats"]), ""),
        "peers": len(peers),
        "fitted": {"rule": FITTED_RULE, **fitted.astype(float).to_dict()},
    }


def _placed(trait: str, row: pd.Series, peers: Sequence[Player]) -> dict[str, Any]:
    value, low, high = (float(row[trait + end]) for end in ("", "_low", "_high"))
    others = np.sort([player.value(trait) for player in peers])
    said = ["not pinned down"] if trait + caveats.UNIDENTIFIED in row["caveats"] else []
    if len(others):
        ends = dict.fromkeys(f"{(others < end).mean():.0%}" for end in (low, high))
        said.append(f"above {' to '.join(ends)} of players")
    dots = others[:: 1 + len(others) // MAX_DOTS].tolist()
    told = {"label": header(trait), "value": value, "low": low, "high": high}
    return told | {"meaning": _MEANINGS[trait], "place": "; ".join(said), "dots": dots}


def _share(
    rows: pd.DataFrame, places: Sequence[int], kind: int, solver: Array | None
) -> dict[str, Any]:
    """Return how often some decisions were of a kind, and `solver`'s chance with the same cards."""
    met = rows.iloc[places]
    taken, deals = (met["kind"] == kind).to_numpy(float), pd.factorize(met["deal"])[0]
    low, high = frequency_interval(taken, deals, deals.max() + 1 < len(deals))
    best = np.nan if solver is None else pd.Series(solver[places, kind]).mean()
    told = {"times": int(taken.sum()), "count": len(taken), "share": float(taken.mean())}
    return told | {"low": low, "high": high, "solver": None if np.isnan(best) else float(best)}


def _mistakes(game: Game, own: list[Decision]) -> dict[str, Any]:
    """Return the moves that lose chips against the equilibrium, from the costliest in all."""
    kinds = (kind_of(decision.action) for decision in own)
    mistakes, unpriced = list[dict[str, Any]](), 0
    for (place, kind), times in Counter(zip(state_places(game, own), kinds, strict=True)).items():
        state, cost = tree_of(game).states[place], action_costs(game)[place, kind] * game.big_blind
        unpriced += times if np.isnan(cost) else 0
        if cost > 0:
            told = {"label": state_in_words(game, state), "word": words_for(game, state.seen)[kind]}
            mistakes.append(told | {"times": times, "cost": float(cost)})
    mistakes.sort(key=lambda mistake: -mistake["times"] * mistake["cost"])
    return {"mistakes": mistakes, "unpriced": unpriced}


def _frequencies(
    game: Game, own: list[Decision], rows: pd.DataFrame, solver: Array | None
) -> dict[str, Any]:
    """Return each action's share by situation."""
    facing = [2 * decision.seen["street"] + (decision.seen["to_call"] > 0) for decision in own]
    rows = rows.assign(situation=state_places(game, own) if game.is_small else facing)
    groups = sorted(rows.groupby("situation").indices.items(), key=lambda group: -len(group[1]))
    situations = []
    for situation, places in sorted(groups[:MAX_SITUATIONS], key=lambda group: group[0]):
        seen = own[places[0]].seen
        if game.is_small:
            state = tree_of(game).states[situation]
            label, kinds = (
                state_in_words(game, state),
                [kind_of(action) for action in state.sequences],
            )
        else:
            label = street_names(game)[seen["street"]] + (", facing a bet" * (situation % 2))
            kinds = [0, 1, 2] if situation % 2 else [1, 2]
        actions = [
            {"word": words_for(game, seen)[kind]} | _share(rows, places, kind, solver)
            for kind in (kinds[1:] if len(kinds) == 2 else kinds)  # Of two, one says it all.
        ]
        situations.append({"label": label, "count": len(places), "actions": actions})
    notes = [f"These are the {MAX_SITUATIONS} met most."] if len(groups) > MAX_SITUATIONS else []
    if solver is None:
        notes.append("To compare with solver in this game, first play against it.")
    return {"situations": situations, "note": " ".join(notes)}
