"""A portfolio of separate accounts: one backtest per symbol, and their sum."""
