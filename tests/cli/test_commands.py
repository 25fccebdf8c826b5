import os
import subprocess
import sys
from pathlib import Path

import pytest

from rwma_backtest.cli.main import rwma
from tests.helpers import cli, cli_json, shell, write


def test_the_main_job():
    result = cli("run")
    for words in (
        "Learner",
        "Best by hit rate",
        "Best by net return",
        "Buy-and-hold",
        "its bound",
        "After the close of 2018-12-31",
    ):
        assert words in " ".join(result.stdout.split())
    assert max(map(len, result.stdout.splitlines())) <= 80
    assert "dividends" in result.stderr
    assert {".html", ".png"} <= {path.suffix for path in Path("reports").iterdir()}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run lost.csv", "lost.csv does not exist"),
        ("run sample:sp50", "Did you mean 'sample:sp500'"),
        ("run -s momentun", "Did you mean 'momentum'"),
        ("run --beta 1.5", "between 0 and 1"),
        ("run --cost-bps -1", "cost_bps must be"),
        ("run --cash nan", "cash must be"),
        ("run --start 2030-01-01", "window is empty"),
        ("run --start 01/02/2010", "year first"),
        ("run --learner mlpoly --beta 0.5", "no option beta"),
        ("run --workspace nowhere", "rwma init"),
        ("run --out a_file/reports", "Cannot write"),
        ("explain --date 2018-12-25", "Try 2018-12-26"),
        ("bound --experts 1 --mistakes 2", "experts must be"),
    ],
)
def test_a_mistake_gets_a_short_message(words, message):
    write("a_file", "")
    result = cli(*words.split(), status=1)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1 and not result.stdout


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("compare", "hindsight too"),
        ("explain --date 2008-10-10", "random number"),
        ("strategies", "sma_cross:fast=50:slow=200"),
        ("check momentum:days=2", "passed momentum"),
        ("inspect", "decimal mark"),
        ("bound --experts 10 --mistakes 20", "31.1897"),
    ],
)
def test_commands_print_text_or_json(words, text):
    assert text in cli(*words.split()).stdout
    assert cli_json(*words.split())


def test_every_command_takes_a_workspace():
    assert all("--workspace" in cli(name, "--help").stdout for name in rwma.commands)


def modules_loaded_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_help_loads_no_heavy_library():
    loaded = modules_loaded_by("import rwma_backtest.cli.main")
    assert not {"numpy", "pandas", "numba", "rich", "matplotlib"} & loaded


def test_a_run_without_a_report_loads_no_library_that_it_does_not_use():
    code = "from rwma_backtest.cli.main import rwma; rwma(['run', '--no-report'], standalone_mode=False)"
    loaded = modules_loaded_by(code)
    assert "numba" in loaded
    assert not {"bokeh", "distributed", "exchange_calendars", "matplotlib", "sklearn", "yfinance"} & loaded


def test_an_ascii_terminal_and_a_folder_with_accents():
    write("mes données/été.csv", "Date,Close\n2024-03-04,1\n2024-03-05,2\n")
    result = shell(
        "run", "mes données/été.csv", "-s", "always_up", "--no-report", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (result.returncode, result.stdout.isascii()) == (0, True)
    assert result.stdout.startswith("?t?: 2024-03-04")
