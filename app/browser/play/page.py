"""The page at /play."""

import solara

from ..components import component
from ..tab import Tab


@component
def Play(tab: Tab) -> None:
    solara.Text(f"Round {tab.live.value.model.round}")


def rehearse() -> None:
    """Play a hand, so that the first one does not wait for the compiler."""
