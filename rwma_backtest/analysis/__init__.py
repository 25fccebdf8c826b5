"""From a backtest to its figures and tables. These are plain functions, which change nothing."""
