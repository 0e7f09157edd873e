"""The claims of the three sources, tested."""
