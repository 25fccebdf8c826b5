"""python -m benchmarks [GROUP]... prints a Markdown table per group."""

import compileall
import importlib
import os
import sys
import tempfile
from contextlib import chdir

import rwma_backtest

GROUPS = (
    "pools",
    "portfolios",
    "joint",
    "mornings",
    "commands",
    "pages",
    "stops",
    "round_trips",
    "learners",
    "reading",
    "ensembles",
)

os.environ["RAPTORBT_NO_VERSION_CHECK"] = "1"
compileall.compile_dir(rwma_backtest.__path__[0], quiet=1)  # as pip does when it installs
if not set(sys.argv[1:]) <= set(GROUPS):
    sys.exit(f"Choose from: {', '.join(GROUPS)}")
for name in sys.argv[1:] or GROUPS:
    group = importlib.import_module(f"benchmarks.{name}")
    title = name.replace("_", " ").capitalize()
    print(f"\n## {title}\n\n| Job | Time | Beside | Ratio |\n|---|--:|---|--:|")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for row in group.rows():
            print(row, flush=True)
