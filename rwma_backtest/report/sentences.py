"""The sentences of a first screen, which the terminal, the picture and the page share."""

from collections.abc import Mapping

from rwma_backtest.errors import counted, some
from rwma_backtest.formats import change, figure, share
from rwma_backtest.report import calls
from rwma_backtest.results.summary import TIE, Assumptions, Summary

UNKNOWN_DIVIDENDS = "Without an adjusted close, dividends count only if the source put them in its closes."
OF_A_LIST = (
    "A list of today's members leaves out those that failed, which flatters the past. Currencies are not converted."
)
RISK_GAP = 0.1  # in the Sharpe ratio, or in the deepest fall as a share of equity, that is worth a word
DRAWN = {"lazy": "so as to trade least (the lazy draw)", "independent": "afresh each day (the independent draw)"}
PRIORS = {
    "holding": "Buy-and-hold starts with half of the weight, so a rule must prove itself against it.",
    "equal": "All experts start with the same weight.",
    "family": "All strategies start with the same weight, which their variants share.",
    "given": "The experts start with the weights that you gave.",
}


def heading(summary: Summary) -> str:
    if summary.only_strategy:
        return f"{summary.start} to {summary.end}, {counted(summary.bars, 'bar')}, {summary.only_strategy}"
    sizes = f"{counted(summary.bars, 'bar')}, {counted(summary.experts, 'expert')}"
    plugins = f", plugins included: {some(summary.plugins, 6)}" if summary.plugins else ""
    return f"{summary.start} to {summary.end}, {sizes}{plugins}"


def verdict(summary: Summary) -> str:
    """The result, as frank about a loss as about a win."""
    holding = "holding all" if summary.members or summary.universe else "buy-and-hold"
    said = [f"{_left_out(summary)}{_against_holding(summary, holding)}.", _risk(summary), _record(summary)]
    return " ".join(filter(None, said))


def _risk(summary: Summary) -> str:
    """A word on risk, where it tells another story than the return."""
    own, held = summary.learner, summary.buy_and_hold
    sharpe_lead, smaller_fall = own.sharpe - held.sharpe, own.max_drawdown - held.max_drawdown
    figures = (
        f"its deepest fall was {share(abs(own.max_drawdown), 0)} against {share(abs(held.max_drawdown), 0)}, and its "
        f"Sharpe ratio {figure(own.sharpe)} against {figure(held.sharpe)}"
    )
    if summary.beat_holding and (sharpe_lead < -RISK_GAP or smaller_fall < -RISK_GAP):
        return f"It took more risk for that return: {figures}."
    lost = own.total_return < held.total_return - TIE
    if lost and sharpe_lead > 0 and (sharpe_lead > RISK_GAP or smaller_fall > RISK_GAP):
        return f"Yet it earned more for the risk that it took: {figures}."
    return ""


def _record(summary: Summary) -> str:
    if summary.members:
        wins = sum(member.beat_holding for member in summary.members.values())
        who = "With this seed it" if summary.band.seeds > 1 else "It"
        return f"{who} beat holding on {wins:,} of {counted(len(summary.members), 'symbol')}."
    if summary.only_strategy:
        return _own_record(summary)
    if summary.universe:
        best = summary.rows["best_by_return"]
        return f"The best portfolio in hindsight, {best.name}, returned {change(best.total_return)}."
    return (
        f"It called {share(summary.learner.hit_rate)} of days right, against "
        f"{share(summary.rows['best_by_hit_rate'].hit_rate)} for the best strategy in hindsight and "
        f"{share(summary.buy_and_hold.hit_rate)} for always buying."
    )


def _own_record(summary: Summary) -> str:
    """A strategy is judged on the days that it voted, and by its round trips."""
    own, trips = summary.learner, summary.round_trips["all"]
    if not own.voting_rate:
        return "It never voted."
    record = (
        f"It voted on {share(own.voting_rate, 0)} of days and was right on {share(own.hit_rate_when_voting)} of those, "
        f"where always buying is right on {share(summary.buy_and_hold.hit_rate)} of all days."
    )
    if summary.universe:
        record = f"It was in the market on {share(own.exposure, 0)} of days."
    if not trips.round_trips:
        return record
    return f"{record} It won {share(trips.win_rate, 0)} of {counted(trips.round_trips, 'round trip')}."


def _left_out(summary: Summary) -> str:
    if not summary.failed:
        return ""
    in_cash = 1 - sum(summary.weights.values())
    failed = f"{some(summary.failed)} failed and could not be run"
    return f"{failed}, so {share(in_cash, 0)} of the account stays in cash. "


def _against_holding(summary: Summary, holding: str) -> str:
    own, held, band = summary.learner.total_return, summary.buy_and_hold.total_return, summary.band
    result = "was ruined (-100%)" if summary.learner.ruined else f"returned {change(own)} after costs"
    who = summary.only_strategy or "The learner"
    if summary.beat_holding:
        return f"{who} {result} and beat {holding} ({change(held)}), {_by_luck_or_not(summary)}"
    relation = "matched" if abs(own - held) <= TIE else "lost to"
    text = f"{who} {result} and {relation} {holding} ({change(held)})"
    if band.seeds > 1:
        text += f"; {share(band.beat_buy_and_hold, 0)} of {band.seeds} seeds beat holding"
    return text


def _by_luck_or_not(summary: Summary) -> str:
    if summary.band.beat_buy_and_hold < 0.5:
        return f"but on a lucky draw: only {share(summary.band.beat_buy_and_hold, 0)} of seeds did"
    if summary.growth_lead and summary.growth_lead.low > 0:
        return "by more than luck usually gives"
    return "though luck alone could explain that"


def assumptions(summary: Summary) -> list[str]:
    assumed = summary.assumptions
    said = trading_assumptions(assumed)
    if not summary.only_strategy:
        said += [PRIORS[assumed.prior], _drawing(assumed)]
        if assumed.learn_from:
            said.append(f"Learning began on {assumed.learn_from}.")
    if assumed.band:
        said.append(f"The account trades only when it is more than {100 * assumed.band:g}% of equity from its target.")
    if summary.members:
        portion = "an equal share of" if len(set(summary.weights.values())) == 1 else "its weight in"
        said.insert(
            0,
            f"Each symbol has its own account and {portion} the cash, which is never rebalanced and sits idle, "
            f"without interest, outside its dates. {OF_A_LIST}",
        )
    if summary.universe:
        portion = "equal shares" if len(set(summary.weights.values())) == 1 else "their weights"
        said.insert(
            0,
            f"All symbols share one account, which never borrows. Holding all buys them in {portion}, and trades again "
            f"only when one joins or leaves. {OF_A_LIST}",
        )
    return said


def _drawing(assumed: Assumptions) -> str:
    if assumed.draw == "fractional":
        return "The position is the weighted mean of the experts' targets."
    if assumed.draw == "none":
        return "The heavier side always wins."
    return f"The expert to follow is drawn {DRAWN[assumed.draw]}, with seed {assumed.seed}."


def _earning(interest: float | str) -> str:
    if not interest:
        return "earns nothing"
    rate = f"the rates in {interest}" if isinstance(interest, str) else f"{interest:g}% a year"
    return f"earns {rate}; the Sharpe and Sortino ratios are in excess of that"


def trading_assumptions(assumed: Assumptions) -> list[str]:
    """Those that hold whichever learner is chosen."""
    days = sum(assumed.fills.values())
    fills = [f"the {name}" for name in assumed.fills]
    if len(fills) > 1:
        fills = [f"the {name} ({share(count / days, 0)} of days)" for name, count in assumed.fills.items()]
    fee = f"{assumed.short_bps:g} bps a year" if assumed.short_bps else "no fee"
    sell = "SELL goes to cash" if assumed.long_only else f"SELL goes short, for {fee}"
    per_order = f" and {assumed.fee:,.10g} an order" if assumed.fee else ""
    said = [
        f"Trades are filled at {' or '.join(fills)}, and cost {assumed.cost_bps:g} bps a side{per_order}.",
        f"{sell}. Cash starts at {assumed.cash:,.10g} and {_earning(assumed.interest)}.",
    ]
    if not assumed.dividends_known:
        said.append(UNKNOWN_DIVIDENDS)
    return said


def regret(summary: Summary) -> str:
    guarantee = summary.learner.guarantee
    assert guarantee, "a portfolio has no one regret"
    unit = guarantee.regret_unit
    digits = 1 if unit in ("mistakes", "mistakes and charges", "scaled loss") else 3
    amount = figure(guarantee.regret, digits)
    bound = "no bound applies"
    if guarantee.regret_bound is not None:
        bound = f"its bound is {figure(guarantee.regret_bound, digits)}"
    since = f" since {summary.assumptions.learn_from}" if summary.assumptions.learn_from else ""
    if guarantee.shortfall is not None:
        return f"Regret{since}: {amount} in {unit}; {bound}. Shortfall: {figure(guarantee.shortfall)}."
    measure = unit if unit.startswith("mistakes") else f"in {unit}"
    scope = ", the most over any expert's waking days" if summary.assumptions.sleeping else ""
    return f"Expected regret{since}: {amount} {measure}{scope}; {bound}. The bound promises no profit."


def learning(summary: Summary) -> list[str]:
    """What there is to say of regret and seeds. With one strategy there is nothing to learn or to draw."""
    if summary.only_strategy:
        return []
    return [regret(summary), band(summary)] if summary.learner.guarantee else [band(summary)]


def call_lines(summary: Summary) -> list[str]:
    """The next call, and who leads. A portfolio has one for each symbol instead."""
    call = summary.next_call
    if call is None:
        return []
    if summary.only_strategy:
        return [f"Next: {calls.next_action(call, with_vote=False)}"]
    return [f"Next: {calls.next_action(call)}", f"Leading: {calls.leaders(call)}"]


def band(summary: Summary) -> str:
    seeds = summary.band
    if seeds.seeds == 1:
        return "Nothing is drawn, so every seed gives this result."
    text = (
        f"Over {seeds.seeds} seeds the median net return is {change(seeds.median)}, and the 5-95% band runs from "
        f"{change(seeds.p5)} to {change(seeds.p95)}."
    )
    if summary.learner.guarantee:
        text += f" The expected hit rate is {share(summary.learner.guarantee.expected_hit_rate)}."
    return text


def failures(failed: Mapping[str, str]) -> list[str]:
    return [f"Left out {name}: {reason.removeprefix(f'{name}: ')}" for name, reason in failed.items()]
