"""The errors that users can mend. Each message names the cause and the remedy."""

import difflib
from collections.abc import Collection, Iterable
from itertools import islice


class RwmaError(ValueError):
    """A mistake in the input or the options. The command line shows it without a traceback.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> rb.backtest("sample:sp500", draw="lasy")
    Traceback (most recent call last):
    rwma_backtest.errors.RwmaError: Unknown draw 'lasy'. Did you mean 'lazy'?
    """


class DataError(RwmaError):
    """Prices or signals that cannot be read, or cannot be trusted.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> rb.load_prices("lost.csv")
    Traceback (most recent call last):
    rwma_backtest.errors.DataError: The file lost.csv does not exist. Check the path.
    """


class StrategyError(RwmaError):
    """A strategy that cannot be loaded or run.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> rb.backtest("sample:sp500", strategies=lambda bars: bars.close.diff().dropna())
    Traceback (most recent call last):
    rwma_backtest.errors.StrategyError: The strategy <lambda> ... returned the wrong length: ...
    """


class LookAheadError(StrategyError):
    """A strategy whose vote on a day depends on later bars.

    Examples
    --------
    >>> import rwma_backtest as rb
    >>> rb.backtest("sample:sp500", strategies=lambda bars: bars.close - bars.close.mean())
    Traceback (most recent call last):
    rwma_backtest.errors.LookAheadError: Look-ahead in the strategy <lambda> ...
    """


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is not among `known`, with the nearest one that is."""
    by_folded = {choice.casefold(): choice for choice in known}
    typed = str(name).casefold()[:200]
    longer = [choice for choice in by_folded if choice.startswith(f"{typed}_")]
    nearest = longer or difflib.get_close_matches(typed, by_folded, n=1, cutoff=0.5)
    if nearest:
        return f"Unknown {kind} {name!r}. Did you mean {by_folded[nearest[0]]!r}?"
    if not by_folded:
        return f"Unknown {kind} {name!r}. There are none."
    return f"Unknown {kind} {name!r}. Choose from: {some(list(by_folded.values()), 12)}."


def some(items: Collection[object], most: int = 3) -> str:
    """The first few items as a phrase, with a count of the rest."""
    shown = ", ".join(str(item) for item in islice(items, most))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 day, 1,200 days."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
