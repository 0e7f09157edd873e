"""How the names of the columns that depend on an experiment begin."""

#: Before a keyword or swept key, as a column, where a reporter or measure has its name.
SWEPT = "sweep."
#: Before the name of a type, for its share of the population.
SHARE = "share."
