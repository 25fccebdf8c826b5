"""Charts over time as `charts.js` takes them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rwma_backtest.output import printable
from rwma_backtest.report.packing import pack_numbers
from rwma_backtest.report.series import Series, TimeChart

Json = dict[str, object]

# The bytes that are kept of each unit: 3 hold nearly 4 digits, 4 hold 6, and 6 hold 11.
# A whole pool's curves would not fit in a page if they were not rough.
WIDTHS = {"money": 6, "price": 6, "index": 4, "share": 4, "number": 4, "rough": 3}
# The title and unit of each column of the daily table that is shown for the day under the crosshair.
READINGS = {
    "close": ("Price", "price"),
    "action": ("Call", "text"),
    "position": ("Position", "share"),
    "equity": ("Equity", "money"),
    "following": ("Follows", "text"),
}


class Columns:
    """A page's columns of numbers, packed. Charts share many, so each is kept once and known by its place."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}

    def add(self, values: np.ndarray, unit: str) -> int:
        return self.places.setdefault(pack_numbers(values, WIDTHS[unit]), len(self.places))

    def add_dates(self, dates: np.ndarray) -> int:
        """As days since 1970."""
        return self.add(dates.astype("datetime64[D]").astype(float), "number")


def chart_data(charts: Mapping[str, TimeChart], days: pd.DataFrame, curves: Mapping[str, np.ndarray]) -> Json:
    """`days` is the table of the file of days, so the page reads out what that has. `curves` are the experts'."""
    columns = Columns()
    return {
        "charts": {name: _chart(chart, columns) for name, chart in charts.items()},
        "dates": columns.add_dates(days.index.to_numpy()),
        "readings": [_reading(days[name], *READINGS[name], columns) for name in READINGS if name in days],
        "curves": [(printable(name), _curve(curve, charts["expert"], columns)) for name, curve in curves.items()],
        "columns": list(columns.places),
    }


def _chart(chart: TimeChart, columns: Columns) -> Json:
    series = [_series(each, "share" if each.kind == "shade" else chart.unit, columns) for each in chart.series]
    return {"unit": chart.unit, "floor": chart.floor, "level": chart.level, "series": series}


def _series(series: Series, unit: str, columns: Columns) -> Json:
    if series.kind == "band":
        unit = "rough"
    return {
        "label": series.label,
        "kind": series.kind,
        "colour": series.colour,
        "dashes": series.dashes,
        "width": series.width,
        "unit": unit,
        "dates": columns.add_dates(series.dates),
        "values": columns.add(series.values, unit),
        "edges": [columns.add(edge, "rough") for edge in series.edges],
    }


def _reading(values: pd.Series, title: str, unit: str, columns: Columns) -> Json:
    if unit != "text":
        return {"title": title, "unit": unit, "values": columns.add(values.to_numpy(), unit)}
    numbers, words = pd.factorize(values)
    return {"title": title, "words": list(map(printable, words)), "values": columns.add(numbers, "number")}


def _curve(curve: np.ndarray, chart: TimeChart, columns: Columns) -> Json:
    """What choosing an expert changes in the chart for it."""
    chosen, *others = chart.series
    floor = replace(chart, series=(replace(chosen, values=curve), *others)).floor
    return {"values": columns.add(curve, "rough"), "unit": "rough", "floor": floor}
