"""A source that sends only recent years."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rwma_backtest as rb
from rwma_backtest.daily.batches import assemble, next_batch, pack, unpack
from rwma_backtest.daily.journal import reading
from rwma_backtest.market.prices import Origin, Prices
from tests.daily.helpers import JOURNAL, PRICES, records, tables
from tests.helpers import cli


def rescaled(prices, price, volume=1):
    return prices * [price, price, price, price, volume]


def test_the_record_goes_on_with_the_calls_of_the_whole_history(signal):
    first = signal(PRICES[:500])
    whole = rb.backtest(PRICES, start=first["start"]).daily
    price, volume = 1, 1
    for days in range(501, 620, 9):
        before = tables()
        price *= {528: 0.98, 555: 1 / 4, 591: 0.99}.get(days, 1)  # a dividend, a split, a dividend
        volume *= 4 if days == 555 else 1
        found = signal(rescaled(PRICES, price, volume)[days - 200 : days])
        expected = whole.loc[found["as_of"]]
        assert (found["action"], found["p_up"]) == (expected.action, pytest.approx(expected.p_up))
        assert (found["record"], found["notes"], found["command"]) == (1, [], None)
        assert all(rows[: len(before[name])] == before[name] for name, rows in tables().items())
    with reading(JOURNAL) as journal:
        kept = journal.prices(journal.records()[0])
    assert pd.DataFrame(kept.columns).to_numpy() == pytest.approx(rescaled(PRICES, price, volume)[:days].to_numpy())
    assert max(len(batch["bars"]) for batch in tables()["batches"][1:]) < 500  # nine bars each
    shown = cli("signal", "--show-command").stdout
    assert "No command repeats" in shown and "rwma run" not in shown


def test_it_goes_on_over_rounded_prices_and_a_bar_from_noon(signal):
    cents = rescaled(PRICES, 0.05).round(2)
    noon = cents[:600].copy()
    noon.iloc[-1, :4] *= 1.03
    signal(noon)
    found = signal(rescaled(cents, 0.983).round(2)[593:601])
    assert found["record"] == 1 and f"on 1 day ({PRICES.index[599].date()})" in found["notes"][0]


def mistyped_year(day):
    return PRICES[100:601].rename(index={PRICES.index[600]: pd.Timestamp(day)}).sort_index()


@pytest.mark.parametrize(
    ("recent", "reason"),
    [
        (PRICES[605:], "share 0 bars"),
        (PRICES[598:], "share 2 bars"),
        (PRICES[::-1].set_axis(PRICES.index)[100:], "disagree"),
        (pd.concat([PRICES[100:103], rescaled(PRICES[103:], 1.01)]), "disagree"),
        (mistyped_year("2007-04-20"), "mistyped"),
        (mistyped_year("2015-02-01"), "mistyped"),
    ],
    ids=["a gap", "a short overlap", "another symbol", "a step at the seam", "a row before all", "a row in between"],
)
def test_what_cannot_be_joined_is_an_error_with_the_remedy(signal, recent, reason):
    signal(PRICES[:600])
    before = tables()
    error = signal(recent, status=1)
    assert reason in error and "--anew" in error and "reach back to 2015-01-01" in error
    assert tables() == before
    assert signal(PRICES)["record"] == 1


def test_anew_begins_one_record_on_the_prices_as_they_are(signal):
    signal(PRICES[:300])
    assert "--anew asks" in signal(PRICES[305:], "--anew")["notes"][0]
    for flags in (["--anew"], []):
        assert signal(PRICES[305:], *flags)["command"]
    assert [len(record["calls"]) for record in records()] == [1, 1]


@given(st.lists(st.tuples(st.sampled_from(["grow", "rescale", "revise", "drop", "blank"]), st.integers(0, 19))))
def test_batches_add_up_to_the_prices_as_last_seen(changes):
    frame, days, batches = PRICES.copy(), 30, []
    for change, row in [("grow", 0), *changes[:9]]:
        if change == "rescale":
            frame = rescaled(frame, 1 / (row + 2), row + 2)
        elif change == "revise":
            frame.iloc[row, 3] *= 1.01
        elif change == "blank":
            frame.iloc[row, 0] = np.nan
        elif change == "drop":
            frame = frame.drop(frame.index[row])
        days += 1
        seen = frame[:days]
        columns = {name: seen[name].to_numpy() for name in seen}
        prices = Prices(seen.index.to_numpy().astype("datetime64[D]"), columns, Origin())
        batches.insert(0, next_batch(assemble(batches), prices))
        kept = unpack(pack(assemble(batches)), list(seen))
        assert kept.dates.tolist() == prices.dates.tolist()
        np.testing.assert_allclose(pd.DataFrame(kept.columns), seen, rtol=1e-12)
