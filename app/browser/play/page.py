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
from .opponents import checked_choice, opponent_for, opponents_in
from .portrait import FITTED, portrait_of
from .saved import save, visitor_at
from .sitting import Sitting, winnings
from .visitors import Visitor
from .words import rules_of

Event = Callable[[Any], None]
ANSWER_SECONDS = 0.2  # A fit begins once the answer that ended the hand is out of the way.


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
    _, look_again = solara.use_state(object())
    visitor = visitor_at(tab.browser)
    with solara.Div(classes=["play"]):
        solara.Title("blufflab")
        solara.Style(Path(__file__).with_name("play.css").read_text("utf-8"))
        with solara.AppBar():
            solara.lab.ThemeToggle()
        PlayPage(tab, visitor, look_again).key(str(id(visitor)))


@component
def PlayPage(tab: Tab, visitor: Visitor, look_again: Event) -> None:
    returning = solara.use_memo(lambda: visitor.hand_count > 0, [])
    _, redraw = solara.use_state(object())
    message, set_message = solara.use_state("")
    wanted, set_wanted = solara.use_state(None if visitor.sitting else visitor.choice)
    solved, set_solved = solara.use_state(None)

    def event(handler: Event) -> Event:
        def handle(given: Any) -> None:
            try:
                handler(given)
                if visitor_at(tab.browser) is not visitor:  # Another tab or server replaced them.
                    return look_again(object())
                save(tab.browser, visitor)
                set_message("")
            except InputError as error:
                set_message(str(error))
            redraw(object())

        return handle

    def afresh(_: object) -> None:
        tab.withdraw()
        save(tab.browser, Visitor())
        look_again(object())

    def sit(choice: dict[str, Any]) -> None:
        for key, typed in choice["keys"].items():
            least, most = GAME_KEYS[key]
            if typed not in map(str, range(least, most + 1)):
                raise InputError(f"{header(key)} must be a whole number from {least} to {most:,}.")
        game = PlaySettings(game=choice["game"], **choice["keys"]).played_game
        opponent = opponent_for(game, choice["opponent"], choice["traits"], visitor.population(tab))
        rehearse(game, opponent)
        sitting = visitor.sit(game, opponent)
        report(PLAYING, 0)  # The person may have chosen again meanwhile.
        visitor.move_to(sitting, choice)

    def seat() -> None:
        if wanted:
            set_solved(None)
            event(sit)(wanted)
            set_wanted(lambda now: None if now == wanted else now)  # A later choice stands.

    def choose(given: dict[str, Any]) -> None:
        set_wanted(checked_choice(given))

    def move(given: dict[str, Any]) -> None:
        visitor.move(given["turn"], given["move"], given["size"])

    def rename(name: str) -> None:
        if not name.strip():
            raise InputError(f"Your name cannot be empty, so it stays {visitor.name}.")
        visitor.name = checked_name(name)

    use_background(seat, wanted, lambda task, share: set_solved(share if task == SOLVING else None))
    choice, sitting = wanted or visitor.choice, visitor.sitting
    usual = GAMES[choice["game"]]
    lobby = {"games": list(GAMES), "opponents": opponents_in(usual), "choice": choice}
    lobby["rules"] = rules_of(sitting.game if sitting and not wanted else usual)
    lobby["keys"] = [(key, header(key), value, *GAME_KEYS[key]) for key, value in usual.keys]
    lobby |= {"name": visitor.name, "returning": returning, "notice": visitor.notice}
    lobby |= {"message": message, "waiting": bool(wanted), "solved": solved}
    with solara.Div(classes=["room"]):
        Lobby(lobby=lobby, event_sit=choose, event_rename=event(rename), event_afresh=afresh)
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
