"""A methods paragraph, and the way to reproduce the results, from the manifest."""

import json
from pathlib import Path
from typing import Any

from ...agents.mood import MOOD_TRAITS, REACTIONS
from ...agents.traits import format_number
from ...model.inputs.files import stored_name
from ...model.measures import CONFIDENCE_LEVEL, MIN_UNITS
from ...model.notes import without_advice
from ...model.table import SWEPT
from ...runs.experiment import ENGINE_VERSION
from ...runs.manifest import INPUTS
from ...runs.results import Results
from ...runs.sweeps import flattened
from ..inference.cell_design import cell_designs, values_of
from ..tables.layout import one_line, words

COMMANDS = f"blufflab run {INPUTS}/experiment.toml --out rerun\nblufflab report rerun"
_MAX_LISTED = 11
_GAMES = {
    "holdem": "heads-up no-limit Texas hold'em",
    "holdem-limit": "heads-up limit Texas hold'em",
    "holdem-capped": "the capped heads-up hold'em of Chakraborty, Sarkar and Saha (2025)",
    "vajda": "Vajda's (1956) bluffing game",
    "coin-toss": "Winton's (2003) coin-toss game",
    "kuhn": "Kuhn poker",
    "leduc": "Leduc poker",
}
_GAME_KEYS = {
    "ante": "antes of {} in chips",
    "bet": "bets of {} in chips",
    "second_bet": "second-round bets of {} in chips",
    "ranks": "{} ranks",
    "suits": "{} of each rank",
    "raises": "a limit of {} on the bets and raises in a round",
}
_THEORIES = {
    "qre": "A qre player followed the logit agent quantal response equilibrium for its own traits "
    "(McKelvey and Palfrey, 1998), on the branch that starts from even chances.",
    "level-k": "A level-k player gave a logit response to the level below it, where level 0 picks "
    "evenly among the legal actions.",
}
_BIASES = {
    "cursedness": "Cursedness follows Eyster and Rabin (2005).",
    "loss_aversion": "Loss aversion follows Tversky and Kahneman (1992).",
    "probability_weighting": "Probability weights are cumulative, with Prelec's (1998) function.",
}
_PAIRINGS = {
    "round-robin": "every other player",
    "random": "one opponent drawn at random",
    "network": "its neighbours on a network",
    "own": "any opponents that the model chose",
}
_UPDATES = {"imitation": "Fermi-rule imitation", "moran": "a Moran process", "ruin": "ruin"}
_STACKS = {False: "in every hand", True: "at the start of each session, and were then carried"}
_BLUFFS = {
    False: "but only when it had nothing to call",
    True: "also when it faced a bet, so that it called with weak hands too",
}
_HOOKS = {
    "__init__": "sets itself up",
    "step": "extends each round",
    "pair": "chooses the pairs",
    "evolve": "updates the population",
    "Agent.__init__": "sets its agents up",
    "Agent.step": "lets each agent react after each round",
}
_UNITS = {"block": "blocks of deals"}


class _Study:
    """An experiment's keys in words. A swept key has all of its values."""

    def __init__(self, results: Results) -> None:
        self.results, self.cells = results, results.cells
        self.designs, self.rules = list(cell_designs(results)), {*results.players["rule"].unique()}
        swept = tuple(f"{key}." for key in results.swept)
        fixed = flattened(results.manifest["experiment"])
        self.keys = {k: _said(v, "and") for k, v in fixed.items() if not k.startswith(swept)}
        self.keys |= {key: self.fact(SWEPT + key) for key in results.swept}
        self.sampling = results.manifest["experiment"].get("sampling") or {}
        self.ranges = flattened(self.sampling.get("ranges", {}))
        self.keys |= {key: f"{low} to {high}" for key, (low, high) in self.ranges.items()}

    def fact(self, column: str, names: dict[Any, str] | None = None) -> str:
        values = [value for value in self.cells[column].unique().tolist() if value != ""]
        return _said([names.get(v, v) for v in values] if names else values, "or")

    def within(self, section: str, *left_out: str) -> str:
        """Return the keys of a section, as in "degree 4; rewiring 0.1"."""
        inner = {
            k.removeprefix(f"{section}."): v
            for k, v in self.keys.items()
            if k.startswith(f"{section}.")
        }
        groups: dict[str, list[str]] = {}
        for key, value in inner.items():
            name, _, parameter = key.partition(".")
            if name not in left_out:
                said = value if parameter in ("", "distribution") else f"{words(parameter)} {value}"
                groups.setdefault(name, []).append(said)
        told = [f"{words(name)} {', '.join(parts)}" for name, parts in groups.items()]
        if section in self.results.swept:
            told.insert(0, "varied by cell")
        return f" ({'; '.join(told)})" if told else ""


def methods(results: Results) -> str:
    """Return a paragraph that says what was simulated and how it was measured."""
    study, manifest = _Study(results), results.manifest
    software = f"blufflab {manifest['versions']['blufflab']} (engine {manifest['engine_version']})"
    stack = ""
    if (study.cells["game"] == "holdem").any():
        carried = {design.carry_stacks for design in study.designs if design.game == "holdem"}
        when = _said([_STACKS[kept] for kept in sorted(carried)], "or")
        stack = f" No-limit stacks were {study.keys['stack']} big blinds {when}."
    sentences = [
        f"We simulated {study.fact('game', _GAMES)} with {software}.{stack}",
        *_game_keys(study),
        *_players(study),
        *_play(study),
        *_sessions(study),
        *_solver(study),
        *_own_model(study),
        *_sweep(study),
        *_statistics(study),
        without_advice(results.unfinished or ""),
    ]
    return one_line(" ".join(filter(None, sentences)))


def _game_keys(study: _Study) -> list[str]:
    told = [text.format(study.keys[key]) for key, text in _GAME_KEYS.items() if key in study.keys]
    some = "The game" if study.cells["game"].nunique() == 1 else "Where it applies, the game"
    return [f"{some} was changed to have {_said(told, 'and')}."] if told else []


def _players(study: _Study) -> list[str]:
    given = {key.partition(".")[0] for key in study.keys}
    sources = {
        "roster": f"the roster {study.keys.get('roster')}",
        "players": "a list",
        "grid": f"every combination of a grid{study.within('grid')}",
        "population": f"{study.fact('drawn')} random draws, truncated to each trait's range"
        + study.within("population", "size"),
    }
    given |= {"population"} if "types" in given else set()
    origin = [text for key, text in sources.items() if key in given] or ["the default grid"]
    sentences = [
        f"The {study.fact('players')} players came from {_said(origin, 'and')}.",
        f"Unless given another, they decided by the {study.keys['rule']} rule.",
        *_bluffs(study),
        *_theories(study),
    ]
    sentences[1:1] = _types(study)
    if marks := list(dict.fromkeys(name for design in study.designs for name in design.benchmarks)):
        plural = "s" if len(marks) > 1 else ""
        some = "" if study.cells["benchmarks"].nunique() == 1 else ", where the cell has them"
        sentences.append(f"Each also played the benchmark{plural} {_said(marks, 'and')}{some}.")
    if "ideal" in marks:
        sentences.append(f"Ideal was the unbiased player of the {study.keys['rule']} rule.")
    return sentences


def _bluffs(study: _Study) -> list[str]:
    calls = sorted(values_of(study.results, "bluff_calls").unique())
    when = _said([_BLUFFS[kind] for kind in calls], "or, in other cells,")
    sentences = [
        "A player whose hand's strength was below 0.5 acted, with the chance given by its bluff, "
        f"as if that strength were one minus the true one, {when}."
    ]
    if own := [rule for rule in ("equilibrium", *_THEORIES) if rule in study.rules]:
        sentences.append(
            f"Under the {_said(own, 'or')} rule, bluff was instead the share of such hands' checks "
            "that became bets, or if negative, of their bets that became checks."
        )
    return sentences


def _theories(study: _Study) -> list[str]:
    sentences = [text for rule, text in _THEORIES.items() if rule in study.rules]
    if sentences or "utility" in study.rules:  # A user's rule may have traits of these names.
        sentences += [_BIASES[t] for t in study.results.manifest["traits"] if t in _BIASES]
    return sentences


def _types(study: _Study) -> list[str]:
    if not (names := study.results.manifest["types"]):
        return []
    told = [f"{name}{study.within(f'types.{name}')}" for name in names]
    return [f"Their types were {_said(told, 'and')}."]


def _network(study: _Study) -> str:
    """Return the network's keys, without those that its kind ignores."""
    networks = [design.network for design in study.designs if design.network]
    drawn = [network.kind for network in networks if network.file is None]
    idle = [
        *([] if "small-world" in drawn else ["rewiring"]),
        *([] if drawn else ["kind", "degree"]),
    ]
    return study.within("network", *idle) if networks else ""


def _play(study: _Study) -> list[str]:
    cells, rounds = study.cells, study.fact("rounds")
    sentences = [
        f"In {'the one round' if rounds == '1' else f'each of {rounds} rounds'}, each player met "
        f"{study.fact('pairing', _PAIRINGS)}{_network(study)} for {study.fact('hands')} hands."
    ]
    played = ~cells["exact"]
    for chosen, text in (
        (cells["exact"], "winnings were exact expected values, and no cards were dealt."),
        (played & cells["duplicate"], "every deal was played twice, with the seats swapped."),
        (played & ~cells["duplicate"], "every hand had a fresh deal, and seats alternated."),
    ):
        if chosen.any():
            sentences.append(text.capitalize() if chosen.all() else f"In some cells {text}")
    if any(design.update and "evolve" not in design.hooks for design in study.designs):
        idle = ["selection"] if set(cells["update"]) <= {"", "ruin"} else []
        sentences.append(
            f"After each round the population evolved by {study.fact('update', _UPDATES)}"
            f"{study.within('evolution', 'update', *idle)}, "
            f"from bankrolls of {study.keys['bankroll']}."
        )
        if any(design.carry_stacks and design.update != "ruin" for design in study.designs):
            sentences.append(f"Fitness was winnings per {study.results.manifest['fitness']}.")
        named = [bool(design.evolution.by_trait) for design in study.designs if design.evolution]
        if any(named):
            some = "Other" if all(named) else "Where a cell named the traits that mutate, other"
            sentences.append(f"{some} traits did not mutate.")
    return sentences


def _sessions(study: _Study) -> list[str]:
    if not (played := [design for design in study.designs if design.session]):
        return []
    length = _said(list(dict.fromkeys(design.session for design in played)), "or")
    some = "Hands" if len(played) == len(study.designs) else "In some cells hands"
    sentences = [
        f"{some} were played in sessions of {length}, shorter where a round ended first, and any "
        "mood or memory started afresh in each."
    ]
    if any(design.duplicate for design in played):
        sentences.append("The second playing of a deal was in a session of its own.")
    if any(design.carry_stacks for design in played):
        sentences.append("With stacks carried, a session ended as soon as a player was broke.")
    if not REACTIONS.keys().isdisjoint(traits := study.results.manifest["traits"]):
        half_life, swing = (
            "each player's own" if name in traits else format_number(MOOD_TRAITS[name].default)
            for name in ("half_life", "swing")
        )
        sentences.append(
            "A mood moved confidence and risk appetite by the hyperbolic tangent of discounted "
            f"winnings (half-life in hands: {half_life}; swing in {study.fact('profit_unit')}: "
            f"{swing})."
        )
    if "learning_rate" in traits or any("learner" in design.benchmarks for design in played):
        sentences.append("The learner adapted by reinforcement, from its own results alone.")
    return sentences


def _solver(study: _Study) -> list[str]:
    manifest, sentences = study.results.manifest, []
    if "bayesian" in study.rules:
        given = "the experiment's" if "candidates" in study.keys else "twelve biased"
        sentences.append(
            f"The Bayesian player chose among best responses to {given} candidates, and the "
            "solver's strategy, by Bayesian policy reuse (Rosman, Hawasly and Ramamoorthy, 2016)."
        )
    if strategies := manifest["strategies"]:
        hashes = _said([f"{name}: {sha256[:12]}" for name, sha256 in strategies.items()], "and")
        sentences.append(
            "The solver approximates an equilibrium, by CFR+ on a game with bands of hands and a "
            f"few sizes of bet (SHA-256 of its strategy in {hashes})."
        )
    if manifest["exploitability"] and any(f.profit_unit == "big blinds" for f in study.designs):
        sentences.append(
            "Exploitability in hold'em is a lower bound: what an exploiter won from the player on "
            "fresh deals. It played a best response from a banded game and, where a pilot favoured "
            "that, local best response (Lisý and Bowling, 2017) from the turn or the river on."
        )
    return sentences


def _own_model(study: _Study) -> list[str]:
    sentences = []
    for name, hooks in {
        design.model: design.hooks for design in study.designs if design.model
    }.items():
        does = _said([_HOOKS[hook] for hook in hooks] or ["only records more"], "and")
        sentences.append(f"Our subclass of the model, {name}, {does}.")
    if sentences:
        sentences.append(f"Its code is in {study.keys['model']}{study.within('parameters')}.")
    if any("evolve" in design.hooks and design.update for design in study.designs):
        sentences.append(f"It was given settings for evolution{study.within('evolution')}.")
    if any(design.changed_by_user for design in study.designs):
        sentences.append(
            "It could add, remove or change players, and tables give the traits of each one's "
            "first round."
        )
    return sentences


def _sweep(study: _Study) -> list[str]:
    results, sentences = study.results, []
    sampling, ranges = study.sampling, study.ranges
    crossed = [f"{words(key)} ({study.keys[key]})" for key in results.swept if key not in ranges]
    parts = [f"varied {_said(crossed, 'and')}"] if crossed else []
    if ranges:
        scales = dict.fromkeys(results.manifest["experiment"].get("log", ()), " on a log scale")
        drawn = [f"{words(key)} from {study.keys[key]}{scales.get(key, '')}" for key in ranges]
        method = "a Sobol design" if sampling["method"] == "sobol" else "a Latin hypercube"
        parts.append(f"sampled {_said(drawn, 'and')} by {method} of size {sampling['size']}")
    if parts:
        sentences.append(f"The {len(study.cells):,} cells {', and '.join(parts)}.")
    runs, redrawn = study.fact("replicates"), study.fact("redrawn")
    each = " of each cell" if parts else ""
    seed = study.fact("seed", {seed: str(seed) for seed in study.cells["seed"].tolist()})
    if runs == "1":
        return [*sentences, f"There was one run{each}, from seed {seed}."]
    afresh = f", each drawing its own {redrawn}" if redrawn else ""
    return [*sentences, f"There were {runs} replicates{each}{afresh}, from seed {seed}."]


def _statistics(study: _Study) -> list[str]:
    cells = study.cells
    sentences = [f"Profit is mean winnings in {study.fact('profit_unit')} a hand, over both seats."]
    if cells["carry_stacks"].any():
        sentences.append("Session profit is mean winnings a session.")
    units = [unit for unit in cells["independent_unit"].unique() if unit != "exact"]
    if units:
        named = _said([_UNITS.get(unit, f"{unit}s") for unit in units], "or")
        sentences.append(
            f"Intervals are {CONFIDENCE_LEVEL:.0%}, from Student's t with {named} as the "
            f"independent units, and are given only with {MIN_UNITS} or more units."
        )
        if any(design.session for design in study.designs):
            sentences.append("A unit always held whole sessions.")
        if (cells["update"] == "").any():
            sentences.append("Ranges of ranks hold for all players at once.")
        if (cells["update"] != "").any():
            sentences.append("Shares of the population have Wilson's intervals instead.")
    if ((cells["redrawn"] != "") & (cells["update"] == "")).any():
        sentences.append("A player's results are conditional on the draw of its replicate.")
        if (cells["replicates"] > 1).any():
            sentences.append("Intervals for effects rest on replicates.")
    return sentences


def obstacles(results: Results) -> list[str]:
    """Return what the commands alone do not reproduce."""
    found = []
    experiment = json.dumps(results.manifest["experiment"], ensure_ascii=False)
    if (engine := results.manifest["engine_version"]) != ENGINE_VERSION:
        found.append(
            f"These hands were played by engine {engine}, and a seed is sure to repeat only within "
            f"one engine. Run them with blufflab {results.manifest['versions']['blufflab']}."
        )
    if '"python:' in experiment:
        found.append(
            "A rule or a model was given as a Python object, which the folder does not hold. "
            "Run the script that defined it, or move it to a file."
        )
    for name, digest in results.manifest["files"].items():
        # Release 1.0 named a copy for its contents, and rewrote only the experiment to match.
        kept = results.folder is None or (results.folder / INPUTS / stored_name(name)).exists()
        if not kept and json.dumps(name, ensure_ascii=False)[1:-1] not in experiment:
            found.append(
                f"The roster names {name}, which lay outside the experiment's folder. First put "
                f"the name of its copy, {digest[:8]}-{Path(name).name}, in its place in {INPUTS}/."
            )
    return found


def _said(value: Any, joint: str) -> str:
    if isinstance(value, list):
        if len(value) > _MAX_LISTED and all(isinstance(item, int | float) for item in value):
            return f"{_said(min(value), joint)} to {_said(max(value), joint)}"
        items = [_said(item, joint) for item in value]
        return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return f"{int(value):,}" if value == int(value) else format_number(value)
    return str(value)
