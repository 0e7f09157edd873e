"""What a run is asked to do: keys, limits, the initial population, and the design that follows."""
