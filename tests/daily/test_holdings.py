"""Reading what an account holds, from files as brokers and people write them."""

import pandas as pd
import pytest

import rwma_backtest as rb
from rwma_backtest.daily.orders.holdings import holdings_in, read_export
from rwma_backtest.daily.orders.spelling import Spelling
from rwma_backtest.settings import make_settings
from tests.helpers import write

# Each of these made-up files holds 1,200 SPY, 15.5 BRK-B, a short of 30 TLT, 5,000.25 in cash, and some AAPL.
EXPORTS = {
    "typed": "ticker,shares\nspy, 1200\nbrk-b,15.5\nTLT,-30\nAAPL,3\ncash,5000.25\n",
    "without a header": "SPY\t1200\nBRK-B\t15.5\nTLT\t-30\nAAPL\t3\nCASH\t5000.25",
    "a title, totals and cash as a value": """"Positions for account Individual ...123 as of 08:02 AM ET, 2026/06/12"

"Symbol","Description","Qty (Quantity)","Price","Mkt Val (Market Value)","% of Acct (% of Account)",
"SPY","SPDR S&P 500","1,200","$737.76","$885,312.00","98%",
"BRK/B","BERKSHIRE HATHAWAY INC CLASS B","15.5","$480.00","$7,440.00","1%",
"TLT","ISHARES 20+ YEAR","-30","$85.98","-$2,579.40","--",
"AAPL","APPLE INC","3","$200.00","$600.00","0%",
"Cash & Cash Investments","--","--","--","$5,000.25","1%",
"Account Total","--","--","--","$895,772.85","--",
""",
    "a fund for cash, and small print": """\ufeffAccount Number,Symbol,Description,Quantity,Current Value,Type
Z1,SPAXX**,HELD IN MONEY MARKET,,$6000.25,Cash,
Z1,SPY,SPDR S&P500 ETF,1000,$737760.00,Cash,
Z1,SPY,SPDR S&P500 ETF,200,$147552.00,Margin,
Z1,BRKB,BERKSHIRE HATHAWAY,15.5,$7440.00,Cash,
Z1,TLT,ISHARES TR,-30,-$2579.40,Short,
Z1,AAPL,APPLE INC,3,$600.00,Cash,
Z1,Pending Activity,,,-$1000.00,,

"The data in this spreadsheet is for your use, and is not an offer to buy or sell."

"Date downloaded 06/12/2026 8:02 AM ET"
""",
    "trades below": """Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
1,SPDR S&P 500,SPY,1200,737.76,885312,
1,BERKSHIRE,BRK B,15.5,480,7440,
1,ISHARES,TLT,-30,85.98,-2579.4,
1,APPLE,AAPL,3,200,600,
1,Cash,,,,5000.25,



Account Number,Trade Date,Transaction Type,Investment Name,Symbol,Shares,Share Price,
1,2026-06-01,Buy,SPDR S&P 500,SPY,200,730,
""",
    "summaries above their lots": """Symbol,Position,Side,LevelOfDetail
SPY,1200,Long,SUMMARY
SPY,700,Long,LOT
SPY,500,Long,LOT
BRK B,15.5,Long,SUMMARY
TLT,30,Short,SUMMARY
TLT,30,Short,LOT
AAPL,3,Long,SUMMARY
USD Cash,5000.25,,
""",
    "decimal commas": """Depot

Symbol;Stück;Wert
SPY;1.200;885.312,00 €
BRK.B;15,5;
TLT;(30);
AAPL;3;
Cash;;5.000,25 €
Summe;1.188,5
""",
    "a bare sum": "Symbol,Quantity\nSPY,1200\nBRK-B,15.5\nTLT,-30\nAAPL,3\nCASH,5000.25\n,6188.75\n",
}
UNITS = {"SPY": 1200, "BRK-B": 15.5, "TLT": -30}


def read(source, symbols=tuple(UNITS), cash=None, held_as=None, **options):
    if isinstance(source, str):
        source = write("holdings.csv", source)
    return holdings_in(read_export(source, make_settings(**options)), Spelling(symbols, held_as or {}), cash)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_as_saved(name):
    found = read(EXPORTS[name])
    assert (found.units, found.cash, found.left_alone) == (UNITS, 5000.25, ["AAPL"])


def test_so_are_a_workbook_a_frame_and_a_dict(tmp_path):
    by_symbol = UNITS | {"CASH": 5000.25}
    frame = pd.DataFrame({"Ticker": list(by_symbol), "Shares": list(by_symbol.values())})
    frame.to_excel(tmp_path / "a.xlsx", startrow=2, index=False)
    for source in (tmp_path / "a.xlsx", frame, frame.set_index("Ticker"), by_symbol, pd.Series(by_symbol)):
        assert (read(source).units, read(source).cash) == (UNITS, 5000.25)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("SPY,ten", r"row 3 \(SPY\) has 'ten' where a quantity"),
        ("SPY,", r"row 3 \(SPY\) has no quantity"),
        ("spy,--", "has no quantity"),
        ("SPY,#N/A", "has no quantity"),
        ("SPY,inf", "where a quantity"),
        ("SPY,50%", "where a quantity"),
        ("AAPL,1O", "where a quantity"),
        ("SPY,1,200", "more cells than the header"),
        ("SPY,10\n,25", "row 4 has a quantity but names no symbol"),
        ('"SPY,10\nTLT,5', "stray quote"),
        ('SPY,"1,5"\nTLT,2.5', "two styles"),
        ("SPY,10\nShares,Ticker\n5,TLT", "row 4 starts a second table"),
        ("Cash (EUR),70", "different kinds of cash"),
        ("CASH,lots", "--cash"),
        ('SPY,"$8,900"', "an amount of money"),
        ("Margin Balance,-20000", "different kinds of cash"),
        ("SPY (SPDR S&P 500 ETF),12\nTLT,1", "may be the run's SPY"),
        ("NYSEARCA:SPY,10", "--held-as SPY=NYSEARCA:SPY"),
    ],
)
def test_what_cannot_be_read_is_an_error_and_never_zero(rows, message):
    with pytest.raises(rb.DataError, match=message):
        read(f"Symbol,Quantity\nCASH,100\n{rows}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "found no header"),
        ("Symbol,Weight\nSPY,0.5", "found no header"),
        ("Symbol,Quantity\nSPY,5", "no row CASH"),
        ("Symbol,Quantity,Quantity\nSPY,5,6", "two columns"),
        ("Symbol;Quantity\nSPY;1.200\nCASH;5", "ambiguous"),
        ("Symbol,Quantity,Value\nCASH,1,5000", "that differ"),
        ("Symbol,Quantity,Price\nCASH,32,500", "gives cash a price"),
        ("Symbol,Quantity,Note\nTLT,1,197\nCASH,5", "more cells"),
        ("Symbol,Quantity,Price\nTLT,1,097\nCASH,5", "more cells"),
        ("Symbol,Quantity,Currency\nCASH,5,USD\nCASH,900,JPY", "different kinds of cash"),
        ("Date,Symbol,Quantity\n2026-06-01,CASH,5\n2026-06-02,CASH,5", "several days"),
        ("Name,Shares\nSPDR S&P 500 ETF Trust,12\nCash,5", "no symbols"),
        ("Symbol,Date/Time,Quantity\nSPY,2026-06-01 09:30,-5", "these are trades"),
        ("symbol,side,units\nSPY,BUY,5", "these are trades"),
        ("Symbol,Quantity\n" + "SPY,1\n" * 100_001, "limit of 100,000 rows"),
    ],
    ids=lambda text: text[:20],
)
def test_a_file_that_is_something_else_is_refused_by_name(text, message):
    with pytest.raises(rb.DataError, match=f"holdings.csv: .*{message}"):
        read(text)


def test_the_option_cash_stands_in_for_any_in_the_file():
    assert read("Symbol,Quantity\nCASH,lots\nCash (EUR),5", cash=0).cash == 0


def test_the_decimal_mark_is_the_files_own_where_it_shows():
    assert read("Symbol;Quantity\nSPY;1.200\nCASH;5", decimal=",").units == {"SPY": 1200}
    assert read("Symbol;Quantity\nSPY;1.200\nCASH;5.25", decimal=",").units == {"SPY": 1.2}
    assert read('Symbol,Quantity\nSPY,"1,200"\nCASH,"50,000"').cash == 50_000


def test_lots_that_cancel_leave_no_dust():
    assert read("Symbol,Quantity\nSPY,0.1\nSPY,0.2\nSPY,-0.3\nCASH,1").units == {"SPY": 0}


def test_a_file_name_is_not_taken_for_another_symbol_in_silence():
    text, symbols = "Symbol,Quantity\nSPY,10\nVMFXX,70", ["spy_us_d"]
    with pytest.raises(rb.DataError, match="--held-as spy_us_d=SPY"):
        read(text, symbols, cash=1)
    same = read(text, symbols, held_as={"spy_us_d": "SPY", "cash": "VMFXX"})
    assert (same.units, same.cash, same.left_alone) == ({"spy_us_d": 10}, 70, [])
    assert read(text, symbols, cash=1, held_as={"spy_us_d": "spy_us_d"}).left_alone == ["SPY", "VMFXX"]


def test_a_fund_with_total_in_its_name_is_no_total():
    text = "Name,Shares\nTotal Stock Market,5\nCash,1\nTotal,6"
    found = read(text, ["VTI"], held_as={"VTI": "Total Stock Market"})
    assert (found.units, found.left_alone) == ({"VTI": 5}, [])


def test_an_option_or_another_class_of_shares_is_another_holding():
    found = read("Symbol,Quantity\nSPY 06/19/2026 700 C,2\nBRK.A,1\nCASH,1")
    assert (found.units, found.left_alone) == ({}, ["SPY 06/19/2026 700 C", "BRK.A"])


def test_two_symbols_of_the_run_cannot_be_one_holding():
    with pytest.raises(rb.RwmaError, match=r"BRK\.B and BRK-B would be one holding"):
        Spelling(["BRK.B", "BRK-B"], {})


def test_other_spellings_and_several_accounts_are_said():
    assert read("Account,Symbol,Quantity\nIRA,spy,1\nJoint,BRK/B,2", cash=1, held_as={"SPX": "VOO"}).notes == [
        "CHECK held_as: the run has no symbol SPX.",
        "The holding BRK/B is taken for BRK-B.",
        "CHECK: the accounts IRA, Joint are added up. Trade only where the units and cash are.",
    ]


@pytest.mark.parametrize(
    ("column", "rows", "units"),
    [
        ("L/S", "SPY,12,Short", -12),
        ("Side", "SPY,12,S", -12),
        ("Type", "SPY,12,Short Sale", -12),
        ("Type", "SPY,12,S", 12),
        ("Type", "SPY,12,Stock\nSPY,2,Call", 12),
        ("Acquired", "SPY,12,Multiple\nSPY,5,2024-01-02\nSPY,7,2025-01-02", 12),
        ("Acquired", "SPY,12,Various\nSPY,5,2024-01-02", 17),
        ("Price", "SPY,12,450", 12),
    ],
)
def test_a_third_column_can_change_what_is_held(column, rows, units):
    assert read(f"Symbol,Quantity,{column}\n{rows}\nCASH,1,").units == {"SPY": units}


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("X1,CASH,5\nIRA,FDRXX**,900", "the accounts X1, IRA are added up"),
        (",CASH,5\n,CASH,900", "the cash of rows 2, 3 is added up"),
        (",CASH,5\n,AAPL,-100", "the short in AAPL"),
    ],
)
def test_cash_that_may_not_be_there_to_spend_is_said(rows, note):
    (found,) = read(f"Account,Symbol,Quantity\n{rows}").notes
    assert note in found
