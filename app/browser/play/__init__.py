"""The page at /play, where a person sits down against a player."""
