"""The orders in words, as a table, as JSON and as CSV."""

from rwma_backtest.daily.morning import Morning
from rwma_backtest.daily.notes import alarms_on, notes_on_all, warnings_on
from rwma_backtest.daily.orders.ticket import Line, Ticket
from rwma_backtest.daily.rows import show_rows
from rwma_backtest.errors import some
from rwma_backtest.formats import share
from rwma_backtest.output import csv_text, plain
from rwma_backtest.report.documents import Document
from rwma_backtest.report.terminal.printing import say

CSV_COLUMNS = ("symbol", "side", "units", "price", "held", "target", "value", "sold_short", "share")


def instruction(line: Line, money_sign: str) -> str:
    """Like: SELL 97 TLT at the open, about $8,900."""
    if not line.bought:
        return "hold"
    moment = "close" if line.fills_at_close else "open"
    about = float(f"{line.value:.3g}")
    words = f"{line.side} {_units(abs(line.bought))} {line.symbol} at the {moment}, about {money_sign}{about:,.10g}"
    if not line.sold_short:
        return words
    return f"{words}: {'grows the short to' if line.held < 0 else 'opens a short of'} {_units(-line.target)}"


def show_ticket(ticket: Ticket, morning: Morning) -> None:
    sign = ticket.export.statement.money_sign
    if morning.replay:
        say("REPLAY of a past morning. These orders are not for today, and nothing is recorded.", style="bold")
    heading = "Orders" if ticket.orders else "No orders"
    say(f"{heading} after the close of {ticket.as_of}, for an account of {_money(ticket.equity, sign)}", style="bold")
    rows = [
        [line.symbol, _units(line.held), _units(line.target), share(line.share), instruction(line, sign)]
        for line in ticket.lines
    ]
    show_rows(["Symbol", "Held", "Target", "Share", "Order"], rows, figures=(1, 2, 3))
    if ticket.orders:
        say(f"Cash left: about {_money(ticket.cash_after, sign)} after costs, from {_money(ticket.cash, sign)}.")
    else:
        say(f"Cash: {_money(ticket.cash, sign)}.")
    if ticket.left_alone:
        say(f"Not in the run, and left alone: {some(ticket.left_alone, 20)}.")
    say(*ticket.notes, *alarms_on(morning), *notes_on_all(morning))


def ticket_document(ticket: Ticket, morning: Morning) -> Document:
    sign = ticket.export.statement.money_sign
    document = {
        "as_of": ticket.as_of,
        "orders": [_order(line) | {"instruction": instruction(line, sign)} for line in ticket.orders],
        "unchanged": {line.symbol: line.held for line in ticket.lines if not line.bought},
        "left_alone": ticket.left_alone,
        "equity": ticket.equity,
        "cash": ticket.cash,
        "cash_after": ticket.cash_after,
        "objections": [],
        "notes": [*ticket.notes, *alarms_on(morning), *notes_on_all(morning)],
        "warnings": warnings_on(morning),
        "replay": bool(morning.replay),
    }
    return dict(plain(document))


def refusal_document(objections: list[str]) -> Document:
    return {"orders": [], "cash_after": None, "objections": objections}


def orders_csv(orders: list[Line]) -> str:
    return csv_text(CSV_COLUMNS, (_order(line).values() for line in orders))


def _order(line: Line) -> Document:
    """In the order of CSV_COLUMNS."""
    return {
        "symbol": line.symbol,
        "side": line.side,
        "units": _whole_if_so(abs(line.bought)),
        "price": line.price,
        "held": _whole_if_so(line.held),
        "target": _whole_if_so(line.target),
        "value": round(line.value, 2),
        "sold_short": _whole_if_so(line.sold_short),
        "share": line.share,
    }


def _whole_if_so(units: float) -> float:
    """A broker's import may refuse 97.0 shares."""
    return int(units) if units.is_integer() else units


def _units(units: float) -> str:
    return f"{units:z,.9f}".rstrip("0").rstrip(".")


def _money(amount: float, sign: str) -> str:
    return f"{'-' if amount <= -0.5 else ''}{sign}{abs(amount):,.0f}"
