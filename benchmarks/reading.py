"""Loading price files, with every check, beside a bare pandas.read_csv."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

import rwma_backtest as rb
from benchmarks import inputs
from benchmarks.measure import alone, in_turn, seconds, slower


def rows() -> Iterator[str]:
    frame = inputs.made_up(25_000)
    clean = inputs.saved(frame, "clean.csv")
    for name, file in (("25,000 clean rows", clean), ("98 years of the S&P 500", inputs.century())):
        bare = partial(pd.read_csv, file, index_col=0, parse_dates=True)
        yield slower(name, "read_csv", in_turn(partial(rb.load_prices, file), bare, 21, 1))
    large = partial(rb.load_prices, inputs.saved(inputs.made_up(250_000), "large.csv"))
    yield slower("250,000 rows", "25,000", in_turn(large, partial(rb.load_prices, clean), 9, 1))
    frame.to_csv("german.csv", sep=";", decimal=",", date_format="%d.%m.%Y")
    yield alone("25,000 rows with decimal commas, day first", seconds(partial(rb.load_prices, "german.csv")))
