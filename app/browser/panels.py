"""What each panel shows, as plain data for its template."""

import contextlib
from typing import Any, NamedTuple

from ...agents.errors import InputError
from ...agents.mood import REACTIONS
from ...analysis.tables.layout import words
from ...model.observer import agent_reports
from .charts.colouring import TYPE
from .charts.echarts import Chart, short
from .charts.history import history_chart, traits_chart
from .charts.players import players_chart
from .charts.strategy import strategy_chart
from .choices import Choices
from .hands import hand_of, name_at
from .leaderboard import leaderboard
from .live import Live


class Panels(NamedTuple):
    picked: int
    population: Chart
    leaderboard: dict[str, Any]
    history: Chart
    traits: Chart | None  # only where they can change
    curves: Chart
    hand: dict[str, Any]


def panels(live: Live, chosen: Choices) -> Panels:
    """Return every panel for the round on screen. Hold the run's lock."""
    picked = chosen.picked
    if picked is None or picked not in live.founders:
        ranking, playing = live.ranking(), set(live.lines.tolist())
        order = live.founders if ranking is None else ranking["id"].tolist()
        picked = next(line for line in order if line in playing)
    index = live.index_of(picked, chosen.place)
    said = {name: live.figures[name] for name in live.model.model_reporters}
    players = players_chart(live, chosen, index)
    return Panels(
        picked,
        players,
        leaderboard(live, picked, any(menu["value"] == TYPE for menu in players["menus"])),
        history_chart(live, chosen, index) | {"note": ", ".join(_reports(said))},
        traits_chart(live) if live.changes else None,
        _curves(live, picked, index),
        hand_of(live, index, chosen.opponent, chosen.number)
        if live.settled
        else {"missing": "Hands are shown only between rounds, and a round is unfinished."},
    )


def rehearsed(live: Live) -> Live:
    """Return a run whose panels were drawn once, so that compiling and layout are behind it."""
    panels(live, Choices())
    return live


def _curves(live: Live, picked: int, index: int | None) -> Chart:
    model, game = live.model, live.model.settings.played_game
    player = live.founders[picked] if index is None else live.players[index]
    title = f"How {player.name if index is None else name_at(live, index)} plays"
    facts = [player.rule.name]
    facts += [f"{words(k)} {short(v)}" for k, v in player.traits.items() if v or k not in REACTIONS]
    if index is not None and live.settled and live.agents[index] in model.agents:
        with contextlib.suppress(InputError):  # It stops the run when it is next collected.
            one = [live.agents[index]]
            facts += _reports({n: agent_reports(model, n, one)[0] for n in model.agent_reporters})
    try:
        chart = strategy_chart(game, player)
        chart["note"] = ("" if game.is_small else "On the river. ") + f"Rule {', '.join(facts)}."
        chart["note"] += " This is before any hand of a session." if player.remembers else ""
    except InputError as error:  # A rule may fail in a situation that play has not reached.
        chart = {"note": str(error)}
    return {"name": "curves", "title": title} | chart


def _reports(values: dict[str, Any]) -> list[str]:
    """Return what a user's reporters say, in words."""
    return [f"{k} {v:.6g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items()]
