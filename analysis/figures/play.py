"""How players play: what winning hands is worth, and what they do with a hand."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ...agents.errors import InputError, unknown
from ...model.games import game_named
from ...model.games.game import Game
from ...model.queries.curves import ACTION_COLUMNS, SITUATIONS, card_names
from ..tables.layout import header
from .axes import (
    MARKERS,
    canvas,
    check,
    colours_by,
    ends,
    legend_above,
    legend_of,
    measure_label,
    panels_for,
    payoff_in,
    points,
    short_names,
    thinned,
    zero_line,
)
from .style import COLOURS, DASHES

_FILLS = ["0.88", COLOURS[5], COLOURS[1]]  # From light to dark, so they also differ in grey.
_WORDS = dict(zip(SITUATIONS, [("fold", "check", "bet"), ("fold", "call", "raise")], strict=True))
_MAX_BARS = 13  # A small game has a strength for each rank.
MOST_ROWS = 36
MOST_PANELS = 6
_NEEDED = ["rule", "state", "action", "decisions", "observed", "nash", "fitted"]


def profit_against_hands_won(
    table: pd.DataFrame, ax: Axes | None = None, *, hue: str | None = "confidence"
) -> Axes:
    """Draw each player by its share of hands won and its profit, with 95% intervals.

    Parameters
    ----------
    table
        From `rank`.
    ax
        The axes to draw on, by default new ones. They are returned.
    hue
        A trait or `type`, for the colours.
    """
    by = payoff_in(table)
    check(table, "rank(results)", [by, "hands_won"], ["cell", "replicate"])
    with canvas(table, ax) as ax:
        table = table.iloc[thinned(table, ax)]
        colours, size = colours_by(table, hue, ax), 10 if len(table) <= 100 else 4
        points(ax, ends(table, "hands_won"), ends(table, by), colours, size, 0.5)
        zero_line(ax)
        ax.set(xlabel="Hands won (%)", ylabel=measure_label(table, by))
    return ax


def actions(
    table: pd.DataFrame,
    ax: Axes | None = None,
    *,
    player: int | None = None,
    situation: str = SITUATIONS[1],
    game: str | Game | None = None,
) -> Axes:
    """Draw one player's exact chance of each action, by hand strength.

    Parameters
    ----------
    table
        `results.curves`.
    ax
        The axes to draw on, by default new ones. They are returned.
    player
        An `id`, as `rank` and `results.players` give it.
    situation
        `"facing a bet"` or `"first to act"`: on the river in hold'em, and in the first round of a
        small game.
    game
        A small game, whose cards then name the bars: its name, or an experiment's `played_game`.
    """
    check(table, "results.curves", ["id", "situation", "strength", *ACTION_COLUMNS], ["cell"])
    if situation not in SITUATIONS:
        raise unknown("situation", situation, SITUATIONS)
    table = table[table["situation"] == situation]
    ids = table["id"].unique()
    if (player is None and len(ids) != 1) or (player is not None and player not in list(ids)):
        raise InputError(
            f"Choose a player by its id, from {ids.min()} to {ids.max()}, as in "
            'player=rank(results)["id"][0]. Curves are kept for the first 500 players.'
            if len(ids)
            else f"The table has no rows for {situation!r}."
        )
    table = table if player is None else table[table["id"] == player]
    check(table, "results.curves", [], ["replicate"])
    chances = table.groupby("strength")[ACTION_COLUMNS].mean()
    played = game_named(game) if isinstance(game, str) else game
    cards = card_names(played, situation) if played else {}
    cards = cards if {*cards} == {*chances.index} else {}  # It was played with another deck.
    with canvas(table, ax, 2.2) as ax:
        tops, few = chances.cumsum(axis=1), len(chances) <= _MAX_BARS
        places = np.arange(len(chances)) if few else chances.index
        for action, word, fill in zip(ACTION_COLUMNS, _WORDS[situation], _FILLS, strict=True):
            if action == "fold" and situation == SITUATIONS[0] and not chances[action].any():
                continue
            bottom = tops[action] - chances[action]
            if few:
                ax.bar(places, chances[action], 0.7, bottom, color=fill, label=word)
            else:
                ax.fill_between(places, bottom, tops[action], color=fill, lw=0, label=word)
        if few:
            ax.set_xticks(places, [cards.get(u, f"{u:.2g}") for u in chances.index])
        else:
            ax.set_xlim(0, 1)
        legend_above(ax)
        ax.set(
            ylim=(0, 1), xlabel="Card" if cards else "Hand strength", ylabel=f"Chance, {situation}"
        )
    return ax


def policy(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a small game's policy against one trait, with the chances of `nash` at the right.

    Each point in the betting has a panel, and each card a line: the chance to bet, or else not to
    fold. Of many such points the first six are drawn, so choose rows to see others.

    Parameters
    ----------
    table
        From `solve(game, player, over=trait)`.
    ax
        The axes to draw on, by default new ones. They are returned, or the last of several.
    """
    source = 'solve("kuhn", "rule=qre", over="precision")'
    check(table, source, ["state", "action", "probability", "player_probability"])
    if (trait := table.columns[0]) == "value":
        raise InputError(f"This figure needs a trait that varies, as in {source}.")
    rows = table[table["action"].isin(["bet", "fold"])]
    rows = rows[~rows.duplicated([trait, "state"], keep="last")].copy()  # A bet says more.
    folds, chances = rows["action"] == "fold", ["probability", "player_probability"]
    rows.loc[folds, chances] = 1 - rows.loc[folds, chances]
    rows[["card", "before"]] = rows["state"].str.extract(r"(\w+):? ?(.*)")
    rows = rows.iloc[np.argsort(rows["before"].str.contains("/"), kind="stable")]
    rows["after"] = rows["before"].replace("", "the deal")
    points = rows["after"].unique()
    rows = rows[rows["after"].isin(points[:MOST_PANELS])]
    cards, axes = list(rows["card"].unique()), []
    for panel, own in panels_for(rows, ax, ["after"]):
        for card, line in own.groupby("card", sort=False):
            place, last = cards.index(card), line.iloc[-1]
            colour, dashes = COLOURS[place % len(COLOURS)], DASHES[place // len(COLOURS)]
            panel.plot(line[trait], line["player_probability"], dashes, color=colour, label=card)
            if last.get("reached", True):
                edge = {"transform": panel.get_yaxis_transform(), "clip_on": False}
                panel.plot(1.02, last["probability"], "<", color=colour, **edge)  # type: ignore[arg-type]
        if np.ptp(np.diff(own[trait].unique())) > 1e-6:
            panel.set_xscale("symlog", linthresh=1, linscale=0.5)
            panel.xaxis.set_major_formatter("{x:g}")
        does = "stay in" if own["action"].iloc[-1] == "fold" else "bet"
        panel.set(ylim=(-0.03, 1.03), xlabel=header(trait), ylabel=f"Chance to {does}")
        panel.margins(x=0)
        axes.append(panel)
    axes[-1].plot([], [], "<", color="0.4", label="nash")
    some = f"The first {MOST_PANELS} of {len(points)} points in the betting"
    legend_of(axes, some if len(points) > MOST_PANELS else "")
    return axes[-1]


def frequencies(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw observed, equilibrium and fitted play in a small game, with 95% intervals.

    A state's check or call is left out, as the rest. Of many states, those met most are drawn.

    Parameters
    ----------
    table
        From `fit(..., table="states")`.
    ax
        The axes to draw on, by default new ones. They are returned.
    """
    check(table, 'fit(decisions, game="kuhn", table="states")', _NEEDED)
    rows = table.drop_duplicates(["state", "action"]).reset_index(drop=True)
    rows = rows[~(rows["state"].duplicated(keep=False) & rows["action"].isin(["check", "call"]))]
    cut = len(rows) > MOST_ROWS
    rows = rows.nlargest(MOST_ROWS, "decisions").sort_index()
    places = np.arange(len(rows))
    with canvas(table, ax, 0.9 + 0.19 * len(rows)) as ax:
        points(ax, ends(rows, "observed"), places, "black", 16, label="Observed")
        bar = {"markersize": 10, "markeredgewidth": 1.6, "zorder": 1}
        ax.plot(rows["nash"], places, "|", color=COLOURS[1], label="Equilibrium", **bar)  # type: ignore[arg-type]
        rules = table.dropna(subset="fitted").groupby("rule", sort=False)
        styles = zip(MARKERS[1:], [COLOURS[0], *COLOURS[2:]], strict=True)
        for (rule, own), (marker, colour) in zip(rules, styles, strict=False):
            fitted = rows[["state", "action"]].merge(own, how="left")["fitted"]
            label = f"Fitted {short_names([rule], 16)[0]}"
            ax.plot(fitted, places + 0.3, marker, color=colour, fillstyle="none", label=label)
        ax.set_yticks(places, rows["state"] + " → " + rows["action"])
        ax.set(xlim=(-0.04, 1.04), ylim=(len(rows) - 0.3, -0.6))
        ax.set_xlabel("Share of decisions" + (",\nin the states met most" if cut else ""))
        legend_above(ax, 2)
    return ax
