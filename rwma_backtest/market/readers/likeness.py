"""What a column of numbers behaves like, whatever its name says. Each takes values in date order, NaN where blank."""

import numpy as np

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
    return len(gap) >= 60 and daily_change > max(0.7 * _typical(gap), 0.4 * _typical(np.diff(first)))


def like_adjusted_close(values: np.ndarray, close: np.ndarray) -> bool:
    """An adjusted close moves as `close` does on most days, but gains on it at each dividend and ignores splits."""
    adjusted, raw = _logs(values, close)
    if len(raw) < 3 or np.median(adjusted - raw) > np.log(1000):  # a market value ignores splits too
        return False
    moves, raw_moves = np.diff(adjusted), np.diff(raw)
    gains = moves - raw_moves
    moved = moves != 0
    if not moved.any() or _typical(gains[moved]) > 0.2 * _typical(moves[moved]):
        return False
    is_split = (np.abs(gains) > 0.9 * _SPLIT) & (np.abs(moves) < np.abs(raw_moves) / 2)
    dividends = np.cumsum(np.append(0, gains[~is_split]))
    total = dividends[-1]
    # Rounding gives a little of the gain back. A price in another currency, or over earnings, gives back much more.
    given_back = np.max(np.maximum.accumulate(dividends) - dividends)
    if is_split.any():
        return bool(given_back < max(total / 2, 0.05))
    return bool(total > 0.001 and given_back < total / 2)


def _logs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The logarithms of two columns, on the days when both are above zero."""
    both = (first > 0) & (second > 0)
    return np.log(first[both]), np.log(second[both])


def _typical(changes: np.ndarray) -> float:
    return float(np.median(np.abs(changes)))
