"""The one place that decides the kernel, the sharing of deals and the independent unit."""

import dataclasses
from collections.abc import Collection
from typing import Literal

from .play import PlaySettings

#: Hooks that exist to react to results. `Agent.step` stands for the `step` of `agent_class`.
REACTIONS = frozenset({"pair", "evolve", "Agent.step"})


@dataclasses.dataclass(frozen=True)
class Design:
    exact: bool
    #: Whether all pairings play the same deals.
    shares_deals: bool
    #: What varies independently: a block of deals, a round, a replicate, or nothing.
    unit: Literal["block", "round", "replicate", "exact"]

    @classmethod
    def of(
        cls, play: PlaySettings, pairing: str = "round-robin", hooks: Collection[str] = ()
    ) -> "Design":
        """Return the design of play under a pairing, with `hooks` acting between its rounds.

        Where anything reacts to results, shared deals would be harmful: one round's luck would
        favour the same traits in every match at once.
        """
        reacts = not REACTIONS.isdisjoint(hooks)
        shares = play.duplicate and pairing == "round-robin" and not reacts
        if reacts:
            return cls(play.exact, shares, "replicate")
        if pairing == "random":
            return cls(play.exact, shares, "round")
        return cls(play.exact, shares, "exact" if play.exact else "block")

    def with_changes(self, own_pairs: bool = False) -> "Design":
        """Return the design once players may change, which makes each round depend on the last."""
        return Design(self.exact, self.shares_deals and not own_pairs, "replicate")

    @property
    def repeats_pairings(self) -> bool:
        """Whether the same players meet in every round."""
        return self.unit in ("block", "exact")

    def kernel(self, pairings: int) -> Literal["exact", "shared", "own"]:
        """Return the loop that plays a round. For one pairing, `own` gives the same sooner."""
        if self.exact:
            return "exact"
        return "shared" if self.shares_deals and pairings > 1 else "own"
