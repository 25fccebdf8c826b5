"""A call says what to do, and no word beside a figure is false."""

import re
import shlex
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rwma_backtest as rb
from tests.engine.setups import pool_of, prices_of, told
from tests.figures import longhand
from tests.helpers import FAULTS, SHARED, bars, cli, cli_json, follow, needs_shared, walk, write

FREE = {"cost_bps": 0, "fill": "close"}


def printed(*words):
    return " ".join(cli(*words).stdout.split())


def instruction(targets, close=None, **options):
    """The first close is that of 4 March 2024."""
    prices = bars(close or [100, 101, 102, 101, 102][: len(targets)])
    result = rb.backtest(prices, strategies=[told(targets, "told", sized=True)], **FREE | options)
    return result.summary()["next"]["instruction"]


@pytest.mark.parametrize(
    ("targets", "options", "words"),
    [
        ([0, 1, 1, 1], {}, "stay long (since 6 Mar 2024), no trade"),
        ([1, -1, -1, -1], {}, "stay short (since 6 Mar 2024), no trade"),
        ([1, 0, 0, 0], {}, "stay in cash (since 6 Mar 2024), no trade"),
        ([0, 0, 0, -1], {"long_only": True}, "stay in cash (since 4 Mar 2024), no trade"),
        ([0, 0, 0, 1], {}, "BUY, to go from cash to long"),
        ([-1, -1, -1, 1], {}, "BUY, to go from short to long"),
        ([-1, -1, -1, 0], {}, "BUY, to go from short to cash"),
        ([1, 1, 1, 0], {}, "SELL, to go from long to cash"),
        ([1, 1, 1, -1], {}, "SELL, to go from long to short"),
        ([1, 1, 1, -1], {"long_only": True}, "SELL, to go from long to cash"),
        ([1, 1, 1, 0.4], {}, "SELL, to go from long to 40% long"),
        ([-0.3, -0.3, -0.3, -1], {}, "SELL, to go from 30% short to short"),
        ([0.5, 0.5, 0.5, 0.7], {"band": 0.1}, "BUY, to go from 50% long to 70% long"),
        (
            [0.5, 0.5, 0.5, 0.55],
            {"band": 0.1},
            "stay 50% long (since 5 Mar 2024), no trade: the target, 55% long, is near enough",
        ),
    ],
)
def test_the_instruction(targets, options, words):
    assert instruction(targets, **options) == words


def test_a_whole_short_that_has_drifted_is_still_a_short():
    assert instruction([-1, -1, -1], [100, 95, 90]) == "stay short (since 5 Mar 2024), no trade"


def test_a_part_inside_the_band_is_not_called_whole():
    assert instruction([-0.6, -0.6, -1], [100, 100, 100], band=0.5).startswith("stay 60% short")


def test_a_ruined_account_has_nothing_to_do():
    words = instruction([-1, -1, 1, 1], [100, 90, 210, 200])
    assert words.startswith("no trade: the backtest's account is ruined")


def test_an_order_waits_through_a_halt():
    """Nothing trades from 20 to 23 March."""
    prices = rb.load_prices(FAULTS / "halted.csv")
    late = rb.strategy(lambda bars: pd.Series(bars.close.index >= "2023-03-17", bars.close.index) * 1.0, name="late")
    result = rb.backtest(prices, strategies=[late])
    for day in ("2023-03-17", "2023-03-22"):
        said = result.explain(day)
        assert (said["instruction"], said["held"], said["trade"]) == ("BUY, to go from cash to long", 0, None)
    assert result.summary()["next"]["instruction"] == "stay long (since 24 Mar 2023), no trade"


def test_explain_says_that_it_waited():
    rule = "lambda bars: (bars.close.index >= '2023-03-17') * 1.0"
    write("late.py", f"import rwma_backtest as rb\nlate = rb.strategy({rule}, name='late')\n")
    said = printed("explain", FAULTS / "halted.csv", "--plugins", "late.py", "-s", "late", "--date", "2023-03-17")
    assert "The order to BUY could not trade on the next day, so it waited." in said


def test_a_draw_that_falls_on_a_minority_is_said_to():
    bars([100, 100, 100]).to_csv("flat.csv")
    words = ["run", "flat.csv", "-s", "always_up", "-s", "always_down", "--prior", "always_up=3", "--no-report"]
    sides = set()
    for seed in range(12):
        said = printed(*words, "--seed", seed)
        side = re.search(r"Next: stay (long|short)", said)[1]
        assert "75.0% of the vote says up and 25.0% down" in said
        assert ("has drawn one of the minority who say down" in said) == (side == "short")
        sides.add(side)
    assert sides == {"long", "short"}


def test_init_writes_the_settings_for_trading_as_comments():
    cli("init")
    text = Path("rwma.toml").read_text()
    block = text[text.index("## If you will trade the calls") :].split("\n\n")[0]
    expected = {"long_only": True, "draw": "fractional", "band": 0.1, "objective": "net"}
    assert not expected.keys() & tomllib.loads(text).keys()
    write("rwma.toml", text.replace(block, re.sub(r"(?m)^# ", "", block)))
    assert expected.items() <= tomllib.loads(Path("rwma.toml").read_text()).items()
    walk(400).to_csv("A.csv")
    assert cli_json("run", "A.csv", "--no-report")["learner"] == rb.backtest("A.csv", **expected).summary()["learner"]


def test_weighted_majority_shows_its_real_vote_and_no_draw():
    bars([100, 100, 100]).to_csv("flat.csv")
    words = ["flat.csv", "-s", "always_up", "-s", "always_down", "--learner", "wma"]
    words += ["--prior", "always_up=53", "--prior", "always_down=47"]
    for said in (printed("run", *words, "--no-report"), printed("explain", *words, "--date", "2024-03-05")):
        assert "53.0% of the vote says up and 47.0% down" in said
        assert "the heavier side always wins" in said.lower()
        assert not re.search("lazy|lazily|random number", said)


@pytest.mark.parametrize("options", [{"draw": "fractional"}, {"learner": "wealth"}])
def test_a_trades_side_is_that_of_its_units(options):
    trades = rb.backtest(prices_of(0), strategies=pool_of(0), **options).trades
    assert ((trades.units > 0) & (trades.position < 0)).any() or ((trades.units < 0) & (trades.position > 0)).any()
    assert trades.action.tolist() == ["BUY" if units > 0 else "SELL" for units in trades.units]


def test_a_sleeper_sits_out():
    walk(400).to_csv("A.csv")
    said = printed("explain", "A.csv", "--sleeping", "--date", "2016-06-01")
    assert "sits the day out" in said
    assert "counts half" not in said


@pytest.mark.parametrize("options", [{}, {"draw": "fractional"}, {"learner": "wealth"}])
def test_a_ruined_account_is_flat_and_has_no_sharpe_ratio_anywhere(options):
    result = follow([-1, -1, -1, 1, 1], [100, 90, 210, 200, 220], **options)
    assert result.daily.position.tolist()[2:] == [0, 0, 0]
    summary, page = result.summary(), result.report("reports").html
    assert (summary["learner"]["sharpe"], summary["best_by_return"]["sharpe"]) == (None, None)
    assert (summary["next"]["position"], summary["next"]["order"], summary["next"]["ruined"]) == (0, None, True)
    assert pd.read_csv(page.with_name(f"{page.stem}-experts.csv")).sharpe.isna().all()


def repeated(command):
    return cli_json(*shlex.split(command)[1:], "--no-report")


def test_the_repeat_command_outlives_a_change_of_the_config():
    walk(400).to_csv("A.csv")
    first = cli_json("run", "A.csv", "--objective", "net", "--band", 0.1, "--draw", "fractional", "--no-report")
    write("rwma.toml", 'cost_bps = 40\nprior = "equal"\nlong_only = true')
    assert repeated(first["command"])["learner"] == first["learner"]


def test_there_is_no_repeat_command_that_gives_another_result():
    pd.concat([walk(400, seed).assign(symbol=name) for seed, name in enumerate("AB")]).to_csv("both.csv")
    summary = rb.backtest(rb.load_prices("both.csv", symbol="B")).summary()
    assert summary["command"] is None or repeated(summary["command"])["learner"] == summary["learner"]


def test_the_bound_follows_a_very_uneven_prior():
    run = rb.learn(np.tile([0.45, 0.55], (10_000, 1)), prior=[1e-6, 1 - 1e-6])
    assert (run.regret, run.regret_bound) == pytest.approx((693, 871), abs=1)


def test_macd_with_its_periods_swapped_is_refused():
    with pytest.raises(rb.RwmaError, match="fast"):
        rb.backtest(walk(), strategies=["macd:fast=26:slow=12"])


def tokyo(gap=0.01):
    """Prices, and the votes of a rule that knows each opening gap and nothing of the day that follows it."""
    generator = np.random.default_rng(0)
    gaps, days = generator.normal(0, gap, 1500), generator.normal(0, 0.01, 1500)
    close = 100 * np.exp((gaps + days).cumsum())
    prices = pd.DataFrame({"open": close / np.exp(days), "close": close}, pd.bdate_range("2015-01-01", periods=1500))
    return prices, np.append(np.sign(gaps[1:]), 0)


def unearned(result):
    return [alarm for alarm in result.summary()["alarms"] if alarm.startswith("Hits that no trade could earn")]


@pytest.mark.parametrize("rivals", [[], ["always_up", "momentum"]])
@pytest.mark.parametrize("gap", [0.004, 0.01])
def test_hits_from_the_opening_gap_are_called_unearned(rivals, gap):
    prices, votes = tokyo(gap)
    (alarm,) = unearned(rb.backtest(prices, strategies=[told(votes, "overseas"), *rivals], start=prices.index[0]))
    shown = np.mean(votes[:-1] == longhand.outcomes(prices.close)[:-1])
    earned = np.mean(votes[:-1] == np.sign(prices.close - prices.open)[1:])
    assert f"overseas is right on {shown:.1%}" in alarm
    assert f"on {earned:.1%} from its fill to the close" in alarm


def test_so_are_those_of_a_rule_that_votes_on_few_days():
    """Its days in cash put it behind buy-and-hold by hit rate, though it is right on most of its votes."""
    prices, votes = tokyo()
    prices = prices.mul(np.exp(0.002 * np.arange(1500)), axis=0)
    votes[np.arange(1500) % 10 > 0] = 0
    assert unearned(rb.backtest(prices, strategies=[told(votes, "overseas"), "always_up"]))


def test_hits_that_a_trade_does_earn_are_not():
    prices, _ = tokyo()
    votes = np.append(np.sign(prices.close - prices.open)[1:], 0)
    assert not unearned(rb.backtest(prices, strategies=[told(votes, "seer")]))


@needs_shared
@pytest.mark.parametrize("path", sorted([*SHARED.glob("stocks/*.gz"), *SHARED.glob("etfs/*.gz")]), ids=lambda p: p.name)
def test_nor_are_those_on_real_stocks_and_funds(path):
    assert not unearned(rb.backtest(path))


@pytest.mark.parametrize("draw", ["lazy", "independent"])
def test_explain_gives_a_point_beside_the_random_number_only_for_the_lazy_draw(draw):
    walk(300).to_csv("A.csv")
    words = ["explain", "A.csv", "-s", "always_up", "-s", "always_down", "--draw", draw]
    day, said = cli_json(*words), printed(*words)
    assert f"random number is {day['random_number']:.4f}" in said
    assert (f"that the last call had: {day['point']:.4f}" in said) == (draw == "lazy")
