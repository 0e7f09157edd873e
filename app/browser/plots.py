"""The page's figures, each as the address of an SVG image."""

import base64
import functools
import io
import threading
from collections.abc import Callable
from typing import Concatenate, ParamSpec

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator
from numpy.typing import NDArray

from ...agents.mood import MOOD_TRAITS, REACTIONS
from ...agents.player import Player
from ...agents.traits import TRAITS
from ...analysis.figures.style import COLOURS, COLUMN_WIDTH, DIVERGING, styled
from ...analysis.tables.layout import header
from ...model.games.game import Game
from ...model.queries.curves import ACTION_COLUMNS, SITUATIONS, action_curves
from .live import Live
from .network import is_grid

HEIGHT = 2.9  # inches
MAX_SHAPES = 1500  # More points or links than this are drawn as pixels.
GREY = "#8a8a8a"

Arguments = ParamSpec("Arguments")
# Matplotlib's settings and fonts belong to the process, and each tab has its own threads.
_DRAWING = threading.Lock()


def _image(draw: Callable[Concatenate[Figure, Arguments], None]) -> Callable[Arguments, str]:
    """Give a function a figure to draw on. Margins are fixed: fitting them doubles the time."""

    def image(*arguments: Arguments.args, **keys: Arguments.kwargs) -> str:
        with _DRAWING, styled():
            matplotlib.rcParams["svg.fonttype"] = "none"  # The browser sets text faster.
            figure, file = Figure(figsize=(COLUMN_WIDTH, HEIGHT)), io.BytesIO()
            draw(figure, *arguments, **keys)
            figure.savefig(file, format="svg", dpi=200, transparent=True, metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()

    return functools.update_wrapper(image, draw)


def profits(live: Live) -> NDArray[np.float64]:
    """Return the profit of each player of the last round: so far, or if they change, in it."""
    table = live.ranking()
    if table is None or _changes(live):
        return np.array([agent.profit for agent in live.agents])
    return np.asarray(table.sort_values("id")["profit"], float)


def _changes(live: Live) -> bool:
    return live.model.dealer.design.unit == "replicate"


def trait_values(live: Live, trait: str) -> NDArray[np.float64]:
    """Return a trait of each player of the last round, NaN where it has none."""
    return np.array([player.traits.get(trait, np.nan) for player in live.players])


@_image
def trait_map(figure: Figure, live: Live, x: str, y: str, index: int | None) -> None:
    """The players by two traits. A third sets the size, so that a grid's players all show."""
    axes = figure.add_axes((0.2, 0.14, 0.57, 0.79), xlabel=header(x), ylabel=header(y))
    axes.locator_params(nbins=4)
    sizes = np.ones(len(live.lines))
    for third in (trait for trait in live.model.observer.traits if trait not in (x, y)):
        values = trait_values(live, third)
        if len(known := np.unique(values[~np.isnan(values)])) > 1:
            sizes = np.nan_to_num((0.6 + (values - known[0]) / np.ptp(known)) ** 2, nan=1)
            _title(axes, f"Larger points: more {header(third).lower()}")
            break
    points = np.column_stack([trait_values(live, x), trait_values(live, y)])
    _players(axes, live, points, sizes, index)


@_image
def network_map(figure: Figure, live: Live, index: int | None) -> None:
    axes = figure.add_axes((0.01, 0.03, 0.76, 0.94))
    axes.set_axis_off()
    links, places = np.asarray(live.model.schedule.links), live.places
    ends = live.positions[links[np.isin(links, places).all(axis=1)]]
    if is_grid(live.model):  # The links that wrap round would cross the whole picture.
        ends = ends[np.abs(ends[:, 0] - ends[:, 1]).max(axis=1) == 1]
    drawn = LineCollection(list(ends), colors=GREY, linewidths=0.4, zorder=0)
    drawn.set_rasterized(len(ends) > MAX_SHAPES)
    axes.add_collection(drawn)
    _players(axes, live, live.positions[places], np.ones(len(live.lines)), index)


def _players(
    axes: Axes,
    live: Live,
    points: NDArray[np.float64],
    sizes: NDArray[np.float64],
    index: int | None,
) -> None:
    profit, order = np.nan_to_num(profits(live)), np.argsort(-sizes, kind="stable")
    sizes = sizes * np.clip(3000 / len(sizes), 2, 50)
    # One heavy loser must not wash out the colours of all the others.
    reach = np.quantile(np.abs(profit), 0.95) or np.abs(profit).max() or 1
    dots = axes.scatter(
        points[order, 0],
        points[order, 1],
        sizes[order],
        profit[order],
        cmap=DIVERGING,
        norm=CenteredNorm(halfrange=reach),
        edgecolors="#444444",
        linewidths=0.4 if len(sizes) <= MAX_SHAPES else 0,
        rasterized=len(sizes) > MAX_SHAPES,
    )
    if index is not None:
        (x, y), ring = points[index], (np.sqrt(sizes[index]) + 5) ** 2
        axes.scatter(x, y, ring, facecolors="none", edgecolors=COLOURS[4], lw=1.6)
    axes.margins(0.08)
    settings, figure = live.model.settings, axes.figure
    when = " in the last round" if _changes(live) else ""
    bar = figure.add_axes((0.785, 0.14, 0.025, 0.79))
    figure.colorbar(dots, bar, extend="both", ticks=MaxNLocator(5, symmetric=True))
    label = f"Profit{when} ({settings.played_game.profit_unit} a hand)"
    figure.text(0.995, 0.535, label, rotation=90, ha="right", va="center", fontsize=7)


@_image
def history(figure: Figure, live: Live, index: int | None) -> None:
    """Bankrolls above, and mean traits below."""
    above, below = (
        figure.add_axes((0.19, 0.6, 0.71, 0.33)),
        figure.add_axes((0.19, 0.14, 0.71, 0.3)),
    )
    rounds = [moment.round for moment in live.history]
    dot = "o" if len(rounds) == 1 else ""
    least, low, median, high, most = np.transpose([moment.quartiles for moment in live.history])
    above.fill_between(rounds, least, most, color=GREY, alpha=0.2, linewidth=0)
    above.fill_between(rounds, low, high, color=GREY, alpha=0.35, linewidth=0)
    above.plot(rounds, median, color="#444444", marker=dot)
    if index is not None:
        place = live.agents[index].place
        own = [next(iter(m.bankrolls[m.places == place]), np.nan) for m in live.history]
        above.plot(rounds, own, color=COLOURS[4], marker=dot)
    profit_unit = live.model.settings.played_game.profit_unit
    _title(above, f"Bankrolls ({profit_unit}): range, middle half, median", x=-0.24)
    above.yaxis.set_major_formatter(EngFormatter(sep=""))

    lines, other_scale = [], None
    # A mood that cannot change would only crowd the legend.
    traits = [t for t in live.model.observer.traits if t not in MOOD_TRAITS or _changes(live)]
    for number, trait in enumerate(traits):
        common = trait in TRAITS or trait in REACTIONS
        if not common:  # A rule's own traits may be far larger than the three.
            other_scale = other_scale or below.twinx()
        axes = below if common else other_scale or below
        means = [moment.census[f"{trait}_mean"] for moment in live.history]
        label = header(trait) if common else f"{header(trait)} (right)"
        colour = (COLOURS[:4] + COLOURS[5:])[number % (len(COLOURS) - 1)]
        style = {"color": colour, "linestyle": "-" if trait in TRAITS else "--", "marker": dot}
        lines += axes.plot(rounds, means, label=label, clip_on=False, **style)  # type: ignore[arg-type]
        # Without this the axis would zoom in until the slightest drift looked like a trend.
        room = 0.05 * max(abs(means[0]), 1)
        axes.update_datalim([(0, means[0] - room), (0, means[0] + room)])
        axes.locator_params("y", nbins=3)
    figure.legend(
        handles=lines,
        loc="center",
        bbox_to_anchor=(0.52, 0.51),
        ncols=3 if len(lines) == 3 else 2,
        handlelength=1,
        columnspacing=1,
        labelspacing=0.1,
    )
    for axes in (above, below):
        axes.set_xlim(0, max(rounds[-1], 1))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    above.locator_params("y", nbins=4)
    above.tick_params(labelbottom=False)
    below.set(xlabel="Round", ylabel="Mean trait")


@_image
def curves(figure: Figure, game: Game, player: Player) -> None:
    """A player's chances of each action, stacked, against the strength of its hand."""
    table = action_curves(game, [player])
    for row, situation in enumerate(SITUATIONS):
        axes = figure.add_axes((0.17, 0.55 - 0.41 * row, 0.79, 0.3), ylim=(0, 1), ylabel="Chance")
        _title(axes, situation.capitalize() + ("" if game.is_small else " on the river"))
        some = table[table["situation"] == situation]
        tops = some[ACTION_COLUMNS].cumsum(axis=1)
        for action, colour in zip(ACTION_COLUMNS, ("#c8c8c8", *COLOURS[:2]), strict=True):
            label = {"call": "Check or call", "raise": "Bet or raise"}.get(action, "Fold")
            strength, bottom = some["strength"], tops[action] - some[action]
            if game.is_small:
                axes.bar(strength, some[action], 0.14, bottom, color=colour, label=label)
            else:
                axes.fill_between(strength, bottom, tops[action], color=colour, lw=0, label=label)
        axes.set(xlim=(-0.1, 1.1) if game.is_small else (0, 1), yticks=[0, 0.5, 1])
        axes.tick_params(labelbottom=bool(row))
    axes.set_xlabel("Strength")
    handles = axes.get_legend_handles_labels()[0]
    figure.legend(handles=handles, loc="upper center", ncols=3, handlelength=1, borderaxespad=0)


def _title(axes: Axes, text: str, x: float = 0) -> None:
    axes.set_title(text, loc="left", x=x, y=1, pad=4)  # A given `y` spares a search for room.
