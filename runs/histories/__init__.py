"""Hand histories: writing ours, and reading other people's."""
