"""The sentences of a first screen, which the terminal, the picture and the page share."""

from collections.abc import Mapping

from rwma_backtest.errors import counted, some
from rwma_backtest.formats import change, figure, share
from rwma_backtest.results.summary import TIE, Assumptions, Call, Summary

HINDSIGHT_REMINDER = (
    "Picking the best row is hindsight too: among so many, one wins by chance. "
    "Choose a learner first, then judge it on days that you have not seen."
)
UNKNOWN_DIVIDENDS = "Without an adjusted close, dividends count only if the source put them in its closes."
VOTES = {1: "up", -1: "down", 0: "abstains"}
DRAWN = {"lazy": "lazily", "independent": "independently"}


def heading(summary: Summary) -> str:
    sizes = f"{counted(summary.bars, 'bar')}, {counted(summary.experts, 'expert')}"
    plugins = f", plugins included: {some(summary.plugins, 6)}" if summary.plugins else ""
    return f"{summary.start} to {summary.end}, {sizes}{plugins}"


def verdict(summary: Summary) -> str:
    """The result, as frank about a loss as about a win."""
    if summary.members:
        wins = sum(member.beat_holding for member in summary.members.values())
        return (
            f"{_left_out(summary)}{_against_holding(summary, 'holding all')}. "
            f"With this seed it beat holding on {wins:,} of {counted(len(summary.members), 'symbol')}."
        )
    return (
        f"{_against_holding(summary, 'buy-and-hold')}. It called {share(summary.learner.hit_rate)} of days right, "
        f"against {share(summary.rows['best_by_hit_rate'].hit_rate)} for the best strategy in hindsight and "
        f"{share(summary.buy_and_hold.hit_rate)} for always buying."
    )


def _left_out(summary: Summary) -> str:
    if not summary.failed:
        return ""
    in_cash = 1 - sum(summary.weights.values())
    return f"{some(summary.failed)} failed and could not be run, so {share(in_cash, 0)} of the account stays in cash. "


def _against_holding(summary: Summary, holding: str) -> str:
    own, held, band = summary.learner.total_return, summary.buy_and_hold.total_return, summary.band
    result = "was ruined (-100%)" if summary.learner.ruined else f"returned {change(own)} after costs"
    if summary.beat_holding:
        return f"The learner {result} and beat {holding} ({change(held)}), {_by_luck_or_not(summary)}"
    relation = "matched" if abs(own - held) <= TIE else "lost to"
    text = f"The learner {result} and {relation} {holding} ({change(held)})"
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
    if assumed.draw == "fractional":
        said.append("Positions are fractional.")
    else:
        said.append(f"Calls are drawn {DRAWN[assumed.draw]}, with seed {assumed.seed}.")
    if summary.members:
        portion = "an equal share of" if len(set(summary.weights.values())) == 1 else "its weight in"
        said.insert(
            0,
            f"Each symbol has its own learner and {portion} the cash, which is never rebalanced and sits idle "
            "outside its dates. Currencies are not converted.",
        )
    return said


def trading_assumptions(assumed: Assumptions) -> list[str]:
    """Those that hold whichever learner is chosen."""
    days = sum(assumed.fills.values())
    fills = [f"the {name}" for name in assumed.fills]
    if len(fills) > 1:
        fills = [f"the {name} ({share(count / days, 0)} of days)" for name, count in assumed.fills.items()]
    fee = f"{assumed.short_bps:g} bps a year" if assumed.short_bps else "no fee"
    sell = "SELL goes to cash" if assumed.long_only else f"SELL goes short, for {fee}"
    said = [
        f"Trades are filled at {' or '.join(fills)}, and cost {assumed.cost_bps:g} bps a side.",
        f"{sell}. Cash starts at {assumed.cash:,.10g} and earns nothing.",
    ]
    if not assumed.dividends_known:
        said.append(UNKNOWN_DIVIDENDS)
    return said


def next_action(call: Call) -> str:
    target = "" if abs(call.position) == 1 else f" (hold {share(call.position, 0)} of equity)"
    outvoted = call.p_up < 0.5 if call.action == "BUY" else call.action == "SELL" and call.p_up > 0.5
    return (
        f"{call.action}{target} after the close of {call.as_of}. {share(call.p_up)} of the vote says up"
        f"{', and the draw fell on the minority' if outvoted else ''}; that share is not the chance of a rise."
    )


def leaders(call: Call) -> str:
    return ", ".join(f"{each.name} ({weight(each.weight)}, {VOTES[each.vote]})" for each in call.leaders)


def weight(value: float) -> str:
    return share(value, 1 if value >= 0.01 else 3)


def regret(summary: Summary) -> str:
    guarantee = summary.learner.guarantee
    assert guarantee, "a portfolio has no one regret"
    unit = guarantee.regret_unit
    digits = 1 if unit in ("mistakes", "scaled loss") else 3
    amount = figure(guarantee.regret, digits)
    bound = "no bound applies"
    if guarantee.regret_bound is not None:
        bound = f"its bound is {figure(guarantee.regret_bound, digits)}"
    if guarantee.shortfall is not None:
        return f"Regret: {amount} in {unit}; {bound}. Shortfall: {figure(guarantee.shortfall)}."
    measure = unit if unit == "mistakes" else f"in {unit}"
    scope = ", the most over any expert's waking days" if summary.assumptions.sleeping else ""
    return f"Expected regret: {amount} {measure}{scope}; {bound}. The bound promises no profit."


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
