"""The claims of the three sources, tested."""

from .study import replicate

__all__ = ["replicate"]
