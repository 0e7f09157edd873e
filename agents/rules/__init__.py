"""The built-in decision rules. A new one is a file here and a line below."""

from . import truncnorm, utility

RULES = {
    "truncnorm": truncnorm.RULE,
    "utility": utility.RULE,
}
