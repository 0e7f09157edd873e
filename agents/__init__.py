"""Traits, decision rules and the Mesa agent. Nothing here knows about cards."""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported on first use, so that commands start soon.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
