"""The compiled match engine: deals, decisions, and the loops that play them."""
