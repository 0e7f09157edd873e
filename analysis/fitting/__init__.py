"""Traits estimated from hand histories."""
