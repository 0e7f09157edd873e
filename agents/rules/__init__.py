"""The built-in decision rules. A new one is a file here and a line below."""

from ..rule import Rule
from . import fixed, table, truncnorm, truncnorm_sampler, utility

RULES = {
    "truncnorm": Rule(
        truncnorm.truncnorm, sampler=truncnorm_sampler.sample, canonical=truncnorm.canonical
    ),
    "utility": Rule(utility.utility, utility.EXTRA_TRAITS),
}

#: The rules of the named players that ignore their cards.
FIXED = {
    play.__name__: Rule(play, has_traits=False)
    for play in (fixed.caller, fixed.raiser, fixed.folder, fixed.random)
}
TABLE = Rule(table.table, has_traits=False)
NASH = Rule(table.table, name="nash", has_traits=False)
