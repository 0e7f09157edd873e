from pathlib import Path

import pandas as pd


def rows(name):
    """Return the rows of a file in tests/reference, whose README gives their origin."""
    table = pd.read_csv(Path(__file__).with_name("reference") / f"{name}.csv", na_filter=False)
    return list(table.itertuples(index=False))
