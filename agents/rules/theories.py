"""`qre` and `level-k`: follow a policy that was worked out for the player's traits, and then bluff.

`model/solvers/response.py` defines the response on which both rest.
"""

from ..jit import Record, kernel
from ..policy_rows import offer_row, row_of
from ..traits import Trait
from .equilibrium import EXTRA_TRAITS, add_bluff
from .logit import PRECISION

OF_QRE = {"bluff": EXTRA_TRAITS["bluff"], "precision": PRECISION}
OF_LEVEL_K = OF_QRE | {"depth": Trait(default=1.0, low=0.0, high=10.0)}


@kernel
def follow(view: Record, traits: Record, actions: Record) -> None:
    offer_row(view, row_of(view, traits), 1.0, actions)
    add_bluff(view, traits.bluff, actions)
