"""One backtest: prices, votes, the window, the learner, its account. `backtest.py` is the way in."""
