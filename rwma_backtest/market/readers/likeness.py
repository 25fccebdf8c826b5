"""What a column of numbers behaves like, whatever its name says. Each takes values in date order, NaN where blank."""

import numpy as np

ENOUGH_DAYS = 60  # for two stocks at one price to drift apart
_SPLIT = np.log(1.2)  # the smallest usual one, six for five


def like_returns(values: np.ndarray) -> bool:
    """Returns change sign every few days. A price that falls below zero, as oil's did, does so once."""
    if not (values < 0).any():
        return False
    signs = np.sign(values[np.abs(values) > 0])
    changes = np.count_nonzero(np.diff(signs))
    enough_changes = 1 if np.nanmax(np.abs(values)) < 1 else 3  # a few fractions say as much as more percentages
    return bool(changes >= max(enough_changes, len(signs) / 5))


def like_volume(values: np.ndarray) -> bool:
    """Volumes are large whole numbers that change by a tenth or more on most days."""
    values = values[values > 0]
    if len(values) < 5 or (values % 1).any() or np.median(values) < 1000:
        return False
    return _typical(np.diff(np.log(values))) > 0.1


def like_one_bar(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two columns stay within a few days' moves of each other, as the prices of one bar do."""
    first, second = _logs(first, second)
    if len(first) < 2:
        return False
    move = max(_typical(np.diff(first)), _typical(np.diff(second)))
    return _typical(first - second) < 3 * move


def surely_one_bar(first: np.ndarray, second: np.ndarray) -> bool:
    """A stricter test. Two funds on one index stay together too, but the gap between them is not new each day."""
    if not like_one_bar(first, second):
        return False
    first, second = _logs(first, second)
    gap = first - second
    daily_change = _typical(np.diff(gap))
    return len(gap) >= ENOUGH_DAYS and daily_change > max(_typical(gap), 0.4 * _typical(np.diff(first)))


def like_adjusted_close(values: np.ndarray, close: np.ndarray) -> bool:
    """An adjusted close moves as `close` does on most days, but gains on it at each dividend and ignores splits."""
    adjusted, raw = _logs(values, close)
    if len(raw) < 3 or np.median(adjusted - raw) > np.log(1000):  # a market value ignores splits too
        return False
    moves, raw_moves = np.diff(adjusted), np.diff(raw)
    gains = moves - raw_moves
    # An old adjusted price may be a few cents, where rounding hides much of a day's move.
    blur = _rounding(values) / np.exp(adjusted) + _rounding(close) / np.exp(raw)
    unexplained = np.maximum(np.abs(gains) - blur[1:] - blur[:-1], 0)
    if not moves.any() or np.median(blur) > 0.1:
        return False
    moved = (moves != 0) | (raw_moves != 0)
    if _typical(unexplained[moved]) > 0.1 * _typical(moves[moved]):
        return False
    is_split = (np.abs(gains) > 0.9 * _SPLIT) & (np.abs(moves) < np.abs(raw_moves) / 2)
    dividends = np.cumsum(np.append(0, np.where(is_split, 0, gains)))
    total = dividends[-1] - blur[0] - blur[-1]
    # Dividends only add up. A price in another currency, or over earnings, gives much of its gain back.
    given_back = np.max(np.maximum.accumulate(dividends - blur) - (dividends + blur))
    if is_split.any():
        return bool(given_back < max(total / 2, 0.05))
    return bool(total > 0.0005 and given_back < total / 2)


def _rounding(values: np.ndarray) -> float:
    """The most that rounding to cents, or to a few more decimals, can have changed these prices."""
    values = values[np.abs(values) < 1e9]  # larger ones are not prices, and may overflow
    for decimals in (2, 3, 4):
        if np.array_equal(values, values.round(decimals)):
            return 0.5 / 10**decimals
    return 0.0


def _logs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logarithms of two columns, on the days when both are above zero."""
    both = (first > 0) & (second > 0)
    return np.log(first[both]), np.log(second[both])


def _typical(changes: np.ndarray) -> float:
    return float(np.median(np.abs(changes)))
