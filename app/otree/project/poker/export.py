"""The table of decisions that `blufflab fit` reads. README.md describes its columns."""

import collections
from collections.abc import Iterator
from typing import Any

from .models import COMPUTER, Group, Hand, Player

COLUMNS = (
    *("name", "label", "treatment", "game", "session", "matching_group", "round", "hand"),
    *("opponent", "seat", "state", "action", "decided_by", "seconds", "profit"),
)


def custom_export(players: list[Player]) -> Iterator[list[Any]]:
    """Yield the headings, and then a row for each decision."""
    yield [*COLUMNS]
    for group in dict.fromkeys(player.group for player in players):
        for row in _rows(group):
            yield [_as_text(row.get(column)) for column in COLUMNS]


def _rows(group: Group) -> Iterator[dict[str, Any]]:
    session, played = group.session, collections.Counter[str]()
    people = {player.id_in_group: player.participant for player in group.get_players()}
    of_group = {
        "treatment": session.config["treatment"],
        "game": group.game,
        "session": session.code,
        "matching_group": f"{session.code}-{group.id_in_subsession}",
    }
    for hand in Hand.filter(group=group):
        codes = ["computer" if who == COMPUTER else people[who].code for who in hand.seats]
        for seat, who in enumerate(hand.seats):
            # The computer may play several people at once, so it has a name for each of them.
            name = f"computer-{codes[1 - seat]}" if who == COMPUTER else codes[seat]
            played[name] += 1
            of_hand = of_group | {
                "name": name,
                "label": None if who == COMPUTER else people[who].label,
                "round": hand.number,
                "hand": played[name],
                "opponent": codes[1 - seat],
                "seat": ("first", "second")[seat],
                "profit": hand.profit and hand.profit * (1 - 2 * seat),
            }
            own = [decision for decision in hand.decisions if decision["seat"] == seat]
            # A hand won without a decision has a row too, since it moves a mood.
            yield from (decision | of_hand for decision in own or [{}])


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from taking text for a formula. `fit` drops it."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
    return f"'{cell}" if is_formula else cell
