"""The options of an environment, and the game, the menu and the opponents that they describe."""

import math
from typing import Annotated, Any

from pydantic import Field

from ...agents.errors import InputError, located, unknown
from ...agents.player import Player
from ...model.defaults import DEFAULT_OPPONENT
from ...model.games.game import Game
from ...model.settings.keys import Number, Section, Whole, one_of
from ...model.settings.play import MAX_SEED, OF_MATCHES, PlaySettings
from ...model.settings.population import Population

MAX_TABLES = 1_000_000
DEFAULT_RAISES = (0.5, 1.0, 2.0)  # in pots
RENDER_MODES = ["ansi", "human"]


class Options(Section):
    """Any other option is a key of play."""

    model_config = Section.model_config | {"extra": "allow"}

    raises: list[Annotated[Number, Field(gt=0)]] = Field(list(DEFAULT_RAISES))
    seat: Whole | None = Field(None, ge=0, le=1)
    opponent: Any = None
    roster: str | None = None
    population: dict[str, Any] | None = None
    population_seed: Whole = Field(1, ge=0, le=MAX_SEED)
    render_mode: Annotated[str, one_of("render mode", RENDER_MODES)] | None = None

    def settings(self) -> PlaySettings:
        """Return the settings of the game. Their seed is that of the population."""
        keys, unused = self.model_extra or {}, {*OF_MATCHES} - {"session"}
        known = [*Options.model_fields, *(PlaySettings.model_fields.keys() - unused)]
        for key in sorted(keys.keys() - set(known)):
            raise unknown("key", key, sorted(known))
        return PlaySettings(**keys, seed=self.population_seed)

    def opponents(self, settings: PlaySettings) -> list[Player]:
        """Return those given as `opponent`, then the roster's, then the drawn; or else `ideal`."""
        reader, given = settings.reader, self.opponent
        if given == []:
            raise InputError("opponent = [] has no players. Give some, or leave it out.")
        if given is None:
            given = [DEFAULT_OPPONENT] if self.roster is None and self.population is None else []
        with located("opponent"):
            players = [reader.read(one) for one in (given if isinstance(given, list) else [given])]
        return players + Population(settings, self.roster, population=self.population).players(0)

    def menu(self, game: Game) -> dict[str, float]:
        """Return the name and the size, in pots, of each raise that a learner can choose."""
        if all(game.fixed_raise[: game.streets]):
            return {"raise": 0.0}
        shares = {f"raise {share:g} pot": share for share in sorted(self.raises)}
        return {"raise least": 0.0, **shares, "raise most": math.inf}


class TableCount(Section):
    num_envs: Whole = Field(ge=1, le=MAX_TABLES)
