"""Small games without sampling: their trees, expected values and equilibria."""
