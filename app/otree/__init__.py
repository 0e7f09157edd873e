"""Writing an oTree project. `project/` is copied as it is, and imports nothing from blufflab."""

DEFAULT_GAME = "kuhn"
DEFAULT_HANDS = 50
