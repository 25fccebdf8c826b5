"""Loading price files, with every check, beside a bare pandas.read_csv."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

import rwma_backtest as rb
from benchmarks import inputs
from benchmarks.measure import alone, seconds, slower


def rows() -> Iterator[str]:
    frame = inputs.made_up(25_000)
    clean = inputs.saved(frame, "clean.csv")
    for name, file in (("25,000 clean rows", clean), ("98 years of the S&P 500", inputs.century())):
        bare = seconds(partial(pd.read_csv, file, index_col=0, parse_dates=True), 21)
        yield slower(name, seconds(partial(rb.load_prices, file), 21), "read_csv", bare, 3)
    large = seconds(partial(rb.load_prices, inputs.saved(inputs.made_up(250_000), "large.csv")))
    yield slower("250,000 rows", large, "25,000", seconds(partial(rb.load_prices, clean)), 12)
    frame.to_csv("german.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    yield alone("25,000 rows with decimal commas, day first", seconds(partial(rb.load_prices, "german.csv")))
