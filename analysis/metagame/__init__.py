"""The game of choosing a player: pairwise payoffs, and what follows from them."""
