"""The hands of a match, written as PHH."""

import json
from pathlib import Path
from typing import Any

from ...agents.errors import InputError, log
from ...agents.view import CALL, FOLD
from ...model.cards.deck import format_cards
from ...model.engine.transcript import Hand
from ...model.games.betting import UNLIMITED
from ...model.games.game import Game
from ...model.games.holdem import DEFAULT_STACK, LIMIT, NO_LIMIT
from ...model.inputs.players import MAX_NAME, PlayerLike
from ...model.match import DEFAULT_HANDS, Match, Progress
from ..writing import check_writable, whole_file
from .phh import BETS, LABELS
from .reading import File

VARIANTS = {NO_LIMIT.name: "NT", LIMIT.name: "FT"}


def save_hands(
    file: File,
    player: PlayerLike,
    opponent: PlayerLike = "ideal",
    *,
    game: str = "holdem",
    hands: int = DEFAULT_HANDS,
    seed: int = 1,
    duplicate: bool = True,
    stack: int = DEFAULT_STACK,
) -> None:
    """Write as PHH the very hands that `match` plays with the same arguments."""
    keys = {"game": game, "hands": hands, "seed": seed, "duplicate": duplicate, "stack": stack}
    save_match(Match(player, opponent, **keys), Path(file))


def save_match(match: Match, path: Path, progress: Progress | None = None) -> None:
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
    if names[0] == names[1]:
        names[1] = f"{names[1][: MAX_NAME - 4]} (2)"
    # Limit has no stacks, but PHH wants them. No hand can use up the usual one.
    stack = DEFAULT_STACK * game.unit if game.stack[0] == UNLIMITED else game.stack[0]
    variant = VARIANTS[game.name]
    sizes = (game.unit, game.fixed_raise[-1])
    common = _toml(
        variant=variant,
        antes=[0, 0],
        blinds_or_straddles=game.blind,
        **dict(zip(BETS[variant], sizes, strict=False)),
        starting_stacks=[stack, stack],
    )
    try:
        with whole_file(path) as file:
            file.write(f"# Played by blufflab, with seed {match.settings.seed}.\n".encode())
            for number, hand in enumerate(match.hands(), 1):
                own = _toml(
                    actions=_actions(game, hand),
                    hand=number,
                    players=[names[hand.players[1]], names[hand.players[0]]],
                    finishing_stacks=[stack - hand.payoff, stack + hand.payoff],
                )
                file.write(f"\n[{number}]\n{common}{own}".encode())
                if progress and number % 1000 == 0:
                    progress(number, match.settings.hands)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def _toml(**fields: Any) -> str:
    """For numbers, printable text and flat lists, JSON is TOML, and keeps a list on one line."""
    return "".join(f"{key} = {json.dumps(v, ensure_ascii=False)}\n" for key, v in fields.items())


def _actions(game: Game, hand: Hand) -> list[str]:
    def deal_up_to(street: int) -> None:
        for later in range(dealt + 1, street + 1):
            cards = hand.board[game.board_cards[later - 1] : game.board_cards[later]]
            actions.append(f"d db {format_cards(cards)}")

    holes = [f"{LABELS[seat]} {{}}{format_cards(hand.holes[seat])}" for seat in (1, 0)]
    actions, dealt, carried = [f"d dh {hole.format('')}" for hole in holes], 0, 0
    for decision in hand.decisions:
        seen = decision.seen
        level = int(seen["pot"] + seen["to_call"]) // 2  # what each has in once bets are matched
        if seen["street"] > dealt:
            deal_up_to(seen["street"])
            dealt, carried = int(seen["street"]), level
        word = {FOLD: "f", CALL: "cc"}.get(decision.action)
        actions.append(
            f"{LABELS[seen['seat']]} {word or f'cbr {level - carried + decision.action}'}"
        )
    if hand.showdown:  # Unless both show, PokerKit splits the pot. After an all-in they show first.
        actions += [hole.format("sm ") for hole in holes]
        deal_up_to(game.streets - 1)
    return actions
