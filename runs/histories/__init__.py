"""Hand histories: writing the hands of a match, and reading those played elsewhere."""
