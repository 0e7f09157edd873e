"""What a player makes of one decision."""

import math
from collections import defaultdict
from typing import Any

import pandas as pd

from ...agents.bluff import beliefs
from ...agents.errors import InputError, shown, unknown
from ...agents.jit import Record, new_record
from ...agents.traits import Trait
from ...agents.view import ACTIONS, CALL, VIEW
from ..cards.deck import format_cards, parse_cards
from ..engine.choice import consult
from ..engine.deals import DEAL, forget, see, tables_for
from ..engine.lineup import Lineup
from ..games.betting import PLAYING, STATE, UNLIMITED, action_name, apply, legal, start, view
from ..games.game import Game
from ..inputs.players import PlayerLike, approximations
from ..settings.play import OF_MATCHES, PlaySettings
from ..solvers.tree import tree_of
from ..table import Table

_PRESSURE = Trait(1, 1, 1000)


def explain(
    player: PlayerLike,
    hole: str,
    board: str = "",
    *,
    pot: int | None = None,
    to_call: int | None = None,
    pressure: float | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Show what a player makes of one decision.

    Parameters
    ----------
    player
        Given as to `match`.
    hole, board
        Cards such as `"AsKd"`, or in a small game ranks such as `"K"`.
    pot, to_call
        In chips. By default the button opens the hand or, with a board, the first to act has a pot
        of 4 and nothing to call. In a small game, every information state that fits is listed.
    pressure
        By default 1.
    **keys
        Keys of play, as in an experiment: `game`, its own keys, and `bluff_calls`.

    Returns
    -------
    A row for each action, with its `probability` and the hand's strength and potential. `amount` is
    the chips that a call adds, or that a raise adds on top of the call.
    """
    settings = PlaySettings.without(OF_MATCHES, **keys)
    played = settings.played_game
    lineup = Lineup(played, [settings.reader.read(player)])
    if played.is_small:
        situations = _small_views(played, hole, board, pot, to_call)
        cards = f"{hole} {board}"
    else:
        held = parse_cards(hole)
        shared = parse_cards(board, held)
        situations = [({}, holdem_view(played, held, shared, pot, to_call))]
        cards = f"{format_cards(held)} {format_cards(shared)}"
    rows = []
    for labels, seen in situations:
        if pressure is not None:
            seen["pressure"] = _PRESSURE.checked("pressure", pressure)
        facts = {key: seen[key] for key in ("strength", "potential", "pot", "to_call", "pressure")}
        for action, chance in distribution(lineup, 0, seen).items():
            amount = action if action > 0 else seen["to_call"] if action == CALL else 0
            word = action_name(seen, action)
            rows.append(labels | facts | {"action": word, "amount": amount, "probability": chance})
    table = pd.DataFrame(rows)
    title = f"{lineup.players[0].name} with {cards.strip()} in {played.label}"
    if notes := approximations(played, lineup.players):
        betting = _in_words(situations[0][1])
        notes.insert(0, f"Its play depends on the betting, here taken to be: {betting}.")
    if lineup.players[0].remembers:
        notes.append("This is its first hand of a session, with nothing to recall.")
    if played.is_small:
        return Table(table, title, [name for name in table if name != "potential"], notes).frame()
    show = ["action", "amount", "probability"]
    told = (f"{k.replace('_', ' ')} {v:.4g}" for k, v in table.iloc[0].drop(show).dropna().items())
    return Table(table, f"{title}: {', '.join(told)}", show, notes).frame()


def distribution(lineup: Lineup, index: int, seen: Record) -> dict[int, float]:
    """Return the actions that a player may take, ascending, with their chances, bluffs included."""
    player, actions = lineup.records[index], new_record(ACTIONS)
    chances: dict[int, float] = defaultdict(float)
    for believed, weight in beliefs(seen, player):
        if weight and not consult(lineup.game.record, player, seen, believed, actions):
            raise lineup.error(index, seen)
        for k in range(actions["count"] if weight else 0):
            chances[int(actions["action"][k])] += weight * actions["probability"][k]
    return {action: chances[action] for action in sorted(chances) if chances[action] > 0}


def holdem_view(
    game: Game, hole: list[int], board: list[int], pot: int | None, to_call: int | None
) -> Record:
    """Return the view of a hold'em player whose only bet to answer is the one of `to_call`."""
    if len(hole) != game.hole_cards:
        raise InputError(f"A hand has 2 hole cards, such as AsKd, not {len(hole)}.")
    if len(board) not in game.board_cards:
        raise InputError(f"A board has 3, 4 or 5 cards, such as 7h8h2c, not {len(board)}.")
    street = game.board_cards.index(len(board))
    if to_call is None:
        to_call = int(street == 0 and pot in (None, sum(game.blind)))
    opening = street == 0 and to_call == 1
    if pot is None:
        pot = sum(game.blind) if opening else 2 * game.big_blind + to_call
    for name, chips in (("pot", pot), ("to_call", to_call)):
        if isinstance(chips, bool) or not 0 <= chips < UNLIMITED or chips != math.floor(chips):
            raise InputError(
                f"{name} = {shown(chips)} must be a whole number of chips, "
                f"from 0 to {UNLIMITED - 1:,}."
            )
    mine = (pot - to_call) // 2
    if mine < 1:
        raise InputError(
            f"pot = {pot} is too small. It holds the blinds and the {to_call} to call, "
            f"so it is at least {to_call + 2}."
        )
    most = min(game.stack[0], sum(game.cap[: street + 1]))
    if mine >= most or mine + to_call > most or to_call > game.cap[street]:
        raise InputError(
            f"pot = {pot} with {to_call} to call leaves no decision in {game.name}, "
            f"where a player can have put in at most {most} chips by then."
        )

    state, deal, seen = new_record(STATE), new_record(DEAL), new_record(VIEW)
    start(game.record, state)
    raised = to_call > 0 and not (opening and pot == sum(game.blind))
    second = raised or (street == 0 and to_call == 0)
    seat = game.opener[street] ^ second
    state["street"], state["seat"], state["carried"] = street, seat, mine if street else 0
    state["put"][[seat, 1 - seat]] = mine, mine + to_call
    state["raises"], state["largest_raise"] = raised, to_call if raised else 0
    deal["cards"][2 * seat : 2 * seat + 2], deal["cards"][4 : 4 + len(board)] = hole, board
    forget(deal)
    see(game.record, tables_for(game), deal, state, seen)
    seen["pot"] = pot  # An odd chip is no reason to refuse a what-if.
    seen["betting"] = _likely_betting(game, street, seat, mine, to_call if raised else 0)
    return seen


def _likely_betting(game: Game, street: int, seat: int, mine: int, faced: int) -> Record:
    """Return plain betting in which a seat puts in about `mine`, and then faces a raise or none."""
    state, seen = new_record(STATE), new_record(VIEW)
    start(game.record, state)

    def act(wanted: int) -> None:
        if state["status"] == PLAYING:
            view(game.record, state, seen)
            apply(game.record, state, legal(game.record, seen, wanted))

    def missing() -> int:
        return max(mine - int(state["put"].max()), 0)

    for earlier in range(street):  # The chips go in early, at most a pot at a time.
        act(min(missing(), 2 * int(state["put"].max())))
        while state["street"] == earlier and state["status"] == PLAYING:
            late = earlier == street - 1 and game.fixed_raise[earlier] and state["raises"]
            act(missing() if late else CALL)
    if faced and missing():
        if state["seat"] != seat:
            act(CALL)
        act(missing())
    if state["seat"] != seat:
        act(faced)
    return state["betting"]


def _in_words(seen: Record) -> str:
    betting, streets = seen["betting"], [[] for _ in range(seen["street"] + 1)]  # type: ignore[var-annotated]
    for action, street in zip(
        betting["action"][: betting["count"]], betting["street"], strict=False
    ):
        streets[street].append(f"raise {action}" if action > CALL else "check or call")
    return " / ".join(", ".join(words) or "none yet" for words in streets)


def _small_views(
    game: Game, hole: str, board: str, pot: int | None, to_call: int | None
) -> list[tuple[dict[str, Any], Record]]:
    states = tree_of(game).states
    for kind, given, known in (
        ("card", hole, [state.card for state in states]),
        ("board", board, [state.board for state in states]),
    ):
        if given.strip().lower() not in map(str.lower, known):
            if not any(known):
                raise InputError(f"{game.name} has no board.")
            raise unknown(f"{kind} in {game.name}:", given, filter(None, dict.fromkeys(known)))
    fitting = [
        ({"state": state.label}, state.seen.copy())
        for state in states
        if (state.card.lower(), state.board.lower())
        == (hole.strip().lower(), board.strip().lower())
        and pot in (None, state.seen["pot"])
        and to_call in (None, state.seen["to_call"])
    ]
    if not fitting:
        raise InputError(f"No decision in {game.name} has that pot and call. Leave them out.")
    return fitting
