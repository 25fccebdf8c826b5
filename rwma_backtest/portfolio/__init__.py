"""One backtest per symbol, here or on workers, and their sum."""
