"""The trained ensembles. `python -m benchmarks.ensembles` prints their hit rates on the real series."""

from collections.abc import Iterator

import rwma_backtest as rb
from benchmarks import inputs
from benchmarks.measure import alone, once, rwma


def rows() -> Iterator[str]:
    yield alone("All seven, 20 years", once(rwma("run", "sample:nasdaq", "-s", "ensembles", "--no-report"))[0])


def results() -> Iterator[str]:
    tables = {}
    for file in sorted(inputs.REAL.glob("*.csv")):
        prices = rb.load_prices(file, start="2000-01-01", end="2020-04-17" if file.stem == "WTI" else None)
        tables[file.stem] = rb.backtest(prices, strategies=["always_up", "ensembles"]).experts
    for column, style in (("hit_rate", ".1%"), ("cagr", "+.1%")):
        names = [name.split(":")[0] for name in next(iter(tables.values())).index]
        yield f"\n| {column} | {' | '.join(names)} |\n|---|{'--:|' * len(names)}"
        for symbol, table in tables.items():
            yield f"| {symbol} | {' | '.join(format(value, style) for value in table[column])} |"


if __name__ == "__main__":
    print(*results(), sep="\n")
