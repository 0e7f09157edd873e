"""Playing rounds and single hands with the engine, and keeping their results."""
