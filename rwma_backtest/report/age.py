"""When a report's call becomes old. A page is read long after it is made, so its script checks the date again."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from rwma_backtest import clock
from rwma_backtest.market.calendars import DAY, open_weekdays, steps_of


@dataclass(frozen=True)
class OldCall:
    after: date  # the day of the bar that the call is for
    warning: str

    @property
    def is_due(self) -> bool:
        return clock.now().astimezone().date() > self.after


def old_call(dates: np.ndarray) -> OldCall:
    """`dates` are those of the bars. Holidays are not known here, so the warning must be true on them too."""
    usual_step = int(np.median(steps_of(dates[-30:]))) * DAY
    open_days = open_weekdays(dates)
    is_open = [day in open_days for day in range(7)]
    next_bar = np.busday_offset(dates[-1] + usual_step, 0, roll="forward", weekmask=is_open)
    warning = f"Old call: the prices end on {dates[-1]}. If the market has traded since, do not act on it."
    return OldCall(next_bar.item(), warning)
