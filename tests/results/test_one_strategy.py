import re

import pytest

import rwma_backtest as rb
from tests.helpers import cli, walk

ONE = "momentum:days=5"
OF_LEARNING = re.compile(r"(?i)regret|\bweights\b|learner|rwma(?![ .-])|hindsight|mixture|experts\b")


def words_of(path):
    page = re.sub(r"(?s)<(style|script)\b.*?</\1>", "", path.read_text())
    return re.sub(r"<[^>]+>", " ", page)


@pytest.mark.parametrize("sources", [["A.csv"], ["A.csv", "B.csv"]], ids=["alone", "portfolio"])
def test_the_output_is_about_the_strategy(sources, tmp_path):
    for seed, source in enumerate(sources):
        walk(300, seed).to_csv(source)
    screen = cli("run", *sources, "-s", ONE, "--no-pages").stdout
    for text in (screen, words_of(next(tmp_path.glob("reports/*.html")))):
        assert ONE in text and "buy-and-hold" in text.lower()
        assert OF_LEARNING.findall(text) == []


def test_the_screen_has_its_round_trips_and_its_hit_rate_when_voting():
    walk(300).to_csv("A.csv")
    expert = rb.backtest("A.csv", strategies="rsi_reversion:days=3").experts.iloc[0]
    screen = cli("run", "A.csv", "-s", "rsi_reversion:days=3", "--no-report").stdout
    assert f"{expert.hit_rate_when_voting:.1%}" in screen and f"{expert.hit_rate:.1%}" not in screen
    assert f"{expert.round_trips}" in screen and "round trips" in screen.lower()


@pytest.mark.parametrize("name", ["regret", "weights"])
def test_there_is_no_chart_of_learning(name):
    with pytest.raises(rb.RwmaError, match="chart"):
        rb.backtest(walk(100), strategies=ONE).chart(name)


@pytest.mark.parametrize(
    "options", [{}, {"sleeping": True}, {"draw": "fractional"}, {"learner": "exp3"}, {"learner": "wma"}], ids=str
)
def test_what_is_shown_under_its_name_is_its_own_account(options):
    result = rb.backtest(walk(300), strategies="rsi_reversion:days=3", **options)
    assert result.daily.equity.tolist() == pytest.approx(result.expert("rsi_reversion").daily.equity.tolist())


def test_a_symbol_has_the_same_hit_rate_in_a_portfolio():
    for seed, source in enumerate(["A.csv", "B.csv"]):
        walk(300, seed).to_csv(source)
    expert = rb.backtest("A.csv", strategies="rsi_reversion:days=3").experts.iloc[0]
    screen = cli("run", "A.csv", "B.csv", "-s", "rsi_reversion:days=3", "--no-report").stdout
    assert f"{expert.hit_rate_when_voting:.1%}" in screen
