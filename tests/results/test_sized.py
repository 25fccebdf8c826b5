import numpy as np
import pytest
from pytest import approx

import rwma_backtest as rb
from rwma_backtest import clock
from tests.helpers import bars, cli, cli_json, scripted, walk, write
from tests.results.longhand import keep, sized, trade

PRICES = walk(150)
SIZES = np.random.default_rng(0).integers(-100, 101, (3, 150)) / 100
POOL = [sized(SIZES[0], "a"), sized(SIZES[1], "b"), scripted(np.sign(SIZES[2]), "c"), "always_up"]
PLUGIN = "import rwma_backtest as rb\n@rb.strategy(sized=True)\ndef part(bars):\n    return bars.close * 0 + 0.37\n"


def test_mistakes_by_hand():
    """Up, down, flat and up: (1 - 0.5) / 2 + (1 + 0.2) / 2 + (1 + 1) / 2."""
    expert = trade([0.5, 0.2, 1, -1, 0], bars([100, 101, 100, 100, 102])).experts.iloc[0]
    assert (expert.mistakes, expert.hit_rate, expert.hit_rate_when_voting) == approx((1.85, 1 - 1.85 / 3, 1 / 3))


def test_weights_and_fractional_positions_are_the_longhands():
    result = rb.backtest(PRICES, strategies=POOL, beta=0.8, prior="equal", draw="fractional")
    votes, weights, positions = result.votes.to_numpy(), np.ones(4), []
    for targets, move in zip(votes, np.sign(np.diff(PRICES.close, append=PRICES.close.iloc[-1])), strict=True):
        positions.append(weights @ targets / weights.sum())
        weights = weights * 0.8 ** ((1 - targets * move) / 2)
    assert result.daily.position.tolist() == approx(positions)
    assert result.experts.weight.tolist() == approx(weights / weights.sum())


@pytest.mark.parametrize("learner", ["rwma", "adahedge", "fixed_share", "mlpoly", "exp3"])
@pytest.mark.parametrize("objective", ["hits", "net", "pnl"])
def test_each_learner_takes_the_target_of_an_expert(learner, objective):
    result = rb.backtest(PRICES, strategies=POOL, learner=learner, objective=objective, fill="close", cash=1000)
    positions, figures = result.daily.position, result.summary()["learner"]
    assert result.votes.eq(positions, axis=0).any(axis=1).all()
    assert result.daily.equity.tolist() == approx(keep(positions.tolist(), PRICES, cost_bps=5).equity)
    assert figures["regret_bound"] is None or figures["regret"] <= figures["regret_bound"]


def test_the_learner_of_one_sized_expert_makes_its_mistakes():
    result = trade(SIZES[0], PRICES)
    learner = result.summary()["learner"]
    assert [learner["mistakes"], learner["expected_mistakes"]] == approx([result.experts.mistakes.iloc[0]] * 2)


def test_the_mixture_is_the_mean_of_the_accounts():
    result = rb.backtest(PRICES, strategies=POOL, learner="wealth", prior="equal", cost_bps=0, cash=1000, fill="close")
    books = [keep(result.votes[name].tolist(), PRICES).equity for name in result.votes]
    assert result.daily.equity.tolist() == approx(np.mean(books, axis=0))


def test_wma_refuses_sizes():
    with pytest.raises(rb.RwmaError, match="sized"):
        rb.backtest(PRICES, strategies=POOL, learner="wma")


def flat(document):
    if isinstance(document, dict):
        document = list(document.values())
    if isinstance(document, list):
        return [leaf for each in document for leaf in flat(each)]
    return [document]


@pytest.mark.parametrize("options", [{}, {"objective": "net"}, {"objective": "pnl"}, {"sleeping": True}, {"beta": 0.9}])
def test_whole_sizes_give_every_figure_of_plain_votes(options):
    votes = np.sign(SIZES.round())
    pools = [[make(each, name) for each, name in zip(votes, "abc", strict=True)] for make in (scripted, sized)]
    plain, in_sizes = (rb.backtest(PRICES, strategies=pool, **options) for pool in pools)
    for document in (rb.Result.summary, rb.Result.analysis, lambda result: result.explain("2015-03-02")):
        assert flat(document(in_sizes)) == approx(flat(document(plain)))


def test_the_luck_tests_score_sizes():
    result = rb.backtest(PRICES, strategies=POOL[:2])
    luck = result.analysis()["luck"]
    assert luck["best_by_chance"]["hit_rate"] == approx(result.experts.hit_rate.max())
    assert 0.5 < luck["best_by_chance"]["chance_median"] < 0.56
    moves = np.sign(np.diff(PRICES.close))
    leads = np.cumsum(SIZES[:2, :-1] * moves, axis=1)
    best = max((leads[first] + leads[1 - first, -1] - leads[1 - first]).max() for first in (0, 1))
    assert luck["switching"][1]["hit_rate"] == approx(0.5 + best / (2 * len(moves)))


def test_explain_shows_sizes():
    explanation = rb.backtest(PRICES, strategies=POOL).explain(PRICES.index[40])
    votes = {each["name"]: each["vote"] for each in explanation["experts"]}
    assert votes == {"a": SIZES[0, 40], "b": SIZES[1, 40], "c": np.sign(SIZES[2, 40]), "always_up": 1}


def test_compare_leaves_out_only_wma():
    rows = rb.compare_learners(PRICES, strategies=POOL)["rows"]
    assert {row["learner"] for row in rows} == {"rwma", "adahedge", "fixed_share", "mlpoly", "exp3", "wealth"}


def test_a_portfolio_and_the_reports(tmp_path):
    portfolio = rb.backtest({"A": PRICES, "B": walk(150, 1)}, strategies=POOL[0], cash=1000, fill="close", cost_bps=0)
    expected = sum(np.array(keep(SIZES[0], prices, cash=500).equity) for prices in (PRICES, walk(150, 1)))
    assert portfolio.daily.equity.tolist() == approx(expected)
    assert portfolio.daily.best_across_all.tolist() == approx(expected)
    assert portfolio.report(pages=False).html.exists()
    assert "Leaderboard" in rb.backtest(PRICES, strategies=POOL).report().html.read_text()


def test_the_signal_states_and_records_the_size(monkeypatch):
    write("rwma.toml", 'sources = ["A.csv"]\nplugins = ["part.py"]\nstrategies = ["part"]')
    write("part.py", PLUGIN)
    PRICES.to_csv("A.csv")
    monkeypatch.setattr(clock, "now", lambda: PRICES.index[-1].to_pydatetime().replace(hour=20).astimezone())
    assert "37%" in cli("signal").stdout
    assert cli_json("signal", "--history")["records"][0]["calls"][0]["position"] == 0.37
    assert "37%" in cli("explain", "A.csv", "--date", "2015-03-02").stdout
