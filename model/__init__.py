"""Cards, games, the match engine, exact solutions, and the Mesa model."""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported on first use, so that commands start soon.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
