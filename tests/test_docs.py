"""The examples in the README and the manual run, each page in a folder of its own."""

import re
import shlex
from pathlib import Path

import pytest

import rwma_backtest as rb
from rwma_backtest.cli.main import rwma
from tests import fake_yahoo
from tests.helpers import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {page.name: re.findall(r"```(\w+)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL) for page in PAGES}


@pytest.mark.parametrize("page", [name for name, blocks in EXAMPLES.items() if blocks])
def test_examples_run(page, monkeypatch, tmp_path):
    prices = rb.load_prices("sample:sp500", start="2015")
    fake_yahoo.install(monkeypatch, tmp_path).serve(prices)
    for name in ("spy.csv", "vix.csv", "data/fund.csv", "prices/A.csv", "prices/B.csv"):
        write(name, prices.to_csv())
    names = {}
    for language, text in EXAMPLES[page]:
        if file := re.match(r"# (\S+\.(?:py|toml))\n", text):
            write(file[1], text)
            cli("run", "--no-report")
        elif language == "csv":
            write("signals.csv", text)
        elif language == "python":
            exec(text, names)
        elif language == "sh":
            for line in re.findall(r"(?m)^rwma (.*)", text):
                cli(*shlex.split(line, comments=True))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], anchor


def test_every_option_of_run_and_every_public_name_is_documented():
    manual = "".join(Path(page).read_text(encoding="utf-8") for page in PAGES)
    options = [option for option in rwma.commands["run"].params if option.name != "sources"]
    assert [
        option.name for option in options if not any(flag in manual for flag in option.opts + option.secondary_opts)
    ] == []
    assert [name for name in rb.__all__ if name not in manual] == ["__version__"]
