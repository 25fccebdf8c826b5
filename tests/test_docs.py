"""The examples in the README and the manual run, each page in a folder of its own."""

import re
import shlex

import pytest

import rwma_backtest as rb
from rwma_backtest.cli.main import rwma
from tests import fake_yahoo
from tests.helpers import ROOT, cli, cli_json, walk, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ALL_PAGES = [*PAGES, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"]
EXAMPLES = {page.name: re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL) for page in PAGES}


@pytest.mark.parametrize("page", [name for name, blocks in EXAMPLES.items() if blocks])
def test_examples_run(page, monkeypatch, tmp_path):
    prices = rb.load_prices("sample:sp500", start="2015")
    fake_yahoo.install(monkeypatch, tmp_path).serve(prices)
    for name in ("spy.csv", "vix.csv", "data/fund.csv", "prices/A.csv", "prices/B.csv"):
        write(name, prices.to_csv())
    write("holdings.csv", "Symbol,Quantity\nSPY,3\nCASH,50000\n")
    names = {}
    for language, text in EXAMPLES[page]:
        if file := re.match(r"# (\S+\.(?:py|toml))\n", text):
            write(file[1], text)
            cli("run", "--no-report")
        elif language == "csv":
            write("holdings.csv" if text.startswith("Symbol,") else "signals.csv", text)
        elif language == "python":
            exec(text, names)
        elif language == "sh":
            for line in re.findall(r"(?m)^rwma (.*)", text):
                cli(*shlex.split(line, comments=True))


@pytest.mark.parametrize("page", ALL_PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor


def quoted_in(*pages):
    """The words that these pages of the manual put in backticks, outside their examples."""
    text = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in pages)
    spans = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    return {*spans, *re.findall(r"[\w-]+", " ".join(spans))}


def keys_in(document):
    """The keys of a JSON document, at any depth."""
    if isinstance(document, list):
        return set().union(*map(keys_in, document))
    if isinstance(document, dict):
        return set(document) | keys_in(list(document.values()))
    return set()


@pytest.mark.parametrize("command", rwma.commands)
def test_every_command_and_flag_is_documented(command):
    flags = {flag for option in rwma.commands[command].params for flag in option.opts if flag.startswith("-")}
    assert {command, *flags} - quoted_in("command-line.md") == set()


@pytest.mark.parametrize("sources", [["A.csv"], ["A.csv", "B.csv"], ["A.csv", "B.csv", "--joint"]])
def test_every_key_of_a_runs_json_is_documented(sources):
    walk(seed=1).to_csv("A.csv")
    walk(seed=2).to_csv("B.csv")
    document = cli_json("run", *sources, "--benchmark", "B.csv", "--no-report")
    assert keys_in(document) - {"A", "B"} - quoted_in("json.md", "concepts.md") == set()


def test_every_public_name_member_and_column_is_documented():
    result, portfolio = rb.backtest(walk()), rb.backtest({"A": walk(seed=1), "B": walk(seed=2)})
    members = {name for name in [*rb.__all__, *dir(result), *dir(portfolio)] if not name.startswith("_")}
    columns = {*result.daily, *result.trades, *result.round_trips, *portfolio.daily, *portfolio.symbols}
    assert (members | columns) - quoted_in("python-api.md") == set()


def test_the_figures_that_the_manual_quotes_are_todays():
    tutorial = " ".join((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8").split())
    summary = rb.backtest("sample:sp500").summary()
    band = summary["learner"]["band"]
    assert summary["verdict"] in tutorial
    assert f"between −{-band['p5']:.0%} and +{band['p95']:.0%}" in tutorial

    textbook = rb.backtest("sample:sp500", prior="equal", draw="independent").summary()["learner"]
    assert f"loses {-textbook['total_return']:.0%}" in (ROOT / "README.md").read_text(encoding="utf-8")
