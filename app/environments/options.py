"""The options of an environment, and the game, the menu and the opponents that they describe."""

import math
from typing import Annotated, Any

from pydantic import Field

from ...agents.errors import InputError, located
from ...agents.player import Player
from ...model.games.game import Game
from ...model.games.holdem import DEFAULT_STACK
from ...model.inputs.files import Files
from ...model.inputs.players import DEFAULT_RULE
from ...model.inputs.roster import read_roster
from ...model.settings.keys import Number, Section, Whole
from ...model.settings.population import MAX_PLAYERS
from ...model.settings.run import MAX_SEED, Settings, one_of

MAX_TABLES = 1_000_000
DEFAULT_RAISES = (0.5, 1.0, 2.0)  # in pots
RENDER_MODES = ["ansi", "human"]
# A field needs two players, and an environment only one, so these stand in front of any drawn.
_STAND_INS = ["caller", "folder"]


class Options(Section):
    """Keys typed `Any` are those of an experiment, and are checked as there."""

    game: Any
    stack: Any = DEFAULT_STACK
    raises: list[Annotated[Number, Field(gt=0)]] = Field(list(DEFAULT_RAISES))
    seat: Whole | None = Field(None, ge=0, le=1)
    opponent: Any = None
    roster: str | None = None
    population: Any = None
    population_seed: Whole = Field(1, ge=0, le=MAX_SEED)
    rule: Any = DEFAULT_RULE
    render_mode: Annotated[str, one_of("render mode", RENDER_MODES)] | None = None

    def settings(self, files: Files) -> Settings:
        """Return the settings that hold the game and the population."""
        shared = {key: getattr(self, key) for key in ("game", "stack", "rule", "population")}
        return Settings(
            files, **shared, seed=self.population_seed, players=_STAND_INS, pairing="random"
        )

    def opponents(self, settings: Settings) -> list[Player]:
        """Return those given as `opponent`, then the roster's, then the drawn; or else `ideal`."""
        reader, given = settings.initial_population.reader, self.opponent
        if given == []:
            raise InputError("opponent = [] has no players. Give some, or leave it out.")
        if given is None:
            given = ["ideal"] if self.roster is None and self.population is None else []
        with located("opponent"):
            players = [reader.read(one) for one in (given if isinstance(given, list) else [given])]
        if self.roster is not None:
            players += read_roster(self.roster, reader, MAX_PLAYERS)
        return players + settings.initial_population.players(0)[len(_STAND_INS) :]

    def menu(self, game: Game) -> dict[str, float]:
        """Return the name and the size, in pots, of each raise that a learner can choose."""
        if all(game.fixed_raise[: game.streets]):
            return {"raise": 0.0}
        shares = {f"raise {share:g} pot": share for share in sorted(self.raises)}
        return {"raise least": 0.0, **shares, "raise most": math.inf}


class TableCount(Section):
    num_envs: Whole = Field(ge=1, le=MAX_TABLES)
