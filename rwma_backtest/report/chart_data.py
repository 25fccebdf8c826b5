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
WIDTHS = {"money": 6, "price": 6, "share": 4, "number": 4, "rough": 3}
# The title and unit of each column of the daily table that is shown for the day under the crosshair.
READINGS = {
    "close": ("Price", "price"),
    "following": ("Follows", "text"),
    "action": ("Call", "text"),
    "position": ("Position", "share"),
    "equity": ("Equity", "money"),
}


def chart_data(chart: TimeChart) -> Json:
    series = [_series_data(each, chart.unit) for each in chart.series]
    return {"unit": chart.unit, "floor": chart.floor, "level": chart.level, "series": series}


def day_data(days: pd.DataFrame) -> Json:
    """`days` is the table of the file of days, so the page shows what that has."""
    readings: list[Json] = []
    for column, (title, unit) in READINGS.items():
        if column in days and unit == "text":
            numbers, words = pd.factorize(days[column])
            readings.append({"title": title, "words": list(map(printable, words)), "values": _pack(numbers, "number")})
        elif column in days:
            readings.append({"title": title, "unit": unit, "values": _pack(days[column].to_numpy(), unit)})
    return {"dates": _pack_dates(days.index.to_numpy()), "readings": readings}


def expert_chart(equity: TimeChart) -> TimeChart:
    """The learner and holding, after an empty line that takes the curve of whichever expert is chosen."""
    learner, holding, *_ = equity.series
    chosen = Series("This expert", learner.dates, np.full(len(learner.dates), np.nan), "vermilion", width=1.5)
    return TimeChart("Its equity beside the learner's, log scale", "money", (chosen, learner, holding))


def curves_data(chart: TimeChart, curves: Mapping[str, np.ndarray]) -> list[tuple[str, Json]]:
    """Each expert's name, and what it changes in the `expert_chart`."""
    chosen, *others = chart.series
    data: list[tuple[str, Json]] = []
    for name, curve in curves.items():
        floor = replace(chart, series=(replace(chosen, values=curve), *others)).floor
        data.append((printable(name), {"values": _pack(curve, "rough"), "unit": "rough", "floor": floor}))
    return data


def _series_data(series: Series, unit: str) -> Json:
    if series.kind == "shade":
        unit = "share"
    return {
        "label": series.label,
        "kind": series.kind,
        "colour": series.colour,
        "dashes": series.dashes,
        "width": series.width,
        "unit": unit,
        "dates": _pack_dates(series.dates),
        "values": _pack(series.values, unit),
        "edges": [_pack(edge, "rough") for edge in series.edges],
    }


def _pack(values: np.ndarray, unit: str) -> str:
    return pack_numbers(values, WIDTHS[unit])


def _pack_dates(dates: np.ndarray) -> str:
    """As days since 1970."""
    return _pack(dates.astype("datetime64[D]").astype(float), "number")
