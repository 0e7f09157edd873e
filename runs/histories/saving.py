"""The hands of a match, written as PHH, or in a small game as a table of decisions."""

import functools
import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...agents.errors import InputError, log
from ...agents.view import VIEW
from ...model.cards.deck import format_cards
from ...model.defaults import DEFAULT_OPPONENT, DEFAULT_STACK
from ...model.games.game import Game
from ...model.games.holdem import CAPPED, LIMIT, NO_LIMIT
from ...model.inputs.decision_tables import plain_name
from ...model.inputs.players import MAX_NAME, PlayerLike
from ...model.inputs.sheets import MISSING
from ...model.play.transcript import Hand
from ...model.progress import report
from ...model.queries.match import Match
from ..storage.writing import check_writable, whole_file, writing_to
from .decision_table import HEADINGS, as_csv, decision_rows
from .phh import BETS, KINDS, LABELS
from .reading import File

VARIANTS = {NO_LIMIT.name: "NT", LIMIT.name: "FT"}
_WORDS = {action: word for word, action in KINDS.items()}


def save_hands(
    file: File, player: PlayerLike, opponent: PlayerLike = DEFAULT_OPPONENT, **keys: Any
) -> None:
    """Write the very hands that `match` plays with the same arguments.

    Parameters
    ----------
    file
        Where to write them: hold'em as PHH, such as `"hands.phhs"`, and a small game as a table of
        decisions, such as `"hands.csv"`.
    player, opponent, **keys
        As in `match`.
    """
    save_match(Match(player, opponent, **keys), Path(file))


def save_match(match: Match, path: Path) -> None:
    """Write a match's hands to `path`, whole or not at all."""
    game, is_csv = match.settings.played_game, path.suffix.lower() == ".csv"
    if game.name not in VARIANTS and not (game.is_small and is_csv):
        instead = "name a .csv file, for a table of decisions" if game.is_small else "a small game"
        raise InputError(
            f"Hands of {game.label} cannot be saved to {path.name}: PHH has no such game. "
            f"Play {' or '.join(VARIANTS)}, or {instead}."
        )
    if match.settings.exact:
        raise InputError("An exact match plays no hands, so it has none to save. Leave out exact.")
    check_writable(path)
    if path.suffix.lower() == ".phh":
        log.warning("%s holds many hands. Other programs expect such a file to end in .phhs.", path)
    if is_csv and not game.is_small:
        log.warning("%s holds PHH. Only a small game is saved as a table of decisions.", path)
    with writing_to(path), whole_file(path) as file:
        file.writelines(_as_table(match) if game.is_small else _as_phh(match))


def _hands(match: Match) -> Iterator[Hand]:
    for count, hand in enumerate(match.hands(), 1):
        yield hand
        if count % 1000 == 0:
            report("Saving", hand.number / match.settings.hands)


def _as_phh(match: Match) -> Iterator[bytes]:
    game, names = match.settings.played_game, [player.name for player in match.players]
    yield f"# Played by blufflab, with seed {match.settings.seed}.\n".encode()
    for number, hand in enumerate(_hands(match), 1):
        yield f"\n[{number}]\n{phh_fields(game, hand, number, names)}".encode()


def _as_table(match: Match) -> Iterator[bytes]:
    settings, game = match.settings, match.settings.played_game
    names = [player.name for player in match.players]
    # `fit` refuses a name such as NA, and two that differ only in their case.
    names = [_numbered(name, n) if name in MISSING else name for n, name in enumerate(names, 1)]
    if plain_name(names[0]) == plain_name(names[1]):
        names[1] = _numbered(names[1], 2)
    yield as_csv([(*HEADINGS, "game", "duplicate_deal")])
    for hand in _hands(match):
        # A deal is played again in the next hand, or at the same place in the next session.
        half, place = hand.session or (hand.number, 0)
        deal = half // 2 * (settings.session_length if hand.session else 1) + place + 1
        rows = (row for player in (0, 1) for row in decision_rows(game, hand, player, names))
        yield as_csv((*row, game.label, deal if settings.duplicate else "") for row in rows)


def _numbered(name: str, number: int) -> str:
    return f"{name[: MAX_NAME - 4]} ({number})"


def phh_fields(game: Game, hand: Hand, number: int, names: Sequence[str], **more: Any) -> str:
    """Return a hand as the body of a PHH table. `hand.players` are places among the names."""
    # PHH wants stacks even where the game has none. No hand can use up these.
    ample = sum(game.cap) if game.name == CAPPED.name else DEFAULT_STACK * game.big_blind
    button, big_blind = hand.stacks if game.has_stacks else (ample, ample)
    labels = names[0], _numbered(names[1], 2) if names[0] == names[1] else names[1]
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
