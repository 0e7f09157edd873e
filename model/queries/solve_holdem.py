"""What `solve` shows of hold'em: the solver's opening play, or where a player leaks."""

from collections import defaultdict

import numpy as np
import pandas as pd

from ..cards.starting import HOLDINGS
from ..engine.deals import tables_for
from ..engine.lineup import Lineup
from ..games.betting import action_name
from ..inputs.players import PlayerLike, approximations
from ..notes import APPROXIMATE, LOWER_BOUND, Note
from ..settings.play import PlaySettings
from ..solvers.strategies import header_in
from ..table import Table
from .explain import distribution, holdem_view

STREETS = ("before the flop", "flop", "turn", "river")
TENTHS = 10


def opening_play(settings: PlaySettings) -> pd.DataFrame:
    """Return the chances of the button's first action, for each tenth of strength."""
    game, solver = settings.played_game, settings.reader.read("solver")
    lineup, seen = Lineup(game, [solver]), holdem_view(game, [0, 1], [], None, None)
    strengths = tables_for(game)["starting"][tuple(np.transpose(HOLDINGS))]
    tenths = np.minimum((TENTHS * strengths).astype(int), TENTHS - 1)
    chances: dict[tuple[int, int], float] = defaultdict(float)
    for seen["strength"], tenth in zip(strengths, tenths.tolist(), strict=True):
        for action, chance in distribution(lineup, 0, seen).items():
            chances[tenth, action] += chance / np.count_nonzero(tenths == tenth)
    assert solver.data is not None
    value = float(header_in(solver.data)["value"])
    table = pd.DataFrame(
        {"value": value, "seat": "first"}
        | {"state": f"strength {tenth / TENTHS:.1f} to {(tenth + 1) / TENTHS:.1f}"}
        | {"action": action_name(seen, action), "probability": chances[tenth, action]}
        | {"amount": action if action > 0 else 0 if action else int(seen["to_call"])}
        | {"profit_unit": game.profit_unit}
        for tenth, action in sorted(chances)
    )
    title = f"The solver's first action in {game.name}. "
    title += f"In its banded game the button wins about {value:.2f}"
    notes = [APPROXIMATE, Note("", advice="For any other decision, use `explain solver`.")]
    return Table(table, title, ["state", "action", "amount", "probability"], notes).frame()


def leaks(settings: PlaySettings, given: PlayerLike) -> pd.DataFrame:
    """Return a player's exploitability bound, and the part of it that is won on each street."""
    from ..solvers.bound import BLOCKS, NEVER, exploited

    game, player = settings.played_game, settings.reader.read(given)
    found = exploited(game, player, settings.seed)
    table = pd.DataFrame(
        {"player": player.name, "street": STREETS}
        | found.leaks
        | found.total
        | {"profit_unit": game.profit_unit, "independent_unit": "block", "n_units": BLOCKS}
    )
    bound, _, low, _ = found.total.values()
    title = f"A lower bound on the exploitability of {player.name} in {game.name}: "
    title += f"{bound:.3f} ± {bound - low:.3f}"
    method = "That opponent played a best response from a game with bands of hands"
    if found.takeover != NEVER:
        method += f", and local best response from the {STREETS[found.takeover]} on"
    notes = [
        LOWER_BOUND,
        f"{method}.",
        "A leak is what that opponent wins, per hand of all, in the hands whose betting ends on a "
        "street. They sum to the bound. The mistake behind one may come earlier.",
        *approximations(game, [player]),
    ]
    hands = f"{2 * found.deals:,} hands"
    return Table(table, title, ["street", "leak"], notes, hands, settings.seed).frame()
