"""The settings in the sidebar: the served experiment, with whatever the user has changed."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ...agents.errors import InputError, quietly
from ...agents.mood import MOOD_TRAITS
from ...agents.rule import Rule
from ...agents.rules import RULES
from ...agents.traits import Trait, format_number
from ...analysis.tables.layout import header
from ...model import checkpoint
from ...model.evolution import UPDATES
from ...model.games import GAMES
from ...model.pairing.networks import NETWORKS
from ...model.pairing.schedule import PAIRINGS
from ...model.settings.distributions import Distribution
from ...model.settings.own_model import parameters_of
from ...model.settings.run import DEFAULT_GRID, Evolution
from ...model.settings.types import MAX_PLAYERS
from ...runs import Experiment

NO_EVOLUTION = "none"
# More can be typed in.
SLIDER_PLAYERS = 300
SLIDER_SCALE = 200  # of a mood's half-life and swing

#: What `settings.vue` draws: a key, a label and a value, with choices or a slider's range.
Control = dict[str, Any]


def default_experiment() -> Experiment:
    """Return a drawn population, so that every control has an effect, in rounds short to play."""
    spread = {"confidence": (0, 0.2), "risk_appetite": (0, 0.2), "bluff": (0.1, 0.1)}
    traits = {trait: {"mean": mean, "sd": sd} for trait, (mean, sd) in spread.items()}
    return Experiment(rounds=1000, hands=100, population={"size": 40, **traits})


def first_run(experiment: Experiment) -> tuple[Experiment, list[str]]:
    """Return the first replicate of the first cell as an experiment, and notes that say so."""
    cell, notes = experiment.cells[0], []
    if len(experiment.cells) > 1:
        notes.append(f"This is the first of {len(experiment.cells):,} cells: {cell.label}.")
    if cell.replicates > 1:
        notes.append(f"This is the first of {cell.replicates:,} replicates.")
    with quietly():
        keys = cell.settings.to_dict() | {"exploitability": False}  # The page does not show it.
        return Experiment(cell.settings.files.fresh(), **keys), notes


def _default_grid(base: Experiment) -> dict[str, Any]:
    """Return the change that keeps the default grid, whose place other players would take."""
    sources = base.roster, base.players, base.grid, base.population, base.types
    return {"grid": DEFAULT_GRID} if all(source is None for source in sources) else {}


@dataclass(frozen=True, eq=False)
class Draft:
    """`edits` holds controls' values as they were typed. What is not in it stays as in `base`."""

    base: Experiment
    edits: Mapping[str, str] = dataclasses.field(default_factory=dict)

    def edited(self, key: str, value: object) -> "Draft":
        """Return the draft with one control changed. A value that is not on offer is ignored."""
        control = next((c for c in self.controls() if c["key"] == key), None)
        if control is None or ("choices" in control and value not in control["choices"]):
            return self
        return Draft(self.base, {**self.edits, key: str(value).strip()})

    def with_player(self, player: Mapping[str, Any]) -> "Draft":
        """Return the draft with one more listed player, in place of any of the same name."""
        base, name = self.base, player["name"]
        kept = [p for p in base.players or () if not isinstance(p, dict) or p.get("name") != name]
        with quietly():
            changes = {"players": [*kept, dict(player)], **_default_grid(base)}
            return dataclasses.replace(self, base=base.replace(changes))

    @functools.cached_property
    def outcome(self) -> Experiment | InputError:
        """The experiment that the controls describe, or what is wrong with them."""
        try:
            with quietly():
                experiment = self.base.replace(self._changes())
                if experiment.own_model:  # Its own set-up may refuse them too.
                    checkpoint.begin(experiment, 0)
                return experiment
        except InputError as error:
            return error

    def controls(self) -> list[Control]:
        """Return the controls that matter under the present choices."""
        base = self.base
        sessions = base.cells[0].settings.design.sessions or self._rule.memory is not None
        return [
            self._choice("game", "Game", base.game, GAMES),
            self._choice("rule", "Rule", base.rule, RULES),
            *self._population(),
            *self._meetings(),
            *self._parameters(),
            self._control("hands", "Hands a round", base.hands),
            *([self._control("session", "Hands a session", base.session)] if sessions else []),
            self._control("rounds", "Rounds", base.rounds),
            self._control("seed", "Seed", base.seed),
        ]

    def _population(self) -> Iterator[Control]:
        population = self.base.initial_population
        label = f"Players added to {len(population.listed):,}" if population.listed else "Players"
        most = min(max(SLIDER_PLAYERS, 2 * population.drawn), MAX_PLAYERS)
        yield self._slider(
            "population.size", label, population.drawn, 0 if population.listed else 2, most, 1
        )
        for name, trait in self._traits.items() if self._draws else ():
            if self.base.types and all(name in own for own in self.base.types.values()):
                continue  # Every type has its own.
            if name in MOOD_TRAITS and trait.high > SLIDER_SCALE:
                trait = Trait(trait.default, 1, SLIDER_SCALE)
            width = trait.high - trait.low
            step = min(width / 100, 0.01)
            for key, value in self._shape(name, self._traits[name]).items():
                low, high = (0, width / 2) if key == "sd" else (trait.low, trait.high)
                label = f"{header(name)} {'spread' if key == 'sd' else key}"
                yield self._slider(f"population.{name}.{key}", label, value, low, high, step)

    def _meetings(self) -> Iterator[Control]:
        base, network = self.base, self.base.used_network
        pairing = self._choice("pairing", "Pairing", base.pairing, PAIRINGS)
        if "pair" not in base.hooks:
            yield pairing
        if pairing["value"] == "network" and network.file is None:
            yield (kind := self._choice("network.kind", "Network", network.kind, NETWORKS))
            yield self._slider("network.degree", "Degree", network.degree, 2, 20, 2)
            if kind["value"] == "small-world":
                yield self._slider("network.rewiring", "Rewiring", network.rewiring, 0, 1, 0.01)
        evolution = base.evolution or Evolution()
        update = evolution.update if base.evolution else NO_EVOLUTION
        if "evolve" in base.hooks and not base.evolution:
            return
        yield self._choice("evolution.update", "Evolution", update, [NO_EVOLUTION, *UPDATES])
        update = self.edits.get("evolution.update", update)
        if update == "ruin":
            yield self._control("bankroll", "Bankroll", base.bankroll)
        if update != NO_EVOLUTION:
            yield self._slider("evolution.selection", "Selection", evolution.selection, 0, 10, 0.1)
            for trait in evolution.by_trait or [""]:
                key, sd = f"evolution.mutation.{trait}".rstrip("."), evolution.mutation_of(trait)
                yield self._slider(key, header(f"{trait}_mutation".lstrip("_")), sd, 0, 0.2, 0.005)

    def _parameters(self) -> Iterator[Control]:
        values = parameters_of(self.base.own_model) | (self.base.parameters or {})
        for name, value in values.items():
            if not isinstance(value, bool):
                yield self._control(f"parameters.{name}", header(name), value)

    def _changes(self) -> dict[str, Any]:
        """Return the edits of the controls on show, as changes to the base."""
        base, shown = self.base, {control["key"] for control in self.controls()}
        edits = {key: value for key, value in self.edits.items() if key in shown}
        changes: dict[str, Any] = {}
        if not self._draws:
            edits.pop("population.size", None)
            changes["population"] = changes["types"] = None
        else:
            given = base.population or {}
            keys = ("size", "rule", "correlation", *self._traits)  # Another rule may have fewer.
            population = {k: v for k, v in given.items() if k in keys or base.types}
            changes["population"] = population
            for name, trait in self._traits.items():
                if any(key.startswith(f"population.{name}.") for key in edits):
                    population[name] = self._shape(name, trait)
            changes |= _default_grid(base)
        if edits.get("evolution.update") == NO_EVOLUTION:
            del edits["evolution.update"]
            changes["evolution"] = None
        return changes | edits

    @property
    def _draws(self) -> bool:
        population = self.base.initial_population
        return (
            not population.listed or self.edits.get("population.size", str(population.drawn)) != "0"
        )

    @property
    def _rule(self) -> Rule:
        """The rule of the drawn players."""
        own = (self.base.population or {}).get("rule")
        chosen = None if own else RULES.get(self.edits.get("rule", ""))
        return chosen or self.base.reader.rule_for(own)

    @property
    def _traits(self) -> dict[str, Trait]:
        """The drawn players' traits, with those of mood that the experiment uses."""
        rule, used = self._rule, self.base.initial_population.mood_traits
        return rule.traits | {
            name: rule.mood_traits[name] for name in used if name in rule.mood_traits
        }

    def _shape(self, name: str, trait: Trait) -> dict[str, float]:
        """Return the base's mean and spread of a trait, or its ends if it is uniform."""
        with quietly():
            drawn = Distribution(name, trait, (self.base.population or {}).get(name, trait.default))
        if drawn.sd:
            return {"mean": drawn.mean, "sd": drawn.sd}
        if drawn.varies:
            return {"low": drawn.low, "high": drawn.high}
        return {"mean": drawn.low, "sd": 0.0}

    def _control(self, key: str, label: str, value: Any) -> Control:
        text = format_number(value) if isinstance(value, float) else str(value)
        return {"key": key, "label": label, "value": self.edits.get(key, text)}

    def _choice(self, key: str, label: str, value: str, choices: Iterable[str]) -> Control:
        return self._control(key, label, value) | {"choices": [*dict.fromkeys([*choices, value])]}

    def _slider(
        self, key: str, label: str, value: float, low: float, high: float, step: float
    ) -> Control:
        return self._control(key, label, value) | {"min": low, "max": high, "step": step}
