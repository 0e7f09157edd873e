"""Defaults that experiments, matches, environments and the command line share."""

DEFAULT_GAME = "holdem"
DEFAULT_SEED = 1
DEFAULT_STACK = 100  # big blinds
DEFAULT_SESSION = 500  # hands
DEFAULT_RULE = "truncnorm"
DEFAULT_OPPONENT = "ideal"
DEFAULT_SIZE = 100  # players
DEFAULT_SELECTION = 1.0
MATCH_HANDS = 100_000
BOUND_BLOCKS = 100  # of deals, behind an exploitability bound
