"""Reading a source as it is quoted, before anything is adjusted."""

from pathlib import Path

import pandas as pd

from rwma_backtest.market.prices import Origin
from rwma_backtest.market.readers.files import unpack
from rwma_backtest.market.readers.frames import as_frame
from rwma_backtest.market.readers.reader import read_prices
from rwma_backtest.settings import make_settings

FAULTS = Path(__file__).parents[2] / "data" / "faults"


def every_symbol(source, **options):
    """`source` is a path, the text or the bytes of a CSV file, or a frame."""
    settings = make_settings(**options)
    if isinstance(source, str):
        source = source.encode()
    if isinstance(source, Path):
        contents = unpack(source.name, source.read_bytes(), settings)
    elif isinstance(source, bytes):
        contents = unpack("prices.csv", source, settings)
    else:
        contents = [as_frame(source)]
    return read_prices(contents, Origin(), settings)


def quoted(source, **options):
    (prices,) = every_symbol(source, **options).values()
    if isinstance(prices, Exception):
        raise prices
    return prices


def days_of(prices):
    return pd.DatetimeIndex(prices.dates).strftime("%Y-%m-%d").tolist()
