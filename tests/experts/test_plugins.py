import json
import os
from pathlib import Path

import pandas as pd
import pytest

import rwma_backtest as rb
from tests.helpers import ROOT, bars, cli, cli_json, plugin, shell, walk, write

HONEST = "return bars.close.diff(days)"


def test_a_plugin_joins_the_default_pool_and_takes_specs():
    path = plugin("ideas/a.py", "return helper.change(bars, days)", head="import helper\n")
    write("ideas/helper.py", "def change(bars, days):\n    return bars.close.diff(days)\n")
    assert "mine:days=3" in rb.backtest(walk(), plugins="ideas").votes
    votes = rb.backtest(walk(), plugins=path, strategies=["mine:days=5", "momentum:days=5"]).votes
    assert votes.iloc[:, 0].equals(votes.iloc[:, 1])


def test_a_plugin_may_name_types_that_only_a_type_checker_imports():
    source = """
from typing import TYPE_CHECKING
import rwma_backtest as rb
if TYPE_CHECKING:
    import pandas as pd
@rb.strategy
def mine(bars, days: int) -> pd.Series:
    return bars.close.diff(days)
"""
    write("typed.py", source)
    votes = rb.backtest(walk(), plugins="typed.py", strategies=["mine:days=5", "momentum:days=5"]).votes
    assert votes.iloc[:, 0].equals(votes.iloc[:, 1])
    with pytest.raises(rb.RwmaError, match="days must be a whole number"):
        rb.backtest(walk(), plugins="typed.py", strategies="mine:days=2.5")


def test_the_example_plugins_pass_the_check():
    walk(300).to_csv("prices.csv")
    checks = cli_json("check", "--workspace", ROOT, "--source", "prices.csv")["checks"]
    assert [each["error"] for each in checks] == [None] * 6


def test_an_unnamed_folder_is_only_hinted_at():
    write("strategies/live.py", "open('ordered', 'w')")
    assert "--plugins strategies" in cli("run", "--no-report").stderr
    cli("new", "idea")
    assert cli_json("run", "--no-report")["plugins"] == ["idea"]
    assert not Path("ordered").exists()


def test_a_name_clash_names_both_files():
    with pytest.raises(rb.StrategyError, match=r"a\.py and in .*b\.py"):
        rb.backtest(walk(), plugins=[plugin("a.py", HONEST), plugin("b.py", HONEST)])
    with pytest.raises(rb.StrategyError, match="built-in"):
        rb.backtest(walk(), plugins=plugin("c.py", HONEST, name="momentum"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "line 5): ZeroDivisionError"),
        ("return (", "line 5): SyntaxError"),
        ("raise SystemExit", "line 5): SystemExit"),
        ("return bars.close.diff().dropna()", "wrong length"),
        ("return bars.close.reset_index(drop=True)", "index"),
        ("return bars.close > 3", "a - b for a > b"),
        ("return None", "NoneType"),
        ("return bars.close.astype(str)", "Return numbers"),
    ],
)
def test_a_broken_plugin_is_an_error_with_its_own_line(body, message):
    told = cli("run", "--plugins", plugin("broken.py", body), status=1).stderr
    assert message in told
    assert "broken.py, line" in told


def test_what_a_plugin_prints_does_not_corrupt_json():
    path = plugin("loud.py", f"print('a'); os.write(1, b'b'); {HONEST}", head="import os\nprint('c')\n")
    assert json.loads(shell("run", "--plugins", path, "--json", "--no-report").stdout)["plugins"] == ["mine"]


def test_an_installed_plugin_runs_only_when_named():
    # These are the files that an installer leaves, so the test needs none.
    plugin("site/ideas.py", HONEST)
    write("site/ideas-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: ideas\nVersion: 1\n")
    write("site/ideas-1.dist-info/entry_points.txt", "[rwma_backtest.strategies]\nmine = ideas:mine\n")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(Path("site").resolve()), str(ROOT)])}
    for flags, plugins in (([], []), (["-s", "mine:days=2,3"], ["mine"])):
        assert json.loads(shell("run", *flags, "--json", "--no-report", env=environment).stdout)["plugins"] == plugins
    assert "Installed\n  mine:days=3" in shell("strategies", env=environment).stdout


def test_signals_from_a_file_vote_on_their_dates():
    write(
        "signals.csv", "Date;Words;Score\n07.03.2024;SELL;0,5\n04.03.2024;buy;-2\n05.03.2024;Hold;\n13.03.2024;up;1\n"
    )
    votes = rb.backtest(bars(range(1, 6)), strategies="always_up", signals="signals.csv").votes
    assert votes.Words.tolist() == [1, 0, 0, -1, 0]
    assert votes.Score.tolist() == [-1, 0, 0, 1, 0]


def test_an_unreadable_signal_names_its_row():
    pd.DataFrame({"Date": ["2024-03-04"], "Tip": ["maybe"]}).to_csv("signals.csv", index=False)
    with pytest.raises(rb.DataError, match="row 2 has 'maybe'"):
        rb.backtest(bars([1, 2]), signals="signals.csv")


def test_signals_with_a_symbol_column_vote_on_that_symbol_alone():
    write("signals.csv", "Date,Ticker,Tip\n2024-03-04,A,sell\n2024-03-04,b,buy\n")
    portfolio = rb.backtest(dict.fromkeys("ABC", bars([1, 2])), strategies="Tip", signals="signals.csv").summary()
    assert [each["learner"]["hit_rate"] for each in portfolio["symbols"].values()] == [0, 1, 0.5]
    assert "none for C" in " ".join(portfolio["symbols"]["C"]["warnings"])
    assert "ends on 2024-03-04" in " ".join(portfolio["symbols"]["A"]["warnings"])


def test_a_date_format_for_the_signals_leaves_the_prices_readable():
    bars([1, 2]).to_csv("prices.csv")
    write("signals.csv", "Date,Tip\n04/03/2024,sell\n")
    result = rb.backtest("prices.csv", strategies="Tip", signals="signals.csv", date_format="%d/%m/%Y")
    assert result.votes.Tip.tolist() == [-1, 0]


def test_a_column_named_sell_must_not_vote_up():
    prices = walk(30)
    sells = (prices.close.diff() < 0).astype(int).rename("sell")
    sells.to_csv("flags.csv")
    with pytest.raises(rb.DataError, match="would vote up"):
        rb.backtest(prices, strategies="always_up", signals="flags.csv")
    (-sells).to_csv("votes.csv")
    assert rb.backtest(prices, strategies="always_up", signals="votes.csv").votes.iloc[:, -1].min() == -1


def test_two_columns_of_signals_need_two_names():
    prices = walk(30)
    prices[["open", "close"]].set_axis(["mine", "mine"], axis=1).to_csv("twins.csv")
    with pytest.raises(rb.DataError, match="a name of its own"):
        rb.backtest(prices, strategies="always_up", signals="twins.csv")
