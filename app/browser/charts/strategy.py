"""How one player plays: its chances of each action, stacked, against its hand."""

from typing import Any

from ....agents.player import Player
from ....model.games.game import Game
from ....model.queries.curves import ACTION_COLUMNS, SITUATIONS, action_curves, card_names
from .echarts import COLOURS, GREY, INK, Chart, area, axis, entry, grid

_LABELS = dict(zip(ACTION_COLUMNS, ("Fold", "Check or call", "Bet or raise"), strict=True))
_COLOURS = dict(zip(ACTION_COLUMNS, (GREY, *COLOURS[:2]), strict=True))


def strategy_chart(game: Game, player: Player) -> Chart:
    table = action_curves(game, [player])
    option: dict[str, list[Any]] = {k: [] for k in ("title", "grid", "xAxis", "yAxis", "series")}
    for side, situation in enumerate(SITUATIONS):
        some = table[table["situation"] == situation].sort_values("strength")
        where = {"xAxisIndex": side, "yAxisIndex": side}
        tops = 100 * some[ACTION_COLUMNS].cumsum(axis=1)
        if game.is_small:
            cards = list(map(card_names(game, situation).get, some["strength"]))
            across = axis("Card", type="category", data=cards)
            across["axisLabel"] |= {"interval": 0, "hideOverlap": False}
        else:
            across = axis("Strength", min=0, max=1, interval=0.5)
        for action, label in _LABELS.items():
            chances, colour = (100 * some[action]).tolist(), _COLOURS[action]
            if game.is_small:
                data = [
                    {"value": chance, "tip": [f"{card}, {situation}", f"{label}: {chance:.0f}%"]}
                    for card, chance in zip(cards, chances, strict=True)
                ]
                drawn = {"type": "bar", "stack": situation, "color": colour, "data": data}
            else:
                height = len(ACTION_COLUMNS) + 2 - ACTION_COLUMNS.index(action)
                drawn = area(some["strength"], tops[action], colour, [label], z=height)
            option["series"].append(drawn | where)
        upright = axis(upright=True, min=0, max=100, interval=50, gridIndex=side)
        upright["axisLabel"] |= {"formatter": "{value}%", "show": not side}
        option["xAxis"].append(across | {"gridIndex": side})
        option["yAxis"].append(upright)
        ends = {"left": "57%", "right": "0.5em"} if side else {"left": "2.9em", "right": "49%"}
        option["grid"].append(grid(top="2em", bottom="3.1em", containLabel=False, **ends))
        style = {"color": INK, "fontSize": "0.95em", "fontWeight": "normal"}
        title = {"text": situation.capitalize(), "left": ends["left"], "padding": [4, 0]}
        option["title"].append(title | {"textStyle": style})
    legend = [entry(label, _COLOURS[action]) for action, label in _LABELS.items()]
    return {"legend": legend, "option": option}
