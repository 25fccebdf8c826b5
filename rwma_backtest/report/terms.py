"""The terms of art that a page uses, each with its meaning in plain words."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Term:
    name: str
    pattern: str  # that finds it in a text, at the start of a word
    meaning: str


# fmt: off
TERMS = (
    Term("learner", "learner", "The method on trial. It weighs the experts by their record and makes each day's call."),
    Term("expert", "expert", "A trading rule with one value for each of its parameters, such as momentum:days=21."),
    Term("bar", r"bars?\b", "One trading day's prices."),
    Term("call", r"calls?\b", "BUY, SELL or CASH: the side to be on after a close. It may need no trade."),
    Term("position", "position", "The share of the account in the market: 100% is fully long, 0% cash, -100% short."),
    Term("long, short", r"(long|short)\b",
         "Long is owning, which gains if the price rises. Short is having sold on loan, which gains if it falls."),
    Term("equity", "equity", "What the account is worth: its cash and what it holds."),
    Term("holding", r"buy-and-hold|holding\b", "Buy-and-hold: buying at the start and never selling."),
    Term("hindsight", "hindsight", "Chosen once the outcome was known. Nobody could have picked it beforehand."),
    Term("seed", "seed",
         "The number that fixes a run's random draws. Another seed gives other calls from the same prices, so judge "
         "by the band in which 9 seeds in 10 end, and not by one."),
    Term("draw", r"(?<!to )draws?\b|drawn",
         "Picking the expert to follow by lot, with the weights as chances. The lazy draw changes sides as seldom as "
         "those chances allow."),
    Term("weight", "weight", "An expert's say in the call. It shrinks with each of its mistakes."),
    Term("regret", "regret",
         "How much worse the learner did than the best expert, on average over its draws. It counts wrong days "
         "unless another unit is named."),
    Term("bound", r"bound\b", "The most that regret can be, as proved for any prices. It says nothing of profit."),
    Term("beta", "beta", "What a mistake multiplies an expert's weight by. It is not a share's beta to the market."),
    Term("hit rate", "hit rate", "The share of days on which the price moved as called. A coin gets 50%."),
    Term("95% interval", "95% interval", "The range in which the true figure probably lies, given only so many days."),
    Term("gross, net", r"gross|net\b", "Before the costs of trading, and after them."),
    Term("CAGR", "CAGR", "The steady yearly growth that would give the same result."),
    Term("Sharpe ratio", "Sharpe", "Return for each unit of day-to-day swing. Holding shares has given about 0.4."),
    Term("Sortino ratio", "Sortino", "As the Sharpe ratio, but only falls count as swings."),
    Term("drawdown", "drawdown", "The fall from the highest value so far. In a table, the deepest of them."),
    Term("ruined", "ruin", "The account lost everything, and trades no more."),
    Term("equal vote", "equal vote", "Following the plain majority of the experts, with no learning."),
    Term("wealth mixture", "wealth mix", "Splitting the cash among the experts at the start, and leaving it there."),
    Term("best across all", "best (across|for) all", "The one expert that made most over all symbols together."),
    Term("each one's best", "one.{1,5}s best|own bests|its best", "For each symbol, the expert that made most on it."),
    Term("bps", "bps|basis point", "Basis points: hundredths of a percent. 5 bps a side is 0.05% of each buy or sale."),
    Term("fill", "fill", "The price that a trade gets. It comes after the close on which the call was made."),
    Term("log scale", "log scale", "Equal heights are equal percentages, so a doubling looks the same anywhere."),
    Term("round trip", "round trip", "The time from leaving cash until the account is back in it, or changes sides."),
    Term("profit factor", "profit factor", "The money won for each unit lost. Below 1, the losses were larger."),
    Term("near-duplicate", "near-duplicate", "An expert that votes like a better one on about 95% of days."),
    Term("points", r"points\b", "Percentage points: from 4% to 6% is 2 points."),
    Term("p", "p = ", "How often chance alone does as well. Up to 0.05, one time in twenty, counts as more than luck."),
    Term("SPA test", "SPA test", "Whether the best of many rules beat holding, allowing for their number."),
    Term("data hash", "data hash", "A fingerprint of the prices. Two runs with the same one used the same prices."),
    Term("x2.1e+09", r"x\d\.\de\+\d",
         "The money was multiplied by 2.1 with the point moved 9 places: 2,100,000,000. No market would let you."),
)
# fmt: on


def terms_in(html: str) -> list[Term]:
    """Those that a part of a page shows."""
    text = re.sub(r"(?s)<script.*?</script>|<[^>]*>", " ", html)
    return [term for term in TERMS if re.search(rf"\b(?:{term.pattern})", text, re.IGNORECASE)]
