"""The hands of a match, written as PHH."""

import functools
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...agents.errors import InputError, log
from ...agents.view import VIEW
from ...model.cards.deck import format_cards
from ...model.defaults import DEFAULT_OPPONENT, DEFAULT_STACK
from ...model.games.game import Game
from ...model.games.holdem import CAPPED, LIMIT, NO_LIMIT
from ...model.inputs.players import MAX_NAME, PlayerLike
from ...model.play.transcript import Hand
from ...model.progress import report
from ...model.queries.match import Match
from ..storage.writing import check_writable, whole_file, writing_to
from .phh import BETS, KINDS, LABELS
from .reading import File

VARIANTS = {NO_LIMIT.name: "NT", LIMIT.name: "FT"}
_WORDS = {action: word for word, action in KINDS.items()}


def save_hands(
    file: File, player: PlayerLike, opponent: PlayerLike = DEFAULT_OPPONENT, **keys: Any
) -> None:
    """Write as PHH the very hands that `match` plays with the same arguments.

    Parameters
    ----------
    file
        Where to write them, such as `"hands.phhs"`.
    player, opponent, **keys
        As in `match`.
    """
    save_match(Match(player, opponent, **keys), Path(file))


def save_match(match: Match, path: Path) -> None:
    """Write a match's hands to `path`, whole or not at all."""
    game = match.settings.played_game
    if game.name not in VARIANTS:
        raise InputError(
            f"Hands of {game.name} cannot be saved: PHH has no such game. "
            f"Play {' or '.join(VARIANTS)}."
        )
    check_writable(path)
    if path.suffix.lower() == ".phh":
        log.warning("%s holds many hands. Other programs expect such a file to end in .phhs.", path)
    names = [player.name for player in match.players]
    with writing_to(path), whole_file(path) as file:
        file.write(f"# Played by blufflab, with seed {match.settings.seed}.\n".encode())
        for number, hand in enumerate(match.hands(), 1):
            file.write(f"\n[{number}]\n{phh_fields(game, hand, number, names)}".encode())
            if number % 1000 == 0:
                report("Saving", hand.number / match.settings.hands)


def phh_fields(game: Game, hand: Hand, number: int, names: Sequence[str], **more: Any) -> str:
    """Return a hand as the body of a PHH table. `hand.players` are places among the names."""
    # PHH wants stacks even where the game has none. No hand can use up these.
    ample = sum(game.cap) if game.name == CAPPED.name else DEFAULT_STACK * game.big_blind
    button, big_blind = hand.stacks if game.has_stacks else (ample, ample)
    labels = names[0], f"{names[1][: MAX_NAME - 4]} (2)" if names[0] == names[1] else names[1]
    return _stakes(game) + _toml(
        starting_stacks=[big_blind, button],
        actions=_actions(game, hand),
        hand=number,
        players=[labels[hand.players[1]], labels[hand.players[0]]],
        finishing_stacks=[big_blind - hand.payoff, button + hand.payoff],
        **_of_session(hand),
        **more,
    )


@functools.lru_cache(maxsize=16)
def _stakes(game: Game) -> str:
    variant, sizes = VARIANTS.get(game.name, game.name), (game.big_blind, game.fixed_raise[-1])
    bets = dict(zip(BETS[variant], sizes, strict=False))
    return _toml(variant=variant, antes=[0, 0], blinds_or_straddles=game.blind, **bets)


def _of_session(hand: Hand) -> dict[str, Any]:
    """Return our own fields, which PHH allows if they start with an underscore."""
    fields: dict[str, Any] = {"_session": 1 + hand.session[0]} if hand.session else {}
    if any(hand.moods):
        fields["_moods"] = [round(mood.feeling, 6) if mood else 0.0 for mood in hand.moods[::-1]]
    return fields


def _toml(**fields: Any) -> str:
    """For numbers, printable text and flat lists, JSON is TOML, and keeps a list on one line."""
    return "".join(f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in fields.items())


def _actions(game: Game, hand: Hand) -> list[str]:
    boards = [
        f"d db {format_cards(hand.board[start:end])}"
        for start, end in itertools.pairwise(game.board_cards)
    ]
    holes = [(LABELS[seat], format_cards(hand.holes[seat]) or "????") for seat in (1, 0)]
    actions = [f"d dh {label} {cards}" for label, cards in holes]
    street = carried = 0
    for decision in hand.decisions:
        seen = dict(zip(VIEW.names or (), decision.seen.item(), strict=True))
        level = (seen["pot"] + seen["to_call"]) // 2  # what each has in once the bets are matched
        if seen["street"] > street:
            actions.append(boards[street])
            street, carried = seen["street"], level
        word = _WORDS.get(decision.action) or f"cbr {level - carried + decision.action}"
        actions.append(f"{LABELS[seen['seat']]} {word}")
    if hand.showdown:  # Unless both show, PokerKit splits the pot. After an all-in they show first.
        actions += [f"{label} sm {cards}" for label, cards in holes] + boards[street:]
    return actions
