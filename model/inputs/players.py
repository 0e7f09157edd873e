"""From what a user wrote, such as `confidence=0.1,bluff=1/3` or `caller`, to a player."""

import dataclasses
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ...agents.errors import InputError, located, shown, unknown
from ...agents.player import Player, Policy
from ...agents.rule import Rule
from ...agents.rules import BAYESIAN, NAMED_RULES, NASH, RULES, SOLVER, TABLE, THEORIES
from ...agents.rules.bayesian import MAX_CANDIDATES, NONE_OF_THESE
from ...agents.rules.custom import rule_from_function, rule_from_source
from ..defaults import DEFAULT_RULE
from ..games import require_small
from ..games.game import Game
from ..notes import APPROXIMATE
from ..solvers.bayesian_library import Library
from ..solvers.equilibrium import table_rows
from ..solvers.policies import POLICIES
from ..solvers.tree import tree_of
from .files import Files
from .policies import policy_from_file, policy_from_mapping
from .programs import sources_of

NAMED = ("ideal", *NAMED_RULES)
#: The rules whose players meet their own rule's `ideal`, outside an experiment.
OWN_IDEAL = (RULES["utility"], RULES["equilibrium"], *THEORIES)
#: The rules that follow the solver's strategy.
FOLLOWERS = (SOLVER, RULES["equilibrium"])
MAX_NAME = 200
_BELIEFS = {"very underconfident": -0.3, "underconfident": -0.1}
_BELIEFS |= {"overconfident": 0.1, "very overconfident": 0.3}
_STYLES = {"cautious": (-0.3, 0), "bold": (0.3, 0), "given to bluffing": (0, 1 / 3)}
#: Whom `bayesian` expects to meet, unless it is told. They have the rule of `ideal`.
DEFAULT_CANDIDATES = [
    {
        "name": f"{belief} and {style}",
        "confidence": confidence,
        "risk_appetite": risk,
        "bluff": bluff,
    }
    for belief, confidence in _BELIEFS.items()
    for style, (risk, bluff) in _STYLES.items()
]

#: A built-in rule's name, "file.py:function", or a function.
RuleLike = str | Rule | Callable[..., None]
#: A named player, text such as "confidence=0.1,rule=utility", or the same as a mapping.
PlayerLike = str | Mapping[str, Any]


def parse_player(text: str) -> dict[str, str]:
    """Return the keys and values of a PLAYER, without checking them."""
    if "=" not in text:
        if text.strip().lower() not in NAMED:
            raise InputError(
                f"{unknown('player', text, NAMED)} Or give traits, as in confidence=0.1,bluff=1/3."
            )
        return {"play": text.strip().lower()}
    entry: dict[str, str] = {}
    for part in filter(str.strip, text.split(",")):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        key = re.sub(r"[-\s]+", "_", key.lower())
        if not equals:
            raise InputError(
                f"{shown(part)} in the player {shown(text)} is not KEY=VALUE. Commas separate "
                "traits and decimals take a point, as in confidence=0.1,bluff=1/3."
            )
        if key in entry:
            raise InputError(f"The player {shown(text)} gives {key} twice.")
        entry[key] = value
    return entry


def read_rule(given: Any, files: Files) -> Rule:
    """Return the rule that is named or given. Naming a rule file runs its code."""
    if isinstance(given, Rule) or callable(given):
        return given if given in RULES.values() else rule_from_function(given)
    if isinstance(given, str):
        if given.strip().lower() in RULES:
            return RULES[given.strip().lower()]
        file, _, function = given.strip().rpartition(":")
        if file.endswith(".py"):
            return rule_from_source(sources_of(file, files), function)
    raise InputError(f"{unknown('rule', given, RULES)} Or name your own, as my_rules.py:function.")


def approximations(game: Game, players: Iterable[Player]) -> list[str]:
    """Return the note that a table of these players needs, if any."""
    follows = not game.is_small and any(player.rule in FOLLOWERS for player in players)
    return [APPROXIMATE] if follows else []


def rule_of_ideal(players: Iterable[Player]) -> dict[str, str]:
    """Return the column `ideal_rule`, if `ideal` is among these with other than its usual rule."""
    rule = next((player.rule.name for player in players if player.name == "ideal"), DEFAULT_RULE)
    return {} if rule == DEFAULT_RULE else {"ideal_rule": rule}


class PlayerReader:
    """Makes the players of one game.

    `rule` is for those that name none, and for `ideal`. `candidates` are those of `bayesian`.
    """

    def __init__(
        self,
        game: Game,
        files: Files,
        rule: RuleLike = DEFAULT_RULE,
        candidates: Sequence[PlayerLike] | None = None,
    ) -> None:
        self.game, self.files, self._candidates = game, files, candidates
        self.rule = self.ideal_rule = read_rule(rule, files)
        self._policies: dict[Any, Policy] = {}
        self._libraries: dict[Rule, Library] = {}

    def read_contestant(self, given: PlayerLike) -> Player:
        """Read a player, and let `ideal` be the same player without its biases from here on.

        Under another rule, `ideal` would measure the difference between the rules instead.
        """
        player = self.read(given)
        if player.rule in OWN_IDEAL:
            self.ideal_rule = player.rule
            self._policies.pop(BAYESIAN, None)  # Its default candidates have that rule too.
        return player

    def read(self, given: PlayerLike) -> Player:
        """Return the player that text or a mapping describes."""
        if not isinstance(given, str | Mapping):
            raise InputError(
                f"{shown(given)} is not a player. Give a name such as 'caller', or traits."
            )
        entry: dict[str, Any] = parse_player(given) if isinstance(given, str) else dict(given)
        name = checked_name(entry.pop("name")) if "name" in entry else None
        if name in NAMED and not entry:
            entry["play"] = name
        if "play" in entry or "table" in entry:
            player = self._without_traits(entry)
        else:
            rule = self.rule_for(entry.pop("rule", None))
            player = Player(name or "", rule, entry, self.policy_for(rule))
            if name is None and rule is not self.rule:
                name = f"{player.name} {rule.name}"
        if name in NAMED[:2] and player.behaviour != self._named(name).behaviour:
            raise InputError(f"The name {name!r} belongs to the benchmark. Pick another.")
        return player if name in (None, player.name) else dataclasses.replace(player, name=name)

    def policy_for(self, rule: Rule) -> Policy | None:
        """Return the policy that a rule's players follow, if any. This may take solving."""
        if rule is BAYESIAN:
            return self._policies.setdefault(rule, Policy(self.library))
        if (make := POLICIES.get(rule)) is None:
            return None
        if make not in self._policies:
            self._policies[make] = make(self.game, self.files.strategies)
        return self._policies[make]

    @property
    def library(self) -> Library:
        """What `bayesian` knows. The candidates are checked now, and prepared on first use."""
        rule = self.ideal_rule if self._candidates is None else self.rule
        if rule not in self._libraries:
            self._libraries[rule] = self._new_library(rule)
        return self._libraries[rule]

    def _new_library(self, rule: Rule) -> Library:
        given = DEFAULT_CANDIDATES if self._candidates is None else self._candidates
        if not 0 < len(given) <= MAX_CANDIDATES:
            raise InputError(f"There are {len(given):,} candidates. Give 1 to {MAX_CANDIDATES}.")
        # In this reader, `bayesian` does not read itself.
        reader = PlayerReader(self.game, self.files, rule, ["solver"])
        players: dict[str, Player] = {}
        for entry in given:
            with located("candidates"):
                if (player := reader.read(entry)).remembers:
                    raise InputError(
                        f"{player.name!r} has a {'mood' if player.mood else 'memory'}, so there is "
                        "no one best response to it. Give candidates that have neither."
                    )
                if player.name in (*players, NONE_OF_THESE, *["solver"] * bool(player.traits)):
                    raise InputError(f"the name {player.name!r} is taken. Pick another.")
            if player.rule not in (SOLVER, NASH):
                players[player.name] = player
        return Library(self.game, [*players.values(), reader.read("solver")], self.files.strategies)

    def rule_for(self, given: Any) -> Rule:
        """Return the rule that a player names, or the default if it names none."""
        rule = self.rule if given is None else read_rule(given, self.files)
        if rule in THEORIES:  # Making the policy costs nothing yet, and refuses a large game.
            self.policy_for(rule)
        return rule

    def _without_traits(self, entry: dict[str, Any]) -> Player:
        key = "play" if "play" in entry else "table"
        given = entry.pop(key)
        if entry:
            raise InputError(f"A player with {key} cannot also have {', '.join(map(str, entry))}.")
        return self._named(given) if key == "play" else self._table(given)

    def _named(self, name: Any) -> Player:
        if name not in NAMED:
            raise unknown("named player", name, NAMED)
        rule = NAMED_RULES.get(name, self.ideal_rule)
        if rule is NASH:
            require_small(self.game, "The nash player", "the nearest is solver")
        rule = NASH if rule is SOLVER and self.game.is_small else rule
        return Player(name, rule, policy=self.policy_for(rule))

    def _table(self, given: Any) -> Player:
        require_small(self.game, "A table of probabilities", "give traits or a rule of your own")
        tree = tree_of(self.game)
        if isinstance(given, Mapping):
            name, policy = "table", policy_from_mapping(tree, given)
        else:
            name = str(given)
            policy = policy_from_file(tree, self.files.read(name), name)
        return Player(name, TABLE, policy=Policy.fixed(table_rows(tree, policy)))


def checked_name(given: object) -> str:
    """Return a player's name, trimmed and in one Unicode form, so that equal names are equal."""
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise InputError(f"name = {shown(given)} is not text.")
    name = " ".join(unicodedata.normalize("NFC", str(given)).split())
    if not 0 < len(name) <= MAX_NAME or any(unicodedata.category(c) in ("Cc", "Cs") for c in name):
        raise InputError(f"name = {shown(given)} must be 1 to {MAX_NAME} printable characters.")
    return name
