import pytest

from tests.helpers import cli, walk, write


@pytest.mark.parametrize("command", [("run", "A.csv", "--no-report", "-s"), ("check",)], ids=["run", "check"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("np.ones(7)", "7"),
        ("rb.hold(bars, np.ones(7, bool))", "enter"),
        ("rb.hold(bars, bars.close > 0, stop=5)", "stop"),
        ("rb.hold(bars, bars.close > 0, trail=0)", "trail"),
        ("bars.close * 0 + 1.5", "1.5"),
        ("bars.other('VXI').close * 0", "VXI"),
    ],
)
def test_a_mistake_is_told_briefly_with_its_file_and_line(command, body, cause):
    walk(300).to_csv("A.csv")
    head = "import numpy as np\nimport rwma_backtest as rb\n@rb.strategy(sized=True)\ndef mine(bars):\n"
    write("mine.py", f"{head}    return {body}\n")
    output = cli(*command, "mine", "--plugins", "mine.py", "--with", "VIX=A.csv", status=1).output
    message = " ".join(output.split())
    assert cause in message
    assert any(f"mine.py{between}{line}" in message for between in (":", ", line ") for line in (3, 4, 5))
    assert len(message) < 400 and "Traceback" not in message and "rwma_backtest/" not in message
