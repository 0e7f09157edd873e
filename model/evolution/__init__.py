"""How a population changes between rounds. A new update rule is a file here and a line below."""

from .imitation import imitation
from .moran import moran
from .ruin import ruin

UPDATES = {
    "imitation": imitation,
    "moran": moran,
    "ruin": ruin,
}
