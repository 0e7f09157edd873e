"""The page at /play. Sitting down and fitting run on threads, so a move is answered at once."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import solara

from ....agents.errors import InputError
from ....agents.player import Player
from ....analysis.tables.layout import header
from ....model.games import GAMES
from ....model.games.game import Game
from ....model.games.small import GAME_KEYS
from ....model.inputs.files import Files
from ....model.inputs.players import MAX_NAME, PlayerReader, checked_name
from ....model.progress import PLAYING, SOLVING, report
from ....model.settings.play import PlaySettings
from ..components import component, template
from ..tab import Tab
from .background import use_background
from .download import file_name, file_of
from .luck import luck
from .moves import action_for, table_of
from .opponents import OPPONENTS, opponent_for, rules_of
from .portrait import portrait_of
from .sitting import Sitting, winnings
from .visitors import Visitor, keep, visitor_with

Event = Callable[[Any], None]
FITTED = " (fitted)"
ANSWER_SECONDS = 0.2  # A fit begins once the answer that ended the hand is out of the way.


@template
def Arrival(event_arrive: Event) -> None: ...


@template
def Lobby(
    lobby: dict[str, Any], event_sit: Event, event_rename: Event, event_afresh: Event
) -> None: ...


@template
def Playing(table: dict[str, Any], event_move: Event) -> None: ...


@template
def Winnings(luck: dict[str, Any]) -> None: ...


@template
def Portrait(portrait: dict[str, Any], event_enter: Event) -> None: ...


@component
def Play(tab: Tab) -> None:
    token, set_token = solara.use_state("")
    visits, set_visits = solara.use_state(0)

    def afresh(_: object) -> None:
        keep(token, Visitor())
        set_visits(visits + 1)

    with solara.Div(classes=["play"]):
        solara.Title("blufflab")
        solara.Style(Path(__file__).with_name("play.css").read_text("utf-8"))
        with solara.AppBar():
            solara.lab.ThemeToggle()
        Arrival(event_arrive=lambda given: set_token(str(given)[:64]))
        if token:
            PlayPage(tab, token, afresh).key(str(visits))


@component
def PlayPage(tab: Tab, token: str, afresh: Event) -> None:
    visitor: Visitor = solara.use_memo(lambda: visitor_with(token), [])
    _, redraw = solara.use_state(object())
    message, set_message = solara.use_state("")
    wanted, set_wanted = solara.use_state(None if visitor.sitting else visitor.choice)
    solved, set_solved = solara.use_state(None)

    def event(handler: Event) -> Event:
        def handle(given: Any) -> None:
            keep(token, visitor)
            try:
                handler(given)
                set_message("")
            except InputError as error:
                set_message(str(error))
            redraw(object())

        return handle

    def sit(choice: dict[str, Any]) -> None:
        given = {key: value for key, value in choice["keys"].items() if key in GAME_KEYS}
        game = PlaySettings(game=choice["game"], **given).played_game
        opponent = opponent_for(game, choice["opponent"], choice["traits"], visitor.population(tab))
        rehearse(game, opponent)
        sitting = visitor.sit(game, opponent)
        report(PLAYING, 0)  # The person may have chosen again meanwhile.
        visitor.move_to(sitting, choice)

    def seat() -> None:
        if wanted:
            set_solved(None)
            event(sit)(wanted)
            set_wanted(None)

    def move(given: dict[str, Any]) -> None:
        visitor.move(given["turn"], given["move"], given["size"])

    def rename(name: str) -> None:
        if not name.strip():
            raise InputError(f"Your name cannot be empty, so it stays {visitor.name}.")
        visitor.name = checked_name(name)

    use_background(seat, wanted, lambda task, share: set_solved(share if task == SOLVING else None))
    choice, sitting = wanted or visitor.choice, visitor.sitting
    lobby = {"games": list(GAMES), "opponents": OPPONENTS, "choice": choice, "name": visitor.name}
    game = sitting.game if sitting and not wanted else GAMES[choice["game"]]
    lobby |= {"rules": rules_of(game), "message": message}
    lobby["keys"] = [(key, header(key), usual, *GAME_KEYS[key]) for key, usual in game.keys]
    lobby |= {"waiting": bool(wanted), "solved": solved}
    with solara.Div(classes=["room"]):
        Lobby(lobby=lobby, event_sit=set_wanted, event_rename=event(rename), event_afresh=afresh)
        if sitting and not wanted:
            with solara.Div(classes=["table-side"]):
                table = table_of(sitting, visitor.name) | {"turn": visitor.turn}
                Playing(table=table, event_move=event(move))
                won = np.array([winnings(sitting.game, hand) for hand in sitting.hands])
                Winnings(luck=luck(sitting.game, won) | {"opponent": sitting.opponent.name})
            Findings(tab, visitor, sitting.game, visitor.name, len(sitting.hands))


@component
def Findings(tab: Tab, visitor: Visitor, game: Game, name: str, hands: int) -> None:
    """Hands that end during a fit wait for the next, so that fits never pile up."""
    tab.live.get()  # Draw again when it changes.
    live, router = visitor.population(tab), solara.use_router()
    latest = game, name, hands, live
    asked, ask = solara.use_state(latest)
    (answered, found), answer = solara.use_state((None, {}))
    refusal, refuse = solara.use_state("")

    def fit() -> None:
        time.sleep(ANSWER_SECONDS)
        played = visitor.played(game)
        portrait = portrait_of(played, live.players)
        answer((asked, portrait | {"hands": len(played.hands)}))

    def enter(_: object) -> None:
        player = {"name": f"{name[: MAX_NAME - len(FITTED)]}{FITTED}", **found["fitted"]}
        try:
            tab.enter(player)
            router.push("/")
        except InputError as error:
            refuse(f"You cannot join this population. {error}")

    use_background(fit, asked)
    source = solara.use_memo(lambda: lambda: file_of(visitor.played(game)), [game])
    if answered == asked != latest:
        ask(latest)
    with solara.Div(classes=["findings"]):
        Portrait(portrait=found | {"refusal": refusal}, event_enter=enter)
        if found.get("hands"):
            button = solara.Button("Download your hands", icon_name="mdi-download", text=True)
            with solara.Div(classes=["download"]):
                solara.FileDownload(source, file_name(name, game), children=[button])
                solara.Text(found.get("command", ""), classes=["command"])


def rehearse(game: Game = GAMES["kuhn"], opponent: Player | None = None) -> None:
    """Play a hand that does not count, so that no real one waits for the compiler."""
    sitting = Sitting(game, opponent or PlayerReader(game, Files()).read("solver"))
    while moves := table_of(sitting, "")["moves"]:
        sitting.act(action_for(sitting, "call" if "call" in moves else "raise", None))
