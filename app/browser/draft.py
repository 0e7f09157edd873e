"""The settings in the sidebar: an experiment, with whatever the user has changed."""

import contextlib
import dataclasses
import functools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ...agents.errors import InputError, quietly
from ...model import checkpoint
from ...model.games.small import GAME_KEYS
from ...model.progress import SOLVING, Abandoned, watched
from ...model.settings.run import DEFAULT_GRID
from ...model.solvers.strategies import packed_strategy
from ...runs import Experiment
from .controls import GROUPS, NO_EVOLUTION, Controls
from .live import Live

T = TypeVar("T")

_SUBJECT = re.compile(r"^(?:[\w.]+: )*(?!There )(?:[\w.]+ (?:= \S+ )?)?(?:should|must) ")
_BOUND = re.compile(r"(less|greater) than or equal to (\d+)")
_PLAINER = {"less": "at most", "greater": "at least"}
_ADVICE = re.compile(r", or turn duplicate play off| To test one player .*")  # not for this page
_UNDRAWN = "These are set for drawn players. Add some above: those that are listed keep their own."


def unless_solving(work: Callable[[], T]) -> T | None:
    """Return the result of some work, or None at once if it must first solve a strategy."""

    def refuse(task: str, share: float) -> None:
        if task == SOLVING:
            raise Abandoned

    with contextlib.suppress(Abandoned), watched(refuse):
        return work()
    return None


@dataclass(frozen=True, eq=False)
class Draft:
    """`edits` holds controls' values as typed, latest last. All else stays as in `base`."""

    base: Experiment
    edits: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def edited(self, key: str, value: object) -> "Draft":
        """Return the draft with one control changed. A value that is not on offer is ignored."""
        control = next((c for c in self.controls if c.key == key), None)
        if control is None or (control.choices and value not in control.choices):
            return self
        return Draft(self.base, {**self._without(key).edits, key: str(value).strip()})

    def with_player(self, player: Mapping[str, Any], instead_of: str) -> "Draft":
        """Return the draft with one more listed player, and without any of either name."""
        base, gone = self.base, (player["name"], instead_of)
        kept = [
            p for p in base.players or () if not (isinstance(p, dict) and p.get("name") in gone)
        ]
        with quietly():
            changes = {"players": [*kept, dict(player)], **_default_grid(base)}
            return dataclasses.replace(self, base=base.replace(changes))

    @functools.cached_property
    def controls(self) -> Controls:
        return Controls(self.base, self.edits)

    @property
    def outcome(self) -> Experiment | InputError | None:
        """The experiment or what is wrong with it, or None if telling would take solving."""
        return unless_solving(lambda: self._outcome)

    def begin(self) -> Live:
        """Return a new run. This may take a minute, if a strategy must be solved."""

        def begin() -> Live:
            if isinstance(outcome := self._outcome, InputError):
                raise outcome
            _ = outcome.strategies  # Made in a round, they could not be given up.
            return Live(outcome)

        if live := unless_solving(begin):
            return live
        # Not from within the settings: Python 3.11 locks a cached property for all instances.
        packed_strategy(self.controls.game.with_stack(self._values().get("stack", self.base.stack)))
        return begin()

    @functools.cached_property
    def errors(self) -> dict[str, str]:
        """What to say under each box that is at fault, by key."""
        if not isinstance(error := self.outcome, InputError):
            return {}
        shown = {control.key: control for control in self.controls}
        suspects = [key for key in reversed(list(self.edits)) if key in shown]
        for key in suspects:
            try:
                shown[key].read(self.edits[key])
            except InputError as unread:
                return {key: str(unread)} | self._without(key).errors
        # The box that the error names, or else the latest edit that causes it, or that changes it.
        named = next((key for key in shown if re.match(rf"{re.escape(key)}[ :]", str(error))), None)
        rests = {key: self._without(key) for key in suspects}
        causes = [key for key, rest in rests.items() if str(rest.outcome) != str(error)]
        causes.sort(key=lambda key: (key != named, isinstance(rests[key].outcome, InputError)))
        return {named or causes[0]: _plain(str(error))} | rests[causes[0]].errors if causes else {}

    def sidebar(self) -> list[dict[str, Any]]:
        """Return what `settings.vue` draws: groups of controls, of which the first has no name."""
        groups: dict[str, list[dict[str, Any]]] = {name: [] for name in ("", *self.controls.groups)}
        for control in self.controls:
            text = self.edits.get(control.key, control.text())
            groups[control.group].append(
                {name: getattr(control, name) for name in ("key", "label", "choices", "slider")}
                | {"value": text, "position": control.position(text) if control.slider else None}
                | {"switch": isinstance(control.given, bool), "error": self.errors.get(control.key)}
            )
        return [
            {"name": name, "hint": GROUPS.get(name) if some else _UNDRAWN, "controls": some}
            for name, some in groups.items()
        ]

    @functools.cached_property
    def _outcome(self) -> Experiment | InputError:
        try:
            with quietly():
                experiment = self.base.replace(self._changes())
                if experiment.own_model:  # Its own set-up may refuse them too.
                    checkpoint.begin(experiment, 0)
                return experiment
        except InputError as error:
            return error

    def _without(self, key: str) -> "Draft":
        return Draft(self.base, {other: text for other, text in self.edits.items() if other != key})

    def _values(self) -> dict[str, Any]:
        """Return the values of the controls on show, where they differ from the base's."""
        typed = [(c, c.read(self.edits[c.key])) for c in self.controls if c.key in self.edits]
        return {control.key: value for control, value in typed if value != control.given}

    def _changes(self) -> dict[str, Any]:
        base, controls, values = self.base, self.controls, self._values()
        changes: dict[str, Any] = dict.fromkeys(GAME_KEYS.keys() - dict(controls.game.keys).keys())
        if not controls.draws:
            values.pop("population.size", None)
            changes["population"] = changes["types"] = None
        else:
            keys = ("size", "rule", "correlation", *controls.traits)  # Another rule may have fewer.
            given = (base.population or {}).items()
            changes["population"] = {k: v for k, v in given if k in keys or base.types} | {
                name: controls.shape(name)
                for name in controls.traits
                if any(key.startswith(f"population.{name}.") for key in values)
            }
            if base.population is None and not changes["population"]:
                del changes["population"]
            changes |= _default_grid(base)
        if values.get("evolution.update") == NO_EVOLUTION:
            del values["evolution.update"]
            changes["evolution"] = None
        for key in [key for key in values if key.startswith("benchmarks.")]:
            name, marks = (
                key.removeprefix("benchmarks."),
                changes.get("benchmarks", base.benchmarks),
            )
            changes["benchmarks"] = (
                [*marks, name] if values.pop(key) else [m for m in marks if m != name]
            )
        return changes | values


def _default_grid(base: Experiment) -> dict[str, Any]:
    """Return the change that keeps the default grid, whose place other players would take."""
    sources = base.roster, base.players, base.grid, base.population, base.types
    return {"grid": DEFAULT_GRID} if all(source is None for source in sources) else {}


def _plain(message: str) -> str:
    """Return an error about a key as it reads under that key's box."""
    message = _ADVICE.sub("", _SUBJECT.sub("Must ", message))
    return _BOUND.sub(lambda bound: f"{_PLAINER[bound[1]]} {int(bound[2]):,}", message)
