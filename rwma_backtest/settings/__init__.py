"""The options of a run, whether they come from the command line, from rwma.toml or from Python."""

from rwma_backtest.settings.checks import as_path, fraction, number, parse_day, several, switch, whole
from rwma_backtest.settings.options import Settings, make_settings

__all__ = ["Settings", "as_path", "fraction", "make_settings", "number", "parse_day", "several", "switch", "whole"]
