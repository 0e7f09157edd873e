"""Poker sites' files. Each reader fills an `Account`, which is checked and becomes a hand."""
