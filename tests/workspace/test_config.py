import re
import shlex
from pathlib import Path

import pytest

from tests.helpers import cli, cli_json, plugin, walk, write


def test_init_overwrites_nothing():
    cli("init", "--workspace", "my space")
    assert {path.name for path in Path("my space").iterdir()} == {"rwma.toml", "strategies", "data", "reports"}
    write("my space/rwma.toml", "seed = 3")
    assert "nothing changed" in cli("init", "my space").stdout
    assert Path("my space/rwma.toml").read_text() == "seed = 3"


def test_every_line_of_the_template_works():
    cli("init")
    for name in ("data/SPY.csv", "data/my_prices.csv"):
        walk(400).to_csv(name)
    write("data/my_signals.csv", "Date,Tip\n2015-06-01,buy\n")
    text = re.sub(r"(?m)^# (\w+ = )", r"\1", Path("rwma.toml").read_text())
    write("rwma.toml", text.replace('"SPY"', '"data/SPY.csv"').replace("# [symbols", "[symbols"))
    assert cli_json("run", "--no-report")["weights"] == {"SPY": 0.75, "my_prices": 0.25}


def test_a_new_strategy_competes_in_the_next_run():
    cli("new", "my_idea")
    assert "plugins included: my_idea" in " ".join(cli("run", "--no-report").stdout.split())
    assert "exists" in cli("new", "my_idea", status=1).stderr
    assert "cannot name" in cli("new", "../x", status=1).stderr
    assert "built-in" in cli("new", "momentum", status=1).stderr


def test_paths_are_relative_to_the_workspace_and_flags_win():
    write(
        "été/rwma.toml",
        'sources = ["a.csv"]\nplugins = "p"\nCost-Bps = 50\nlong_only = true\nbeta = 0.5\nstart = 2016-01-04',
    )
    plugin("été/p/a.py", "return bars.close.diff(days)")
    walk().to_csv("été/a.csv")
    stored = cli_json("run", "--workspace", "été")
    assert (stored["symbol"], stored["plugins"], stored["start"]) == ("a", ["mine"], "2016-01-04")
    assert "50 bps" in stored["assumptions"][0]
    assert Path("été/reports/latest.html").exists()
    flags = ["--workspace", "été", "--cost-bps", 0, "--no-long-only", "--learner", "adahedge", "--no-report"]
    flagged = cli_json("run", *flags, "--plugins", plugin("b.py", "return bars.close.diff(9)", name="other"))
    assert "cost 0 bps" in flagged["assumptions"][0] and "goes short" in flagged["assumptions"][1]
    assert flagged["plugins"] == ["mine", "other"]
    assert cli_json(*shlex.split(flagged["command"])[1:], "--no-report") == flagged


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cost_bsp = 1", "Did you mean 'cost_bps'"),
        ("seed = 'x'", "seed must be"),
        ("report = 'no'", "true or false"),
        ("sources = [1]", "sources must be"),
        ("sources = [SPY]", "not valid TOML"),
    ],
)
def test_a_bad_file_is_refused_by_name(text, message):
    write("rwma.toml", text)
    told = cli("run", status=1).stderr
    assert message in told and "rwma.toml" in told
