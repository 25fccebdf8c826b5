"""Loading price files, with every check, beside a bare pandas.read_csv."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

import rwma_backtest as rb
from benchmarks import inputs
from benchmarks.measure import in_turn, slower


def rows() -> Iterator[str]:
    frame = inputs.made_up(5000)
    files = {
        "5,000 clean rows": inputs.saved(frame, "clean.csv"),
        "98 years of the S&P 500": inputs.century(),
    }
    for name, file in files.items():
        bare = partial(pd.read_csv, file, index_col=0, parse_dates=True)
        yield slower(name, "read_csv", in_turn(partial(rb.load_prices, file), bare, 21, 1))

    clean = partial(rb.load_prices, "clean.csv")
    german = {"sep": ";", "decimal": ",", "date_format": "%d.%m.%Y"}
    frame.to_csv("german.csv", **german)
    (100 * frame).map(_with_german_groups).to_csv("grouped.csv", **german)
    others = {
        "5,000 rows with decimal commas, day first": "german.csv",
        "The same, with points between thousands": "grouped.csv",
        "5,000 rows with a time zone": inputs.saved(frame.tz_localize("America/New_York"), "zone.csv"),
        "5,000 rows in a frame": frame,
        "250,000 rows": inputs.saved(inputs.made_up(250_000), "large.csv"),
    }
    for name, source in others.items():
        yield slower(name, "5,000 clean rows", in_turn(partial(rb.load_prices, source), clean, 21, 1))


def _with_german_groups(number: float) -> str:
    return f"{number:,.2f}".translate(str.maketrans(".,", ",."))
