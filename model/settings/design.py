"""The one place that decides the kernel, the sharing of deals and the independent unit."""

import dataclasses
from collections.abc import Collection, Iterable
from typing import Literal

from ...agents.player import Player, no_exact_value
from .play import PlaySettings

#: Hooks that exist to react to results. `Agent.step` stands for the `step` of `agent_class`.
REACTING_HOOKS = frozenset({"pair", "evolve", "Agent.step"})


@dataclasses.dataclass(frozen=True)
class Design:
    exact: bool
    #: Whether all pairings play the same deals.
    shares_deals: bool
    #: What varies independently: a block of deals, a round, a replicate, or nothing.
    unit: Literal["block", "round", "replicate", "exact"]
    #: Whether hands are played in sessions. A block is then made of whole ones.
    sessions: bool = False

    @classmethod
    def of(
        cls, play: PlaySettings, pairing: str = "round-robin", hooks: Collection[str] = ()
    ) -> "Design":
        """Return the design of play under a pairing, with `hooks` acting between its rounds.

        Where anything reacts to results, shared deals would be harmful: one round's luck would
        favour the same traits in every match at once.
        """
        reacts = not REACTING_HOOKS.isdisjoint(hooks)
        shares = play.duplicate and pairing == "round-robin" and not reacts
        if reacts or pairing == "random":
            return cls(play.exact, shares, "replicate" if reacts else "round", play.carry_stacks)
        return cls(play.exact, shares, "exact" if play.exact else "block", play.carry_stacks)

    def with_players(self, players: Iterable[Player]) -> "Design":
        """Return the design once these play, which is one of sessions if any of them remembers."""
        for player in () if self.sessions else players:
            if player.remembers:
                if self.exact:
                    raise no_exact_value(player, "Leave `exact` out, and its hands are played")
                return dataclasses.replace(self, sessions=True)
        return self

    def with_changes(self, own_pairs: bool = False) -> "Design":
        """Return the design once players may change, which makes each round depend on the last."""
        shares = self.shares_deals and not own_pairs
        return dataclasses.replace(self, shares_deals=shares, unit="replicate")

    @property
    def repeats_pairings(self) -> bool:
        """Whether the same players meet in every round."""
        return self.unit in ("block", "exact")

    def kernel(self, pairings: int) -> Literal["exact", "sessions", "shared", "own"]:
        """Return the loop that plays a round. For one pairing, `own` is a quicker `shared`."""
        if self.exact:
            return "exact"
        if self.sessions:
            return "sessions"
        return "shared" if self.shares_deals and pairings > 1 else "own"
