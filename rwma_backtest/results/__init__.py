"""What a backtest found, as frozen objects. JSON and prose are made from them last, in report/."""
